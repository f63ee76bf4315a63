import { type Field, isMapping } from '../../base/field.ts';

export type Labels = ReadonlyMap<string, string>;

/** Stands for a value that a controller will choose. It reads as a placeholder, so it is unknown. */
export const GENERATED = '${generated}';

/** The labels that together identify a pod's application, installation and component. */
export const IDENTITY_KEYS: readonly string[] = ['name', 'instance', 'component'].map(
  (name) => `app.kubernetes.io/${name}`,
);

const NAME = /^[A-Za-z\d]([\w.-]*[A-Za-z\d])?$/;
const DNS_SUBDOMAIN = /^[a-z\d]([-a-z\d]*[a-z\d])?(\.[a-z\d]([-a-z\d]*[a-z\d])?)*$/;
const NAME_RULE = 'may hold letters, digits, "-", "_" and ".", with a letter or digit at each end';

export function readLabels({ value }: Field): Map<string, string> {
  const labels = new Map<string, string>();
  if (isMapping(value)) for (const key in value) labels.set(key, labelText(value[key]));
  return labels;
}

/** The API server turns null into "". Other non-strings are invalid, but still show the intent. */
export function labelText(value: unknown): string {
  if (value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

export function labelKeyFault(key: string): string | undefined {
  const slash = key.indexOf('/');
  if (slash !== -1 && (slash > 253 || !DNS_SUBDOMAIN.test(key.slice(0, slash)))) {
    return 'the part of a label key before "/" must be a lower-case DNS name';
  }
  const name = key.slice(slash + 1);
  if (name.length > 63) return 'the name of a label may have at most 63 characters';
  return NAME.test(name) ? undefined : `the name of a label ${NAME_RULE}`;
}

export function labelValueFault(value: string): string | undefined {
  if (value.length > 63) return 'a label value may have at most 63 characters';
  return value === '' || NAME.test(value) ? undefined : `a label value ${NAME_RULE}`;
}
