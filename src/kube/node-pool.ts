import type { Field } from '../source/field.ts';
import { machineOf } from './instance-type.ts';
import type { Labels } from './labels.ts';
import { type Node, ZONE_LABEL } from './node.ts';
import { HOSTNAME_LABEL } from './pod-affinity.ts';
import type { Resources } from './resources.ts';
import type { Selector } from './selector.ts';
import type { Taint } from './taint.ts';

export const POOL_ROLES = ['frontend', 'system', 'application'] as const;
export type PoolRole = (typeof POOL_ROLES)[number];

export const PROVIDERS = ['eks', 'gke', 'aks', 'kops'] as const;
export type Provider = (typeof PROVIDERS)[number];

/** The labels with which each provider names a node's pool. */
export const POOL_LABELS: ReadonlyMap<string, Provider | undefined> = new Map([
  ['eks.amazonaws.com/nodegroup', 'eks'],
  ['alpha.eksctl.io/nodegroup-name', 'eks'],
  ['kops.k8s.io/instancegroup', 'kops'],
  ['cloud.google.com/gke-nodepool', 'gke'],
  ['kubernetes.azure.com/agentpool', 'aks'],
  ['karpenter.sh/nodepool', undefined],
  ['karpenter.sh/provisioner-name', undefined],
]);

/** A group of like nodes, as some file describes it. */
export interface PoolDescription {
  readonly name: string;
  readonly field: Field;
  /** Where its taints are, or would be. */
  readonly taintsField: Field;
  readonly labels: Labels;
  readonly choices?: Selector;
  readonly taints: readonly Taint[];
  readonly zones: readonly string[];
  readonly instanceTypes?: readonly string[];
  readonly allocatable?: Resources;
  readonly size: number | undefined;
  readonly mostNodes: number | undefined;
  /** An upgrade adds nodes before it drains any. */
  readonly surges?: boolean;
  readonly role?: PoolRole | undefined;
  /** Patterns of KIND/NAME or NAMESPACE/KIND/NAME that belong in it. */
  readonly workloads?: readonly string[];
}

/** What a new node of the pool would be, in each of its zones. */
export function templatesOf(pool: PoolDescription): Node[] {
  const { name, field, taints, choices = [], instanceTypes = [] } = pool;
  const machines = instanceTypes.map(machineOf);
  const areKnown = machines.length > 0 && machines.every((machine) => machine !== undefined);
  const largest = (resource: string) =>
    machines.reduce(
      (most, each) =>
        (each?.capacity.get(resource) ?? 0n) > most ? (each?.capacity.get(resource) ?? 0n) : most,
      0n,
    );
  const capacity = areKnown
    ? ['cpu', 'memory'].map((resource) => [resource, largest(resource)] as const)
    : [];
  const implied = [
    ...(areKnown
      ? [{ key: 'kubernetes.io/arch', values: machines.map((each) => each.architecture) }]
      : []),
    ...(instanceTypes.length > 0
      ? [{ key: 'node.kubernetes.io/instance-type', values: instanceTypes }]
      : []),
  ].map((each) => ({ ...each, operator: 'In' }));

  return (pool.zones.length > 0 ? pool.zones : [undefined]).map((zone) => ({
    name,
    field,
    labels: new Map([...pool.labels, ...(zone === undefined ? [] : [[ZONE_LABEL, zone] as const])]),
    taints,
    allocatable: new Map([...capacity, ...(pool.allocatable ?? [])]),
    isCordoned: false,
    version: undefined,
    described: { choices: [...choices, ...implied], isArbitrary: false },
  }));
}

/** A new node like another. */
export function nodeLike(template: Node, name: string): Node {
  return {
    ...template,
    name,
    labels: new Map(template.labels).set(HOSTNAME_LABEL, name),
    isCordoned: false,
  };
}
