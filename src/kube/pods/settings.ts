import type { Field } from '../../base/field.ts';
import type { KubeObject } from '../objects/object.ts';
import type { Pod } from './pod.ts';

/** One way in which a pod reads a ConfigMap or a Secret. */
export interface SettingsUse {
  readonly kind: 'ConfigMap' | 'Secret';
  readonly name: string;
  /** The keys that it reads, if not all. */
  readonly keys: readonly string[] | undefined;
  /** The kubelet updates the files of a volume, but no variable and no file under `subPath`. */
  readonly by: 'variable' | 'subPath' | 'volume';
  /** The field that holds the name. */
  readonly field: Field;
  readonly container: Field;
  /** The variable's name or the mount's path. It is undefined for `envFrom`. */
  readonly target: string | undefined;
  /** Whether the pod starts without it. */
  readonly isOptional: boolean;
}

export function settingsReadBy({ spec }: Pod): SettingsUse[] {
  const volumes = new Map(
    spec
      .get('volumes')
      .items()
      .map((each) => [each.valueAt('name'), each]),
  );
  return ['initContainers', 'containers']
    .flatMap((key) => spec.get(key).items())
    .flatMap((container) => [
      ...variablesOf(container),
      ...container
        .get('volumeMounts')
        .items()
        .flatMap((mount) => filesOf(container, mount, volumes.get(mount.valueAt('name')))),
    ]);
}

function variablesOf(container: Field): SettingsUse[] {
  const sources = [
    ...container
      .get('env')
      .items()
      .map((each) => each.get('valueFrom')),
    ...container.get('envFrom').items(),
  ];
  const references = [
    ['ConfigMap', 'configMapKeyRef'],
    ['ConfigMap', 'configMapRef'],
    ['Secret', 'secretKeyRef'],
    ['Secret', 'secretRef'],
  ] as const;
  return sources.flatMap((source) =>
    references.flatMap(([kind, reference]): SettingsUse | [] => {
      const [name, key] = ['name', 'key'].map((each) => source.get(reference, each).text());
      if (name === undefined) return [];
      return {
        kind,
        name,
        keys: key === undefined ? undefined : [key],
        by: 'variable',
        field: source.get(reference, 'name'),
        container,
        target: source.parent?.get('name').text(),
        isOptional: source.valueAt(reference, 'optional') === true,
      };
    }),
  );
}

function filesOf(container: Field, mount: Field, volume: Field | undefined): SettingsUse[] {
  if (!volume) return [];
  const subPath = mount.get('subPath').text() || undefined;
  const by = subPath !== undefined || mount.get('subPathExpr').text() ? 'subPath' : 'volume';
  const isMounted = (path = '') => subPath === undefined || `${path}/`.startsWith(`${subPath}/`);
  return [volume, ...volume.get('projected', 'sources').items()].flatMap((holder) =>
    (['ConfigMap', 'Secret'] as const).flatMap((kind): SettingsUse | [] => {
      const source = kind === 'Secret' ? holder.get('secret') : holder.get('configMap');
      const field = source.get(source.get('name').isSet ? 'name' : 'secretName');
      const name = field.text();
      if (name === undefined) return [];
      const target = mount.get('mountPath').text();
      const isOptional = source.valueAt('optional') === true;
      const use = { kind, name, by, field, container, target, isOptional } as const;
      const items = source.get('items').items();
      if (items.length === 0)
        return { ...use, keys: subPath === undefined ? undefined : [subPath] };
      const mounted = items.filter((item) => isMounted(item.get('path').text()));
      return { ...use, keys: mounted.flatMap((item) => item.get('key').text() ?? []) };
    }),
  );
}

/** Returns the values of a ConfigMap or Secret by key, in one encoding however they are written. */
export function dataOf(object: KubeObject): Map<string, unknown> | undefined {
  if (!isSettings(object)) return undefined;
  const { kind, field } = object;
  const { encoded, plain } = dataKeysOf(kind);
  const data = new Map<string, unknown>();
  for (const [key, { value }] of field.get(encoded).entries()) data.set(key, value);
  for (const [key, { value }] of field.get(plain).entries())
    data.set(key, typeof value === 'string' ? Buffer.from(value).toString('base64') : value);
  return data;
}

/** One key of a ConfigMap or Secret. Its text is for rules to judge, and never to quote. */
export interface SettingsEntry {
  readonly key: string;
  readonly field: Field;
  readonly text: string;
}

/** @param keys The wanted keys, if not all. */
export function entriesOf({ kind, field }: KubeObject, keys?: readonly string[]): SettingsEntry[] {
  const { encoded, plain } = dataKeysOf(kind);
  const entries = new Map<string, SettingsEntry>();
  for (const holder of [encoded, plain]) {
    for (const [key, entry] of field.get(holder).entries()) {
      if (keys && !keys.includes(key)) continue;
      const written = entry.text() ?? '';
      const text = holder === encoded ? Buffer.from(written, 'base64').toString() : written;
      entries.set(key, { key, field: entry, text });
    }
  }
  return [...entries.values()];
}

/** Returns the fields of a ConfigMap or Secret that hold values in base64, and as plain text. */
function dataKeysOf(kind: string): { encoded: string; plain: string } {
  return kind === 'Secret'
    ? { encoded: 'data', plain: 'stringData' }
    : { encoded: 'binaryData', plain: 'data' };
}

export function isSettings({ kind, group }: KubeObject): boolean {
  return group === '' && (kind === 'ConfigMap' || kind === 'Secret');
}

export function holdsCertificate({ text }: Pick<SettingsEntry, 'text'>): boolean {
  return text.includes('-----BEGIN CERTIFICATE-----');
}
