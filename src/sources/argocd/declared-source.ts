import type { Field } from '../../base/field.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import type { LoadContext } from '../context.ts';
import type { Deployment } from '../deployment.ts';
import type { Surroundings } from '../source.ts';

/** One source of an Application, with all that is needed to follow it. */
export interface DeclaredSource {
  readonly application: KubeObject;
  readonly source: Field;
  /** All the Application's sources, which this one may refer to as `$ref`. */
  readonly sources: readonly Field[];
  readonly deployment: Deployment;
  readonly around: Surroundings;
  readonly context: LoadContext;
}
