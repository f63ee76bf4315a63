import type { Labels } from '../labels.ts';
import { nodeRequirementsOf } from '../node-selection.ts';
import { type HostPort, hostPortsOf, type Pod } from '../pod.ts';
import { type AffinityTerm, requiredTerms, selectorWithOwnValues } from '../pod-affinity.ts';
import { ONE } from '../quantity.ts';
import { podRequirements, type Requirements } from '../resources.ts';
import type { Selector } from '../selector.ts';
import { readTolerations, type Toleration } from '../taint.ts';
import type { Claim } from '../volume.ts';
import type { Field } from '../../source/field.ts';

/** A `DoNotSchedule` topology spread constraint. The soft ones never block anything. */
export interface Spread {
  readonly field: Field;
  readonly topologyKey: string;
  readonly maxSkew: number;
  readonly minDomains: number;
  readonly selector: Selector | undefined;
  readonly honoursAffinity: boolean;
  readonly honoursTaints: boolean;
}

/** All that the scheduler looks at in a pod, read once and shared by its replicas. */
export interface Demands {
  readonly pod: Pod;
  readonly namespace: string;
  readonly labels: Labels;
  readonly requirements: Requirements;
  /** In thousandths, with one pod slot, and without what is zero. */
  readonly requests: readonly (readonly [resource: string, amount: number])[];
  readonly tolerations: readonly Toleration[];
  readonly nodeTerms: readonly Selector[];
  readonly hostPorts: readonly HostPort[];
  readonly claims: readonly Claim[];
  readonly affinity: readonly AffinityTerm[];
  readonly antiAffinity: readonly AffinityTerm[];
  readonly spreads: readonly Spread[];
  readonly priority: number;
  readonly preempts: boolean;
}

/** What the rest of the cluster adds to a pod. */
export interface Admission {
  readonly defaults: Requirements;
  readonly claims: readonly Claim[];
  /** Of its PriorityClass. */
  readonly priority: number;
  readonly preempts: boolean;
}

export function readDemands(
  pod: Pod,
  { defaults, claims, priority, preempts }: Admission,
): Demands {
  const { spec } = pod;
  const requirements = podRequirements(pod, defaults);
  const requests = [...requirements.requests, ['pods', ONE] as const].filter(
    ([, amount]) => amount > 0n,
  );
  const written = spec.get('priority').value;
  return {
    pod,
    namespace: pod.namespace,
    labels: pod.labels,
    requirements,
    requests: requests.map(([resource, amount]) => [resource, Number(amount)]),
    tolerations: readTolerations(spec.get('tolerations')),
    nodeTerms: nodeRequirementsOf(pod),
    hostPorts: hostPortsOf(pod),
    claims,
    affinity: requiredTerms(pod, 'podAffinity'),
    antiAffinity: requiredTerms(pod, 'podAntiAffinity'),
    spreads: spec
      .get('topologySpreadConstraints')
      .items()
      .flatMap((field) => readSpread(field, pod.labels) ?? []),
    priority: typeof written === 'number' ? written : priority,
    preempts: preempts && spec.get('preemptionPolicy').value !== 'Never',
  };
}

function readSpread(field: Field, labels: Labels): Spread | undefined {
  const [maxSkew, minDomains] = [field.get('maxSkew').count(), field.get('minDomains').count(1)];
  if (field.get('whenUnsatisfiable').value !== 'DoNotSchedule' || !maxSkew || !minDomains)
    return undefined;
  return {
    field,
    topologyKey: field.get('topologyKey').text() ?? '',
    maxSkew,
    minDomains,
    selector: selectorWithOwnValues(field, labels),
    honoursAffinity: field.get('nodeAffinityPolicy').value !== 'Ignore',
    honoursTaints: field.get('nodeTaintsPolicy').value === 'Honor',
  };
}

/** Whether where it can go depends on where other pods are, beyond the node itself. */
export function looksAtNeighbours({ affinity, antiAffinity, spreads, claims }: Demands): boolean {
  return affinity.length + antiAffinity.length + spreads.length + claims.length > 0;
}
