import { dirname } from 'node:path';
import { type Field, isMapping } from '../../base/field.ts';
import { InputError } from '../../base/problem.ts';
import { locationOf } from '../../base/source-file.ts';
import { parseSingleDocument, splitDocuments } from '../../yaml/split-documents.ts';
import { ignoringBadInput } from '../best-effort.ts';
import type { Assignment } from '../helm/values/release-values.ts';
import { parseOutput, textOf, withValue } from './documents.ts';
import type { Release } from './release.ts';
import { filesAt } from './state-values.ts';

/** Matches a reference that vals resolves, and a value that sops has encrypted. */
const SECRET = /\b(secret)?ref\+\w+:\/\/|ENC\[AES256_GCM,/;
const UNKNOWN = '${secret}';

/**
 * Returns the release's values in the order in which helm gets them. A file that needs no change stays a path.
 * @throws InputError, Obstacle
 */
export function valuesOf(release: Release): (string | Field)[] {
  const { spec } = release;
  const templated = spec
    .items('valuesTemplate')
    .map((entry) => (isMapping(entry.value) ? release.mapping(entry) : entry));
  return [
    ...[...templated, ...spec.items('values')].flatMap((entry) => documentsAt(entry, release)),
    ...spec.items('secrets').flatMap((entry) => secretsAt(entry, release)),
  ];
}

/** Returns the place for one more entry of `values`, unless the release inherits some. */
export function nextValuesOf({ entry, spec }: Release): Field | undefined {
  const { length } = entry.get('values').items();
  return length === spec.items('values').length ? entry.get('values', length) : undefined;
}

/** Returns an entry of a list of patches as fields. */
export function fieldsAt(entry: Field, release: Release): Field[] {
  return documentsAt(entry, release).flatMap((each) =>
    typeof each === 'string'
      ? splitDocuments(release.inputs.read(each)).map((document) => document.parse())
      : each,
  );
}

function documentsAt(entry: Field, release: Release): (string | Field)[] {
  if (isMapping(entry.value)) return [withoutSecrets(entry, release)];
  return pathsAt(entry, release).map((path) => {
    const file = release.inputs.read(path);
    if (path.endsWith('.gotmpl')) {
      const output = release.render(file.text, dirname(path), file.name);
      const root = parseOutput(output, file, (document) => parseSingleDocument(document.file));
      return withoutSecrets(root, release);
    }
    return SECRET.test(file.text) ? withoutSecrets(parseSingleDocument(file), release) : path;
  });
}

function pathsAt(entry: Field, release: Release): string[] {
  const { spec, state, inputs } = release;
  if (entry.text() === undefined)
    throw new InputError(
      'helmfile would refuse this entry: it must be a path or a mapping.',
      locationOf(entry.locate()),
    );
  const missingFileHandler =
    spec.text('missingFileHandler') ?? state.spec.text('missingFileHandler');
  const pattern = `${spec.text('valuesPathPrefix') ?? ''}${release.text(entry)}`;
  return filesAt(pattern, entry, { folder: state.folder, missingFileHandler }, inputs);
}

/** sops leaves keys readable, and a chart that only requires a value renders with a placeholder for it. */
function secretsAt(entry: Field, release: Release): Field[] {
  const { inputs } = release;
  if (isMapping(entry.value)) return [withoutSecrets(entry, release)];
  return pathsAt(entry, release).flatMap((path) => {
    inputs.unknown.add(inputs.context.nameOf(path));
    const root = ignoringBadInput(() => parseSingleDocument(inputs.read(path)));
    const own = root?.entries().filter(([key]) => key !== 'sops') ?? [];
    const value = Object.fromEntries(own.map(([key, field]) => [key, masked(field.value)]));
    return root ? withValue(root, value) : [];
  });
}

function withoutSecrets(field: Field, { inputs }: Release): Field {
  if (!SECRET.test(JSON.stringify(field.value ?? null))) return field;
  inputs.unknown.add(`secret references in ${field.locate().file.name}`);
  return withValue(field, masked(field.value));
}

/** A placeholder can stand only for text, so an encrypted number or switch keeps the chart's default. */
function masked(value: unknown): unknown {
  if (typeof value === 'string' && /^ENC\[.*type:(?!str)/.test(value)) return undefined;
  if (typeof value === 'string') return SECRET.test(value) ? UNKNOWN : value;
  if (Array.isArray(value)) return value.map(masked).filter((each) => each !== undefined);
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, masked(each)]));
}

/**
 * Returns helm's flags for `set`, `setTemplate` and `setString`.
 * @throws InputError, Obstacle
 */
export function setFlagsOf(release: Release): string[] {
  const { spec, inputs, state } = release;
  const plain = (field: Field) => textOf(field) ?? '';
  const flagsOf = (key: string, flag: string, read: (field: Field) => string) =>
    spec.items(key).flatMap((entry) => {
      const name = escaped(read(entry.get('name')));
      const valueOf = (field: Field) => {
        const text = read(field);
        if (!SECRET.test(text)) return escaped(text);
        inputs.unknown.add(`the secret reference for ${name}`);
        return escaped(UNKNOWN);
      };
      const value = valueOf(entry.get('value'));
      if (value) return `${flag}=${name}=${value}`;
      const file = read(entry.get('file'));
      // helm would read what follows the sign as the path.
      if (file && name.includes('='))
        throw new InputError('This name cannot hold "=".', locationOf(entry.get('name').locate()));
      if (file)
        return filesAt(file, entry, state, inputs).map((path) => {
          // Reading the file checks that it lies in the repository.
          inputs.read(path);
          return `--set-file=${name}=${escaped(path.replaceAll('\\', '\\\\'))}`;
        });
      const items = entry.get('values').items().map(valueOf);
      return items.length > 0 ? `${flag}=${name}={${items.join()}}` : [];
    });
  for (const entry of spec.items('env')) inputs.unknown.add(`$${plain(entry.get('value'))}`);
  return [
    ...flagsOf('setTemplate', '--set', (field) => release.text(field)),
    ...flagsOf('set', '--set', plain),
    ...flagsOf('setString', '--set-string', plain),
  ];
}

export function assignmentsOf({ spec }: Release): Assignment[] {
  return ['setTemplate', 'set', 'setString']
    .flatMap((key) => spec.items(key))
    .map((entry) => ({ key: textOf(entry.get('name')) ?? '', at: entry.get('value') }));
}

function escaped(text: string): string {
  return text.replaceAll(/[{},]/g, '\\$&');
}
