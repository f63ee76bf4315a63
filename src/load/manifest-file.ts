import type { KubeObject } from '../kube/object.ts';
import { templateOf } from '../kube/workload.ts';
import { type Document, DocumentError } from '../source/document.ts';
import { type Problem, problemOf } from '../source/problem.ts';
import type { SourceFile } from '../source/source-file.ts';
import { splitDocuments } from '../source/split-documents.ts';
import type { LoadContext } from './context.ts';
import { isMeantAsObject, objectsIn, parseManifest } from './objects.ts';

const TEMPLATES =
  'Templates outside any chart; render them and pipe the result to `seatrial check -`';
const FRAGMENTS = 'Incomplete objects, taken for patches';

const MENTIONS_KIND = /\b(kind|apiVersion)["']?\s*:/;
const TEMPLATE_SYNTAX = /\{\{|\{%|<%|%\{|^\s*\$\{?\w+\}?\s*$|^\s*#@/m;

export interface FileTraits {
  /** The user named it, so whatever is wrong with it is a problem, even if it is no manifest. */
  readonly isNamed: boolean;
  /** Its name or its company suggests a patch. */
  readonly mayBePatch: boolean;
}

/** The objects in a file that may turn out to be a template, a patch or no manifest at all. */
export function readManifestFile(
  file: SourceFile,
  traits: FileTraits,
  context: LoadContext,
): KubeObject[] {
  if (!traits.isNamed && !MENTIONS_KIND.test(file.text)) return [];
  const skip = (reason: string) =>
    context.gaps.push({ reason, subject: file.name, location: { file: file.name } });
  // ytt's directives are comments, so its templates parse, to the wrong values.
  if (/^\s*#@ ?(load|overlay|if|for|def)\b|: +#@ /m.test(file.text)) {
    skip(TEMPLATES);
    return [];
  }

  const objects: KubeObject[] = [];
  const unreadable: Problem[] = [];
  const refused: Problem[] = [];
  let isManifest = false;
  let isTemplate = false;
  for (const document of splitDocuments(file)) {
    try {
      const root = parseManifest(document);
      isManifest ||= isMeantAsObject(root);
      const found = objectsIn(root, context.options.namespace, (error) =>
        refused.push(problemOf(error)),
      );
      for (const object of found) objects.push(object);
    } catch (error) {
      if (!(error instanceof DocumentError)) throw error;
      isManifest ||= looksLikeManifest(document);
      if (!error.isRefusal && TEMPLATE_SYNTAX.test(document.text)) isTemplate = true;
      else unreadable.push(problemOf(error));
    }
  }

  if (isManifest || traits.isNamed) context.problems.push(...unreadable);
  // A values or compose file parses well and is simply not ours, even when it is named.
  if (isManifest) context.problems.push(...refused);
  if (isManifest && isTemplate) skip(TEMPLATES);
  const whole = objects.filter((object) => !isFragment(object, traits));
  if (whole.length < objects.length) skip(FRAGMENTS);
  return whole;
}

function looksLikeManifest({ text }: Document): boolean {
  const hasKey = (key: string) =>
    new RegExp(
      text.trimStart().startsWith('{') ? `"${key}"\\s*:\\s*"` : `^ {0,2}["']?${key}["']?\\s*:`,
      'm',
    ).test(text);
  return hasKey('apiVersion') && hasKey('kind');
}

/** Judging a patch as if it were the whole object would give false errors. */
function isFragment(object: KubeObject, { mayBePatch }: FileTraits): boolean {
  const { field, kind } = object;
  if (field.get('$patch').isSet) return true;
  const spec = field.get('spec');
  const template = templateOf(object);
  if (!template) {
    const needs = { PodDisruptionBudget: 'selector', HorizontalPodAutoscaler: 'scaleTargetRef' }[
      kind
    ];
    return mayBePatch && needs !== undefined && !spec.get(needs).isSet;
  }
  if (spec.get('workloadRef').isSet) return false;
  const containers = template.get('spec', 'containers');
  // What is of the wrong type is an invalid manifest, not a patch.
  if (
    [spec, template, template.get('spec'), containers].some(
      ({ value, isSet }) => isSet && typeof value !== 'object',
    )
  )
    return false;
  if (!containers.isSet) return true;
  const lacksImage = containers.items().some((container) => !container.get('image').isSet);
  if (kind === 'Pod' || kind === 'Job' || kind === 'CronJob') return lacksImage && mayBePatch;
  if (spec.get('selector').isSet) return lacksImage && mayBePatch;
  return (
    lacksImage ||
    !template.get('metadata', 'labels').isSet ||
    (mayBePatch && object.apiVersion === 'apps/v1')
  );
}
