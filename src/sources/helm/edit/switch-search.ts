import { posix } from 'node:path';
import type { Addition } from '../../../base/change.ts';
import { childOf, isMapping, type Key } from '../../../base/field.ts';
import { valueAt } from '../../../yaml/edit/path-edit.ts';
import type { TemplateFile } from '../chart-templates.ts';
import { TemplateOrigin } from '../template-origin.ts';
import { type Template, usesOf } from '../values/references.ts';
import type { Trial } from './trials.ts';
import { closenessTo, endingIn, isEmpty, likeliestFirst, pathsOf } from './value-candidates.ts';
import type { ValueEdit } from './value-edit.ts';
import { type SearchedObject, searchValues } from './value-search.ts';

/** Each try runs helm once. */
const MOST_TRIES = 8;
/** A template's own switch is among its first conditions. */
const LEADING_CONDITIONS = 4;

/** Returns the templates and helpers that may print an object of the kind that is to be added. */
export function templatesFor({ value }: Addition, { trials }: SearchedObject): TemplateFile[] {
  const line = `kind: ${String(childOf(value, 'kind'))}`;
  return trials.values.release.chart.templates.files.filter(({ text }) => text.includes(line));
}

/** Looks for values with which a chart makes by itself an object like the one that is to be added. */
export async function searchSwitch(
  addition: Addition,
  subject: SearchedObject,
  start: Trial,
): Promise<Trial | undefined> {
  const { trials } = subject;
  const kind = String(childOf(addition.value, 'kind'));
  const templates = templatesFor(addition, subject);
  const initials = kind.replaceAll(/[a-z]/g, '');
  const closeness = closenessTo([...subject.names, kind, initials, 'enabled', 'create']);
  const scored = templates.flatMap((template) =>
    switchesOf(template, addition, subject).map((edit) => ({
      edit,
      score: closeness(edit.path) + closeness([posix.parse(template.name).name]),
    })),
  );

  for (const edit of likeliestFirst(scored).slice(0, MOST_TRIES)) {
    const trial = await trials.with([edit]);
    const isOfKind = (key: string) =>
      trial?.rendered.get(key)?.kind === kind && !start.rendered.has(key);
    if (
      !trial ||
      (await trials.surprisesBetween(start, trial, ({ key }) => isOfKind(key))).length > 0
    )
      continue;
    for (const [key, { field }] of trial.rendered) {
      const needed = isOfKind(key) ? addition.adopt(field) : undefined;
      if (!needed || !(field.origin instanceof TemplateOrigin)) continue;
      const { file } = field.origin.trace([]);
      const helpers = [...templates, ...subject.helpers];
      const own = {
        ...subject,
        key,
        template: file,
        helpers,
        names: [...subject.names, ...edit.path.map(String)],
      };
      const completed = await searchValues(needed, own, trial);
      if (completed.made.length === needed.length) return completed.trial;
    }
  }
  return undefined;
}

/** Returns ways to make each of a template's first conditions true: as a switch, as a setting of the object, or as its spec. */
function switchesOf(
  template: Template,
  { field, value }: Addition,
  { merged }: SearchedObject,
): ValueEdit[] {
  const spec = childOf(value, 'spec');
  const settings = Object.entries(isMapping(spec) ? spec : {}).filter(
    ([, each]) => typeof each === 'number',
  );
  const kindAt = template.text.indexOf(`kind: ${String(childOf(value, 'kind'))}`);
  const paths = usesOf(template)
    .filter(({ isCondition, start }) => isCondition && start < kindAt)
    .slice(-LEADING_CONDITIONS)
    .flatMap(({ references, tails }) => [
      ...references.flatMap((each) => pathsOf(each, merged)),
      ...tails.flatMap((each) => endingIn(each, field.get('spec', 'replicas'), merged)),
    ]);
  return paths.flatMap((path: readonly Key[]): ValueEdit[] => {
    const current = valueAt(merged.all, path);
    if (current === false) return [{ path, value: true }];
    if (!isEmpty(current)) return [];
    const setting = settings.find(([key]) => key === path.at(-1));
    if (setting) return [{ path, value: setting[1] }];
    const asSpec = { path, value: Object.fromEntries(settings) };
    return isMapping(current) ? [asSpec] : [{ path, value: true }, asSpec];
  });
}
