import { Field, isMapping } from '../../base/field.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { InputError } from '../../base/problem.ts';
import { SourceFile } from '../../base/source-file.ts';
import { parseSingleDocument } from '../../yaml/split-documents.ts';
import type { Surroundings } from '../injection/injector.ts';

const UNREADABLE = '${unreadable}';

/** Returns the field at a path with dots. Whatever lies below a placeholder is that placeholder. */
export function settingAt(root: Field, path: string): Field {
  return path
    .split('.')
    .reduce((field, key) => (isPlaceholder(field.value) ? field : field.get(key)), root);
}

/** Parses the YAML or JSON in a string. Every part of it is placed where the string is. */
export function embeddedIn(field: Field): Field {
  const text = field.text();
  if (text === undefined) return field;
  const origin = { locate: () => field.locate() };
  try {
    const { value } = parseSingleDocument(new SourceFile('settings', text));
    return new Field(isMapping(value) || !value ? value : UNREADABLE, origin, field);
  } catch (error) {
    if (error instanceof InputError) return new Field(UNREADABLE, origin, field);
    throw error;
  }
}

/** Returns a setting of a mesh's installations. It is unknown if they differ, as two revisions may. */
export function sharedSetting(roots: readonly Field[], ...paths: readonly string[]) {
  const [first, ...others] = roots.flatMap(
    (root) => paths.map((path) => settingAt(root, path)).find(({ isSet }) => isSet) ?? [],
  );
  const differs = others.some(
    ({ value }) => JSON.stringify(value) !== JSON.stringify(first?.value),
  );
  return first && differs ? asUnreadable(first) : first;
}

export function firstSet(...fields: readonly (Field | undefined)[]): Field | undefined {
  return fields.find((field) => field?.isSet && field.value !== '');
}

/** Reads an on/off setting. Returns undefined for any other word, such as a placeholder. */
export function switchIn(field: Field | undefined, byDefault?: boolean): boolean | undefined {
  if (!field?.isSet) return byDefault;
  const word = String(field.value).toLowerCase();
  if (/^(true|enabled)$/.test(word)) return true;
  return /^(false|disabled)$/.test(word) ? false : undefined;
}

/** What Flux or Argo CD installs of a chart. Values that are kept elsewhere read as unknown. */
export function releasesOf(
  chart: RegExp,
  around: Surroundings,
): { values: Field; version: string | undefined }[] {
  const declared = [
    ...around.ofType('HelmRelease.helm.toolkit.fluxcd.io').map(({ field }) => ({
      name: settingAt(field, 'spec.chart.spec.chart'),
      version: settingAt(field, 'spec.chart.spec.version'),
      values: settingAt(field, 'spec.values'),
      more: settingAt(field, 'spec.valuesFrom'),
    })),
    ...around
      .ofType('Application.argoproj.io')
      .flatMap(({ field }) => [
        settingAt(field, 'spec.source'),
        ...settingAt(field, 'spec.sources').items(),
      ])
      .map((source) => ({
        name: settingAt(source, 'chart'),
        version: settingAt(source, 'targetRevision'),
        values:
          firstSet(settingAt(source, 'helm.valuesObject')) ??
          embeddedIn(settingAt(source, 'helm.values')),
        more: firstSet(settingAt(source, 'helm.valueFiles'), settingAt(source, 'helm.parameters')),
      })),
  ];
  return declared
    .filter(({ name }) => chart.test(name.text() ?? ''))
    .map(({ version, values, more }) => ({
      version: version.text(),
      values: more?.isSet ? asUnreadable(more) : values,
    }));
}

/** Returns the parsed text under one key of the ConfigMaps with a certain name. */
export function configMapDocuments(name: RegExp, key: string, around: Surroundings): Field[] {
  return around
    .ofType('ConfigMap')
    .filter((object) => name.test(object.name))
    .map(({ field }) => field.get('data', key))
    .filter(({ isSet }) => isSet)
    .map(embeddedIn);
}

export function runsAs(user: number, ...holders: readonly Field[]): boolean {
  const written = firstSet(...holders.map((each) => each.get('securityContext', 'runAsUser')));
  return written !== undefined && (written.value === user || isPlaceholder(written.value));
}

/** Returns a field at the same place, whose value reads as a placeholder. */
function asUnreadable({ origin, parent, key }: Field): Field {
  return new Field(UNREADABLE, origin, parent, key);
}
