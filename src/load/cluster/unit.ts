import type { Unit } from '../../inventory/unit.ts';
import type { KubeObject } from '../../kube/object.ts';
import { Field } from '../../source/field.ts';
import type { InputError } from '../../source/problem.ts';
import { SourceFile } from '../../source/source-file.ts';
import { objectsIn } from '../objects.ts';
import { type ClusterAddress, Kubectl } from './kubectl.ts';
import { readCluster } from './read.ts';
import { CONFIG_MAPS, RESOURCES } from './resources.ts';

const CLUSTER_NAME = '<cluster>';

export interface ClusterReading extends ClusterAddress {
  readonly namespace?: string | undefined;
  readonly cwd: string;
  /** ConfigMaps are needed only to look inside containers. */
  readonly withSettings: boolean;
}

/** @throws InputError */
export async function loadCluster(reading: ClusterReading): Promise<Unit> {
  const kubectl = await Kubectl.connect(reading, reading.cwd);
  const place = { file: new SourceFile(CLUSTER_NAME, '') };
  const origin = { locate: () => place };
  const resources = reading.withSettings ? [...RESOURCES, CONFIG_MAPS] : RESOURCES;
  const objects: KubeObject[] = [];
  for await (const page of readCluster(kubectl, resources, reading.namespace)) {
    for (const item of page) objects.push(...objectsIn(new Field(item, origin), 'default', refuse));
  }
  return { name: CLUSTER_NAME, type: 'cluster', objects };
}

/** An API server gives nothing that kubectl would refuse, so whatever did is not to be trusted. */
function refuse(error: InputError): never {
  throw error;
}
