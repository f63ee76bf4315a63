import type { Unseen } from '../base/unseen.ts';
import { typeOf, unseenObject } from '../kube/objects/object.ts';
import type { Source } from './source.ts';

/** Makes a source that renders nothing, and reports each object of these types as unseen. */
export function unfollowedSource(types: readonly string[], why: Unseen): Source {
  return {
    follow: (object) => (types.includes(typeOf(object)) ? [unseenObject(object, why)] : []),
  };
}
