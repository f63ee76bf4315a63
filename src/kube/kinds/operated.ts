import { childOf, isMapping } from '../../base/field.ts';
import { isBuiltInGroup, type KubeObject, typeOf } from '../objects/object.ts';
import { isBuiltInKind } from '../versions/api-versions.ts';

/** Custom resources that are known to make pods, and that have no `WorkloadKind`. */
const OPERATED_TYPES = new Set(['ScaledJob.keda.sh']);

/** Admission policies describe containers too, but with patterns such as `*` in place of names and images. */
const PATTERN = /[*?|]|^\(/;

/** Whether an operator makes pods for this object, which is of a kind that we do not know. */
export function isOperated(object: KubeObject): boolean {
  // OpenShift adds kinds of its own to the core group.
  if (isBuiltInGroup(object.group) && isBuiltInKind(object.kind)) return false;
  const { field } = object;
  return (
    OPERATED_TYPES.has(typeOf(object)) ||
    field.get('spec', 'template', 'spec', 'containers').isSet ||
    (field.get('spec', 'image').isSet && field.get('spec', 'replicas').isSet) ||
    holdsContainers(field.value)
  );
}

function holdsContainers(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(holdsContainers);
  if (!isMapping(value)) return false;
  const { containers, container } = value;
  return (
    (Array.isArray(containers) && containers.some(isContainer)) ||
    (childOf(container, 'image') !== undefined && isContainer(container)) ||
    Object.values(value).some(holdsContainers)
  );
}

/** An operator may supply the image, so a name alone makes a container. */
function isContainer(value: unknown): boolean {
  const given = [childOf(value, 'name'), childOf(value, 'image')].filter(
    (each) => each !== undefined,
  );
  return given.length > 0 && !given.some((each) => typeof each === 'string' && PATTERN.test(each));
}
