import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import type { Field } from '../../base/field.ts';
import { mountsOf } from '../../container/overlay.ts';
import type { Container } from '../../kube/pods/container.ts';
import type { Blueprint } from '../blueprint.ts';
import type { Log } from '../log.ts';

/** Makes a container's volumes in a folder of its pod's, and gives the engine's flags for them. Nothing else of this machine is mounted. */
export function volumeFlags(
  container: Container,
  blueprint: Blueprint,
  folder: string,
  log: Log,
): string[] {
  const volumes = blueprint.pod?.spec.get('volumes').items() ?? [];
  return (blueprint.pod ? mountsOf(container, blueprint.pod) : []).flatMap(
    ({ path, field, volume }) => {
      const root = join(
        folder,
        `volume-${volumes.findIndex(({ value }) => value === volume?.value)}`,
      );
      const files = volume ? filesOf(volume, blueprint) : undefined;
      if (!files && volume?.get('emptyDir').value === undefined)
        log.notes.add(`The volume at ${path} was empty.`);
      for (const [name, text] of files ?? []) write(inside(root, name), text);
      const source = inside(root, field.get('subPath').text() ?? '');
      if (!files?.some(([name]) => inside(root, name) === source)) makeFolder(source);
      return [
        '--volume',
        `${source}:${path}${files || field.get('readOnly').value === true ? ':ro' : ''}`,
      ];
    },
  );
}

function filesOf(
  volume: Field,
  { findConfigMap }: Blueprint,
): [name: string, text: string][] | undefined {
  const source = volume.get('configMap');
  const data = findConfigMap(source.get('name').text() ?? '');
  const items = source.get('items').items();
  if (!data || items.length === 0)
    return data?.entries().map(([name, entry]) => [name, entry.text() ?? '']);
  return items.map((item) => [
    item.get('path').text() ?? '',
    data.get(item.get('key').text() ?? '').text() ?? '',
  ]);
}

/** Whatever `..` the manifest has in it. */
function inside(root: string, path: string): string {
  return join(root, posix.join('/', path));
}

/** The container may run as any user. */
function makeFolder(path: string): void {
  mkdirSync(path, { recursive: true });
  chmodSync(path, 0o777);
}

function write(path: string, text: string): void {
  makeFolder(dirname(path));
  writeFileSync(path, text);
  chmodSync(path, 0o755);
}
