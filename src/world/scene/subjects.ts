import { getOrCreate } from '../../base/collections.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { ownersOf } from '../../inventory/owners.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import type { Subject } from './scene.ts';

const keyOf = (kind: string, namespace: string, name: string) => `${kind}/${namespace}/${name}`;

/** One Subject for each top owner. */
export class Subjects {
  readonly #all = new Map<string, Subject>();

  constructor(private readonly inventory: Inventory) {
    for (const workload of inventory.workloads) {
      const { kind, namespace, name } = workload.object;
      this.#all.set(keyOf(kind, namespace, name), {
        kind,
        namespace,
        name,
        workload,
        isFailing: false,
      });
    }
  }

  ofWorkload({ object }: Workload): Subject {
    return this.#named(object, object.namespace);
  }

  /** A workload that an operator owns is still what people know its pods by. */
  ofPod(pod: KubeObject): Subject {
    const owners = ownersOf(pod, (...key) => this.inventory.find(...key));
    const top = owners.findLast(
      ({ kind, name }) => this.#all.get(keyOf(kind, pod.namespace, name))?.workload,
    );
    return this.#named(top ?? owners.at(-1) ?? pod, pod.namespace);
  }

  #named({ kind, name }: { kind: string; name: string }, namespace: string): Subject {
    return getOrCreate(this.#all, keyOf(kind, namespace, name), () => ({
      kind,
      namespace,
      name,
      workload: undefined,
      isFailing: false,
    }));
  }
}
