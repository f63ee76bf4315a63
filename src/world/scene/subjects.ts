import { getOrCreate } from '../../base/collections.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { ownersOf } from '../../inventory/owners.ts';
import { identity, type KubeObject } from '../../kube/objects/object.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import type { Subject } from './scene.ts';

/** Hands out one shared Subject for each top owner. */
export class Subjects {
  readonly #all = new Map<string, Subject>();

  constructor(private readonly inventory: Inventory) {
    for (const workload of inventory.workloads) {
      const { kind, namespace, name } = workload.object;
      const subject = { kind, namespace, name, workload, isFailing: false };
      this.#all.set(identity(kind, namespace, name), subject);
    }
  }

  ofWorkload({ object }: Workload): Subject {
    return this.#named(object, object.namespace);
  }

  /** Prefers a workload to an operator that owns it, since people know pods by their workload. */
  ofPod(pod: KubeObject): Subject {
    const owners = ownersOf(pod, (...key) => this.inventory.find(...key));
    const top = owners.findLast(
      ({ kind, name }) => this.#all.get(identity(kind, pod.namespace, name))?.workload,
    );
    return this.#named(top ?? owners.at(-1) ?? pod, pod.namespace);
  }

  #named({ kind, name }: { kind: string; name: string }, namespace: string): Subject {
    return getOrCreate(this.#all, identity(kind, namespace, name), () => ({
      kind,
      namespace,
      name,
      workload: undefined,
      isFailing: false,
    }));
  }
}
