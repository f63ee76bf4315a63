import type { Field } from '../../base/field.ts';
import { REDACTED } from '../../base/placeholder.ts';
import type { Surroundings } from '../source.ts';

export interface StoredEntry {
  /** It is undefined if the entry is encrypted. */
  readonly text: string | undefined;
  readonly field: Field;
}

export interface StoredData {
  /** Such as "Secret cluster-secrets". */
  readonly title: string;
  /** They are undefined if the object is not among the files, and so may hold anything. */
  readonly entries: ReadonlyMap<string, StoredEntry> | undefined;
}

/** Their controllers make a Secret, which by default has the same name. */
const SECRET_MAKERS = ['ExternalSecret.external-secrets.io', 'SealedSecret.bitnami.com'];

export function isEncrypted(text: string): boolean {
  return text.includes('ENC[AES256_GCM,');
}

/** Reads the ConfigMap or Secret that an item of `valuesFrom` or `substituteFrom` names. */
export function storedDataOf(
  reference: Field,
  namespace: string,
  around: Surroundings,
): StoredData {
  const kind = reference.get('kind').text() ?? '';
  const name = reference.get('name').text() ?? '';
  const title = `${kind} ${name}`;
  const isSecret = kind === 'Secret';
  const object = around.find(kind, namespace, name);
  if (!object) {
    const isMade = () => SECRET_MAKERS.some((type) => around.find(type, namespace, name));
    const isEmpty = reference.get('optional').value === true && !(isSecret && isMade());
    return { title, entries: isEmpty ? new Map() : undefined };
  }
  const entriesOf = (key: string, isBase64: boolean) =>
    object.field
      .get(key)
      .entries()
      .map(([entry, field]) => [entry, { text: plainTextOf(field, isBase64), field }] as const);
  return {
    title,
    entries: new Map([...entriesOf('data', isSecret), ...entriesOf('stringData', false)]),
  };
}

function plainTextOf(field: Field, isBase64: boolean): string | undefined {
  const written = scalarTextOf(field);
  if (isEncrypted(written) || written === REDACTED || (isBase64 && written.includes('$')))
    return undefined;
  // A secretGenerator encodes an encrypted file like any other.
  const text = isBase64 ? Buffer.from(written, 'base64').toString() : written;
  return isEncrypted(text) ? undefined : text;
}

export function scalarTextOf(field: Field): string {
  return field.scalarAsText() ?? '';
}
