import { Unseen } from '../../base/unseen.ts';
import { type KubeObject, unseenObject } from '../../kube/objects/object.ts';
import type { LoadContext } from '../context.ts';
import type { Leads, Surroundings } from '../source.ts';

const NOT_FOLLOWED = new Unseen(
  'release-not-followed',
  'Argo CD Applications, which were not followed',
);

/** Returns a job for each source of an Application, or says why that source is not seen. */
export async function leadsOfApplication(
  application: KubeObject,
  _around: Surroundings,
  _context: LoadContext,
): Promise<Leads> {
  return [unseenObject(application, NOT_FOLLOWED)];
}
