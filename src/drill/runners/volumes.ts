import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import type { Field } from '../../base/field.ts';
import { mountsOf } from '../../container/overlay.ts';
import type { Container } from '../../kube/pods/container.ts';
import type { DrilledWorkload } from '../inputs/drilled-workload.ts';
import type { Log } from '../log.ts';

/**
 * Creates a container's volumes in its pod's folder, and returns the engine's flags to mount them.
 * Nothing else on this machine is mounted.
 */
export function volumeFlags(
  container: Container,
  workload: DrilledWorkload,
  folder: string,
  log: Log,
): string[] {
  const { pod } = workload;
  if (!pod) return [];
  const volumes = pod.spec.get('volumes').items();
  return mountsOf(container, pod).flatMap(({ path, field, volume }) => {
    const index = volumes.findIndex(({ value }) => value === volume?.value);
    const root = join(folder, `volume-${index}`);
    const files = volume ? filesOf(volume, workload) : undefined;
    if (!files && volume?.get('emptyDir').value === undefined)
      log.notes.add(`The volume at ${path} was empty.`);
    for (const [name, text] of files ?? []) write(joinWithin(root, name), text);
    const source = joinWithin(root, field.get('subPath').text() ?? '');
    if (!files?.some(([name]) => joinWithin(root, name) === source)) makeFolder(source);
    const isReadOnly = files !== undefined || field.get('readOnly').value === true;
    return ['--volume', `${source}:${path}${isReadOnly ? ':ro' : ''}`];
  });
}

function filesOf(
  volume: Field,
  { findConfigMap }: DrilledWorkload,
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

/** Joins a path from the manifest to `root`, so that no `..` can lead out of it. */
function joinWithin(root: string, path: string): string {
  return join(root, posix.join('/', path));
}

/** Makes the folder writable by all, since the container may run as any user. */
function makeFolder(path: string): void {
  mkdirSync(path, { recursive: true });
  chmodSync(path, 0o777);
}

function write(path: string, text: string): void {
  makeFolder(dirname(path));
  writeFileSync(path, text);
  chmodSync(path, 0o755);
}
