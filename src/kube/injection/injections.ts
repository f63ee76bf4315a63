import { type Field, isMapping } from '../../base/field.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import type { Pod } from '../pods/pod.ts';
import type { Workload } from '../workloads/workload.ts';
import { type Injection, type Injector, isOn, type Surroundings } from './injector.ts';
import { INJECTORS } from './injectors.ts';
import { WorkloadSelectors } from './workload-selectors.ts';

const SWITCH_KEYS = new Set(INJECTORS.flatMap(({ switches }) => switches.map(([, , key]) => key)));
const NONE: readonly Injection[] = [];

/** Finds the injectors that act on the pods of one unit. */
export class Injections {
  readonly #namespaces: ReadonlyMap<string, Field>;
  /** The Namespaces that have any switch, by name. */
  readonly #switching: ReadonlyMap<string, Field>;
  readonly #unnamed: readonly Field[];
  readonly #selectors = new Map<Injector, WorkloadSelectors>();

  constructor(around: Surroundings) {
    this.#namespaces = new Map(around.ofType('Namespace').map(({ name, field }) => [name, field]));
    const switching = [...this.#namespaces].filter(([, field]) => hasSwitch(field));
    this.#switching = new Map(switching);
    this.#unnamed = switching.flatMap(([name, field]) => (isPlaceholder(name) ? field : []));
    for (const injector of INJECTORS) {
      const selecting = injector.selectedBy ? around.ofType(injector.selectedBy) : [];
      if (selecting.length > 0) this.#selectors.set(injector, new WorkloadSelectors(selecting));
    }
  }

  namespaceOf({ namespace }: Pod): Field | undefined {
    return this.#namespaces.get(namespace);
  }

  of(workload: Workload): readonly Injection[] {
    const { pod } = workload;
    // Most units have no injector, which one look at each pod's labels and annotations shows.
    if (this.#switching.size === 0 && this.#selectors.size === 0 && !hasSwitch(pod.field))
      return NONE;
    return INJECTORS.flatMap((injector) => {
      const found =
        this.#selectors.get(injector)?.choosing(workload) ?? this.#switchedOn(injector, pod);
      return found ? { injector, ...found } : [];
    });
  }

  #switchedOn(injector: Injector, pod: Pod): Omit<Injection, 'injector'> | undefined {
    const namespace = this.namespaceOf(pod);
    const field = switchThatAsks(injector, pod, namespace);
    if (field) return { field, isCertain: !isPlaceholder(field.value) };
    if (namespace) return undefined;
    // Where either name is a placeholder, the pod may land in a Namespace that asks for it.
    const candidates = isPlaceholder(pod.namespace) ? this.#switching.values() : this.#unnamed;
    for (const each of candidates) {
      const possible = switchThatAsks(injector, pod, each);
      if (possible) return { field: possible, isCertain: false };
    }
    return undefined;
  }
}

function hasSwitch(holder: Field): boolean {
  return (
    hasSwitchKey(holder.valueAt('metadata', 'labels')) ||
    hasSwitchKey(holder.valueAt('metadata', 'annotations'))
  );
}

function hasSwitchKey(map: unknown): boolean {
  if (isMapping(map)) for (const key in map) if (SWITCH_KEYS.has(key)) return true;
  return false;
}

/** Returns the switch that asks for an injector's container, or that may if it is a placeholder. */
function switchThatAsks(
  injector: Injector,
  pod: Pod,
  namespace: Field | undefined,
): Field | undefined {
  for (const [on, part, key] of injector.switches) {
    const holder = on === 'pod' ? pod.field : namespace;
    const value = holder?.valueAt('metadata', part, key) ?? '';
    if (value === '') continue;
    const isAsked = isPlaceholder(value) || (injector.asks?.(value) ?? isOn(value));
    return isAsked && !injector.skips?.(pod, namespace)
      ? holder?.get('metadata', part, key)
      : undefined;
  }
  return undefined;
}
