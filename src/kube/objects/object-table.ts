import { getOrCreate, unique } from '../../base/collections.ts';
import { hasOwnName, type KubeObject, typeOf } from './object.ts';

/**
 * Holds the latest manifest of each object. The maps are nested, since joining the parts of an
 * identity into one key costs more than all three lookups.
 */
export class ObjectTable {
  readonly #byType = new Map<string, Map<string, Map<string, KubeObject>>>();

  find(type: string, namespace: string, name: string): KubeObject | undefined {
    return this.#byType.get(type)?.get(namespace)?.get(name);
  }

  /**
   * Adds manifests in the order in which they are applied, and returns those that stay.
   * A later manifest takes the place of the earlier one, in the result too.
   */
  apply(
    objects: readonly KubeObject[],
    onReplaced?: (earlier: KubeObject, later: KubeObject) => void,
  ): readonly KubeObject[] {
    let hasReplaced = false;
    for (const object of objects) {
      if (!hasOwnName(object)) continue;
      const named = this.#namedLike(object);
      const earlier = named.get(object.name);
      named.set(object.name, object);
      if (!earlier) continue;
      hasReplaced = true;
      onReplaced?.(earlier, object);
    }
    const latestOf = (object: KubeObject) =>
      (hasOwnName(object) && this.#namedLike(object).get(object.name)) || object;
    return hasReplaced ? unique(objects.map(latestOf)) : objects;
  }

  remove(object: KubeObject): void {
    this.#namedLike(object).delete(object.name);
  }

  #namedLike(object: KubeObject): Map<string, KubeObject> {
    const byNamespace = getOrCreate(this.#byType, typeOf(object), () => new Map());
    return getOrCreate(byNamespace, object.namespace, () => new Map());
  }
}
