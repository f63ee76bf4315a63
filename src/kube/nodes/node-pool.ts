import type { Field } from '../../base/field.ts';
import type { Labels } from '../objects/labels.ts';
import type { Portion } from '../objects/portion.ts';
import type { Requirement, Selector } from '../objects/selector.ts';
import { HOSTNAME_LABEL } from '../pods/pod-affinity.ts';
import { maxOfResources, type Resources } from '../pods/resources.ts';
import { machineOf } from './instance-type.ts';
import type { DisruptionSettings } from './karpenter-disruption.ts';
import type { NodeImage } from './node-image.ts';
import { type Node, ZONE_LABEL } from './node.ts';
import type { Taint } from './taint.ts';

export const POOL_ROLES = ['frontend', 'system', 'application'] as const;
export type PoolRole = (typeof POOL_ROLES)[number];

export const PROVIDERS = ['eks', 'gke', 'aks', 'kops', 'karpenter'] as const;
export type Provider = (typeof PROVIDERS)[number];

/** The labels with which each provider names a node's pool. */
export const POOL_LABELS: ReadonlyMap<string, Provider> = new Map([
  ['eks.amazonaws.com/nodegroup', 'eks'],
  ['alpha.eksctl.io/nodegroup-name', 'eks'],
  ['kops.k8s.io/instancegroup', 'kops'],
  ['cloud.google.com/gke-nodepool', 'gke'],
  ['kubernetes.azure.com/agentpool', 'aks'],
  ['karpenter.sh/nodepool', 'karpenter'],
  ['karpenter.sh/provisioner-name', 'karpenter'],
]);

const MANAGED_POOL_LABELS = [
  'eks.amazonaws.com/nodegroup',
  'cloud.google.com/gke-nodepool',
  'kubernetes.azure.com/agentpool',
];

/** A pool's own settings for an upgrade. The provider's default stands for each one left out. */
export interface RollingSettings {
  /** How many nodes are added beyond the pool's size. EKS has no such setting, but 0 is its MINIMAL strategy. */
  readonly maxSurge?: Portion | undefined;
  /** How many nodes may be out of service with no successor. On EKS, how many are drained at once. */
  readonly maxUnavailable?: Portion | undefined;
  readonly drainTimeoutSeconds?: number | undefined;
}

/** A node pool, as a manifest or the settings describe it. */
export interface PoolDescription {
  readonly name: string;
  /** Its resource's address in Terraform, by which findings name it. */
  readonly address?: string;
  readonly field: Field;
  /** The field where its taints are written, or would be. */
  readonly taintsField: Field;
  readonly labels: Labels;
  /** Labels that a provider sets on some nodes, and on these only if `labels` has them. */
  readonly absentLabels?: readonly string[];
  /** Whether its nodes may have any further label. */
  readonly hasUnknownLabels?: boolean;
  /** Whether some labels or taints are unknown, so that a pod which seems to suit it may not. */
  readonly isPartlyKnown?: boolean;
  /** Karpenter's requirements, from which it chooses the other labels of each node. */
  readonly choices?: Selector;
  readonly taints: readonly Taint[];
  readonly zones: readonly string[];
  readonly instanceTypes?: readonly string[];
  readonly allocatable?: Resources;
  readonly image?: NodeImage | undefined;
  /** How many nodes it has, if that is known. */
  readonly size: number | undefined;
  readonly mostNodes: number | undefined;
  /** When Karpenter may take its nodes. */
  readonly disruption?: DisruptionSettings;
  readonly rolling?: RollingSettings | undefined;
  /** Whether it stands for nodes of any kind, which some other file describes. */
  readonly isOpenEnded?: boolean;
  readonly role?: PoolRole | undefined;
  /** Patterns (KIND/NAME or NAMESPACE/KIND/NAME) of the workloads that belong in the pool. */
  readonly workloads?: readonly string[];
}

/** Whether an upgrade adds nodes before it drains any. Managed pools do unless they are told not to. */
export function surgesInUpgrade(rolling: RollingSettings | undefined, labels: Labels): boolean {
  if (rolling?.maxSurge) return rolling.maxSurge.amount > 0;
  return isManagedPool(labels);
}

/** Whether the provider itself makes and upgrades the nodes that have these labels. */
export function isManagedPool(labels: Labels): boolean {
  return MANAGED_POOL_LABELS.some((key) => labels.has(key));
}

/** Returns what a new node of the pool would look like, one for each of its zones. */
export function templatesOf(pool: PoolDescription): Node[] {
  const { field, taints, zones, choices = [], instanceTypes = [] } = pool;
  const { absentLabels, hasUnknownLabels } = pool;
  const known = instanceTypes.flatMap((type) => machineOf(type) ?? []);
  // If even one instance type is unknown, a node may have any size and architecture.
  const machines = known.length === instanceTypes.length ? known : [];
  const architectures = machines.map(({ architecture }) => architecture);
  const largest = machines.map(({ capacity }) => capacity).reduce(maxOfResources, new Map());
  const implied = [
    ...requireOneOf('kubernetes.io/arch', architectures),
    ...requireOneOf('node.kubernetes.io/instance-type', instanceTypes),
  ];
  const template: Node = {
    name: pool.address ?? pool.name,
    field,
    labels: pool.labels,
    taints,
    allocatable: new Map([...largest, ...(pool.allocatable ?? [])]),
    isCordoned: false,
    version: undefined,
    described: {
      choices: [...choices, ...implied],
      absentLabels,
      hasUnknownLabels,
      isArbitrary: false,
    },
  };
  if (zones.length === 0) return [template];
  return zones.map((zone) => ({ ...template, labels: new Map(pool.labels).set(ZONE_LABEL, zone) }));
}

function requireOneOf(key: string, values: readonly string[]): Requirement[] {
  return values.length > 0 ? [{ key, operator: 'In', values }] : [];
}

/** Returns a new, uncordoned node that copies a template under another name. */
export function nodeLike(template: Node, name: string): Node {
  return {
    ...template,
    name,
    labels: new Map(template.labels).set(HOSTNAME_LABEL, name),
    isCordoned: false,
  };
}

/** Returns the most nodes that a pool can have. A maximum that is a placeholder could be any number. */
export function maxSizeOf(maxSize: Field, size: number | undefined): number | undefined {
  return maxSize.isSet ? (maxSize.count() ?? Infinity) : size;
}
