import { Field } from '../../base/field.ts';
import type { InputError } from '../../base/problem.ts';
import { CLUSTER_NAME, SourceFile } from '../../base/source-file.ts';
import type { Unit } from '../../inventory/unit.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import { objectsIn } from '../objects.ts';
import type { ClusterReading } from './address.ts';
import { Kubectl } from './kubectl.ts';
import { readCluster } from './read.ts';
import { CONFIG_MAPS, RESOURCES } from './resources.ts';

/** @throws InputError */
export async function loadCluster(reading: ClusterReading): Promise<Unit> {
  const kubectl = await Kubectl.connect(reading, reading.cwd);
  const place = { file: new SourceFile(CLUSTER_NAME, '') };
  const origin = { locate: () => place };
  const resources = reading.withConfigMaps ? [...RESOURCES, CONFIG_MAPS] : RESOURCES;
  const objects: KubeObject[] = [];
  for await (const page of readCluster(kubectl, resources, reading.namespace)) {
    for (const item of page) objects.push(...objectsIn(new Field(item, origin), 'default', refuse));
  }
  return { name: CLUSTER_NAME, objects, context: kubectl.context };
}

/** An API server returns nothing that kubectl would refuse, so such an answer cannot be trusted. */
function refuse(error: InputError): never {
  throw error;
}
