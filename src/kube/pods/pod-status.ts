import type { Field } from '../../base/field.ts';
import { annotationOf } from '../objects/object.ts';

const PHASES = ['Pending', 'Running', 'Succeeded', 'Failed'] as const;
export type Phase = (typeof PHASES)[number];

/** The state of a pod, as its Pod object shows it. */
export interface PodStatus {
  readonly node: string | undefined;
  readonly phase: Phase;
  readonly isReady: boolean;
  readonly isTerminating: boolean;
  /** Whether it will not get ready by itself, because it crashes or its image cannot be pulled. */
  readonly isStuck: boolean;
  /** Whether the kubelet runs it from a file, so that no API call can remove it. */
  readonly isStatic: boolean;
}

const NEVER_STARTS = /BackOff|Err|Invalid/;

export function readPodStatus(pod: Field): PodStatus {
  const status = pod.get('status');
  const node = pod.get('spec', 'nodeName').text() || undefined;
  const phase =
    PHASES.find((each) => each === status.get('phase').value) ?? (node ? 'Running' : 'Pending');
  // A pod that someone wrote by hand, with a node and no conditions, is meant to be a healthy one.
  const isReady =
    phase === 'Running' && (!status.get('conditions').isSet || hasCondition(pod, 'Ready'));
  const isTerminating = pod.get('metadata', 'deletionTimestamp').isSet;
  const cannotStart = () =>
    ['initContainerStatuses', 'containerStatuses']
      .flatMap((key) => status.get(key).items())
      .some((each) => NEVER_STARTS.test(each.get('state', 'waiting', 'reason').text() ?? ''));
  return {
    node,
    phase,
    isReady,
    isTerminating,
    isStuck:
      !isReady && !isTerminating && (phase === 'Running' || (phase === 'Pending' && cannotStart())),
    isStatic: isMirror(pod),
  };
}

export function isFinished({ phase }: Pick<PodStatus, 'phase'>): boolean {
  return phase === 'Succeeded' || phase === 'Failed';
}

/** Whether the pod is the API server's copy of a static pod. */
export function isMirror(pod: Field): boolean {
  return annotationOf(pod, 'kubernetes.io/config.mirror').isSet;
}

/** Whether the status of a pod, or of any other object, says that one of these conditions holds. */
export function hasCondition(object: Field, ...types: readonly string[]): boolean {
  return object
    .get('status', 'conditions')
    .items()
    .some(
      (each) =>
        each.get('status').value === 'True' && types.includes(each.get('type').text() ?? ''),
    );
}
