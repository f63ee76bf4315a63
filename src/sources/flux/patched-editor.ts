import { isFieldChange } from '../../base/change.ts';
import { Field, type Origin } from '../../base/field.ts';
import { Refusal } from '../../base/refusal.ts';
import type { Editor } from '../../yaml/edit/editor.ts';
import { inPostRenderer } from '../helm/edit/post-renderer-patch.ts';
import { TemplateOrigin } from '../helm/template-origin.ts';
import { beforePatches } from '../kustomize/before-patches.ts';
import { PatchedOrigin } from './patched-origin.ts';

/** Changes what a post-renderer has patched: in the chart or its values, unless a patch sets the field. */
export const patchedEditor: Editor = {
  edits: (origin) => origin instanceof PatchedOrigin,
  async throughInputs(changes) {
    const origin = changes[0]?.field.origin;
    if (!(origin instanceof PatchedOrigin)) return undefined;
    const inChart = changes.map((change) => beforePatches(change, origin.before));
    const patched = changes.filter((_change, at) => !inChart[at]).filter(isFieldChange);
    const chart = chartOriginOf(origin);
    const patch = chart && inPostRenderer(patched, new Field(origin.rendered, origin), chart);
    if (patched.length > 0 && !patch) return undefined;
    return {
      replaced: changes,
      instead: [...inChart.flatMap((each) => each ?? []), ...(patch ?? [])],
    };
  },
  waysToMake: refuse,
  asWritten: refuse,
};

function refuse(): never {
  throw new Refusal('A patch of the release sets this in a way that cannot be edited safely.');
}

function chartOriginOf(origin: Origin): TemplateOrigin | undefined {
  if (origin instanceof PatchedOrigin) return chartOriginOf(origin.before.origin);
  return origin instanceof TemplateOrigin ? origin : undefined;
}
