import type { Field } from '../../base/field.ts';
import { type Labels, readLabels } from '../objects/labels.ts';
import type { KubeObject } from '../objects/object.ts';
import type { Selector } from '../objects/selector.ts';
import { isExtendedResource, readResources, type Resources } from '../pods/resources.ts';
import { type KubeVersion, parseKubeVersion } from '../versions/version.ts';
import { CORDON, readTaint, type Taint } from './taint.ts';

export const ZONE_LABEL = 'topology.kubernetes.io/zone';
export const BETA_ZONE_LABEL = 'failure-domain.beta.kubernetes.io/zone';
/** The label, and the key of the taint, of the control plane's nodes. */
export const CONTROL_PLANE_ROLE = 'node-role.kubernetes.io/control-plane';
/** What that was until 1.24. */
export const MASTER_ROLE = 'node-role.kubernetes.io/master';

/** A real node, or one that a pool's description says there would be. */
export interface Node {
  readonly name: string;
  readonly field: Field;
  readonly labels: Labels;
  /** Without the cordon's. */
  readonly taints: readonly Taint[];
  readonly allocatable: Resources;
  readonly isCordoned: boolean;
  readonly version: KubeVersion | undefined;
  /** Set for one that is only described, which has labels and resources that nobody wrote down. */
  readonly described?: Description;
}

export interface Description {
  /** Labels whose values are chosen when it is made, as by Karpenter, and what they are chosen from. */
  readonly choices: Selector;
  /** Labels that it is known not to have. */
  readonly lacks?: RegExp;
  /** Nothing at all is known of it. */
  readonly isArbitrary: boolean;
}

export function readNode({ name, field }: KubeObject): Node {
  const status = field.get('status');
  const taints = field.get('spec', 'taints').items().map(readTaint);
  const allocatable = status.get(status.get('allocatable').isSet ? 'allocatable' : 'capacity');
  return {
    name,
    field,
    labels: readLabels(field.get('metadata', 'labels')),
    taints: taints.filter(({ key }) => key !== CORDON.key),
    allocatable: readResources(allocatable),
    isCordoned:
      field.get('spec', 'unschedulable').value === true ||
      taints.some(({ key }) => key === CORDON.key),
    version: parseKubeVersion(status.get('nodeInfo', 'kubeletVersion').text() ?? ''),
  };
}

export function isControlPlane({ labels }: Node): boolean {
  return labels.has(CONTROL_PLANE_ROLE) || labels.has(MASTER_ROLE);
}

export function zoneOf({ labels }: Node): string | undefined {
  return labels.get(ZONE_LABEL) ?? labels.get(BETA_ZONE_LABEL);
}

const SET_BY_PROVIDER =
  /^(?!node-role\.)([\w.-]+\.)?(kubernetes\.io|k8s\.io|k8s\.aws|amazonaws\.com|aws\.com|eksctl\.io|karpenter\.sh|google\.com|gke\.io|azure\.com|nvidia\.com)\//;

/** Whether a label that it is not known to have may be there all the same. */
export function mayHaveLabel({ described }: Node, key: string): boolean {
  if (!described || described.lacks?.test(key)) return false;
  return (
    described.isArbitrary ||
    SET_BY_PROVIDER.test(key) ||
    described.choices.some((choice) => choice.key === key)
  );
}

/** How much of a resource it has, in thousandths. What nobody wrote down is taken to be enough. */
export function allocatableOf({ allocatable, described }: Node, resource: string): number {
  const amount = allocatable.get(resource);
  if (amount !== undefined) return Number(amount);
  const isOptional = isExtendedResource(resource) || resource.startsWith('hugepages-');
  return isOptional && !described && allocatable.size > 0 ? 0 : Infinity;
}
