import type { Unseen } from '../base/unseen.ts';
import { typeOf, unseenObject } from '../kube/objects/object.ts';
import type { Source } from './source.ts';

/** Makes a source that only names the objects of some types, as deploying something that we do not render. */
export function onlyNaming(types: readonly string[], why: Unseen): Source {
  return {
    follow: (object) => (types.includes(typeOf(object)) ? [unseenObject(object, why)] : []),
  };
}
