import { type Change, firstOf, remove } from '../base/change.ts';
import type { Field } from '../base/field.ts';

/** Removes an annotation of an object or a pod template, and its mapping if nothing else is in it. */
export function removeAnnotation(owner: Field, key: string): Change[] {
  const annotations = owner.get('metadata', 'annotations');
  const alone = remove(annotations.get(key));
  return annotations.entries().length > 1 ? alone : firstOf(remove(annotations), alone);
}
