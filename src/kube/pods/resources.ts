import type { Field } from '../../base/field.ts';
import type { KubeObject } from '../objects/object.ts';
import { parseQuantity, type Quantity } from '../objects/quantity.ts';
import type { Container } from './container.ts';
import type { Pod } from './pod.ts';

/** Amounts by resource name. One that is written but unknown is present, and counts as zero. */
export type Resources = ReadonlyMap<string, Quantity>;

export interface ResourceRequirements {
  readonly requests: Resources;
  readonly limits: Resources;
}

export const NO_DEFAULTS: ResourceRequirements = { requests: new Map(), limits: new Map() };

const POD_LEVEL_RESOURCE = /^(cpu|memory|hugepages-.*)$/;

/** Whether a device plugin or an operator provides the resource, as with a GPU. */
export function isExtendedResource(name: string): boolean {
  return name.includes('/');
}

export function readResources(field: Field): Resources {
  return new Map(field.entries().map(([name, { value }]) => [name, parseQuantity(value) ?? 0n]));
}

/** Returns the requests and limits that LimitRanges give to containers that set none. */
export function readContainerDefaults(limitRanges: readonly KubeObject[]): ResourceRequirements {
  return limitRanges
    .flatMap(({ field }) => field.get('spec', 'limits').items())
    .filter((limit) => limit.get('type').value === 'Container')
    .reduce((defaults, limit) => {
      const read = (key: string) => readResources(limit.get(key));
      const limits = mergeFirstWins(read('default'), read('max'));
      return {
        limits: mergeFirstWins(defaults.limits, limits),
        requests: mergeFirstWins(defaults.requests, read('defaultRequest'), limits, read('min')),
      };
    }, NO_DEFAULTS);
}

/** A missing request defaults to the container's limit, and then to the LimitRange's value. */
export function containerResourceRequirements(
  container: Container,
  defaults: ResourceRequirements,
): ResourceRequirements {
  const written = container.field.get('resources');
  const limits = readResources(written.get('limits'));
  return {
    requests: mergeFirstWins(readResources(written.get('requests')), limits, defaults.requests),
    limits: mergeFirstWins(limits, defaults.limits),
  };
}

/** Returns the pod-level resources, which replace the sum over the pod's containers. */
export function podLevelRequirements(pod: Pod): ResourceRequirements {
  const written = pod.spec.get('resources');
  if (!written.isSet) return NO_DEFAULTS;
  const limits = readResources(written.get('limits'));
  const ofContainers = peakOf(
    pod,
    (each) => containerResourceRequirements(each, NO_DEFAULTS).requests,
  );
  const shared = filterResources(ofContainers, (name) => POD_LEVEL_RESOURCE.test(name));
  const implied = limits.size > 0 ? mergeFirstWins(shared, limits) : limits;
  return { requests: mergeFirstWins(readResources(written.get('requests')), implied), limits };
}

/** Returns what the scheduler and quotas charge for one pod. */
export function podResourceRequirements(
  pod: Pod,
  defaults: ResourceRequirements,
): ResourceRequirements {
  const podLevel = podLevelRequirements(pod);
  const overhead = readResources(pod.spec.get('overhead'));
  const total = (side: keyof ResourceRequirements) => {
    const ofContainers = peakOf(pod, (each) => containerResourceRequirements(each, defaults)[side]);
    return mergeFirstWins(podLevel[side], ofContainers);
  };
  const limits = total('limits');
  // Overhead raises a limit, but sets none where there was none.
  const limitOverhead = filterResources(overhead, (name) => Boolean(limits.get(name)));
  return {
    requests: addResources(total('requests'), overhead),
    limits: addResources(limits, limitOverhead),
  };
}

/** Returns the peak: all running containers, or one init container and the sidecars before it. */
function peakOf(pod: Pod, amountOf: (container: Container) => Resources): Resources {
  let peak = pod.containers.map(amountOf).reduce(addResources, new Map());
  let sidecars: Resources = new Map();
  for (const container of pod.initContainers) {
    const withSidecars = addResources(sidecars, amountOf(container));
    if (container.role === 'sidecar') sidecars = withSidecars;
    else peak = maxOfResources(peak, withSidecars);
  }
  return peak;
}

export function addResources(a: Resources, b: Resources): Resources {
  return combine(a, b, (left, right) => left + right);
}

export function maxOfResources(a: Resources, b: Resources): Resources {
  return combine(a, b, (left, right) => (left > right ? left : right));
}

export function multiplyResources(resources: Resources, times: number): Resources {
  return new Map([...resources].map(([name, amount]) => [name, amount * BigInt(times)]));
}

function filterResources(resources: Resources, isWanted: (name: string) => boolean): Resources {
  return new Map([...resources].filter(([name]) => isWanted(name)));
}

function mergeFirstWins(...choices: readonly Resources[]): Resources {
  return choices.reduce((chosen, next) => combine(chosen, next, (first) => first));
}

function combine(
  a: Resources,
  b: Resources,
  both: (a: Quantity, b: Quantity) => Quantity,
): Resources {
  if (a.size === 0 || b.size === 0) return a.size === 0 ? b : a;
  const combined = new Map(a);
  for (const [name, amount] of b) {
    const other = a.get(name);
    combined.set(name, other === undefined ? amount : both(other, amount));
  }
  return combined;
}
