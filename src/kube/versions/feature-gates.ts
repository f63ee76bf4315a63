import type { KubeVersion } from './version.ts';

/** Fields that the API server keeps only while a feature gate is on. */
export interface GatedFields {
  /** The first release in which the gate is on by default, or undefined if none that we know is. */
  readonly since: KubeVersion | undefined;
  /** The fields' paths in a pod's spec. `*` is each item of a list, and `a|b` is both keys. */
  readonly inPodSpec?: string;
  /** The fields' paths in the spec of other objects, by the object's type. */
  readonly inSpecOf?: Readonly<Record<string, string>>;
  /** Whether the API server also drops the mapping around the field, if nothing else is in it. */
  readonly dropsEmptyParent?: boolean;
  /** What happens without the field, as a clause. */
  readonly without: string;
}

const CONTAINERS = 'containers|initContainers.*';
const SPREAD = 'topologySpreadConstraints.*';
const TOLERANCE = 'behavior.scaleUp|scaleDown.tolerance';

// The names and versions are those of pkg/features/kube_features.go in kubernetes/kubernetes.
const GATES = {
  ProbeTerminationGracePeriod: {
    since: 25,
    inPodSpec: `${CONTAINERS}.livenessProbe|startupProbe.terminationGracePeriodSeconds`,
    without: "a failed probe waits for the pod's whole grace period",
  },
  NodeInclusionPolicyInPodTopologySpread: {
    since: 26,
    inPodSpec: `${SPREAD}.nodeAffinityPolicy|nodeTaintsPolicy`,
    without: 'the spread honours node affinity and ignores taints',
  },
  MinDomainsInPodTopologySpread: {
    since: 27,
    inPodSpec: `${SPREAD}.minDomains`,
    without: 'one domain satisfies the spread',
  },
  MatchLabelKeysInPodTopologySpread: {
    since: 27,
    inPodSpec: `${SPREAD}.matchLabelKeys`,
    without: 'the spread counts every pod that its selector matches',
  },
  PDBUnhealthyPodEvictionPolicy: {
    since: 27,
    inSpecOf: { PodDisruptionBudget: 'unhealthyPodEvictionPolicy' },
    without: 'the budget protects unready pods too',
  },
  StatefulSetStartOrdinal: {
    since: 27,
    inSpecOf: { StatefulSet: 'ordinals' },
    without: 'the pods are numbered from 0',
  },
  SidecarContainers: {
    since: 29,
    inPodSpec: 'initContainers.*.restartPolicy',
    without: 'the pod waits for this init container to exit',
  },
  PodLifecycleSleepAction: {
    since: 30,
    inPodSpec: `${CONTAINERS}.lifecycle.preStop|postStart.sleep`,
    dropsEmptyParent: true,
    without: 'the hook does not wait',
  },
  MatchLabelKeysInPodAffinity: {
    since: 31,
    inPodSpec:
      'affinity.podAffinity|podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.*.matchLabelKeys|mismatchLabelKeys',
    without: 'the term applies to every pod that its selector matches',
  },
  PodLevelResources: {
    since: 34,
    inPodSpec: 'resources',
    without: "only the containers' own requests and limits count",
  },
  HPAConfigurableTolerance: {
    since: 35,
    inSpecOf: {
      HorizontalPodAutoscaler: TOLERANCE,
      'ScaledObject.keda.sh': `advanced.horizontalPodAutoscalerConfig.${TOLERANCE}`,
    },
    without: "the cluster's own tolerance applies, which is 10% by default",
  },
  // This gate was on from 1.35.0 to 1.35.3 too, until a regression had it switched off again.
  MaxUnavailableStatefulSet: {
    since: 37,
    inSpecOf: { StatefulSet: 'updateStrategy.rollingUpdate.maxUnavailable' },
    without: 'a rollout replaces one pod at a time',
  },
  ContainerStopSignals: {
    since: undefined,
    inPodSpec: `${CONTAINERS}.lifecycle.stopSignal`,
    without: "the container gets its image's stop signal",
  },
} satisfies Record<string, GatedFields>;

export type FeatureGate = keyof typeof GATES;

/** The one table of the release from which each gated field counts. */
export const FEATURE_GATES: Readonly<Record<FeatureGate, GatedFields>> = GATES;

export function isGateOn(gate: FeatureGate, version: KubeVersion): boolean {
  return version >= (FEATURE_GATES[gate].since ?? Infinity);
}

export function gatesOffIn(version: KubeVersion): FeatureGate[] {
  return Object.keys(GATES)
    .filter((name): name is FeatureGate => name in GATES)
    .filter((gate) => !isGateOn(gate, version));
}
