import { set } from '../../base/change.ts';
import type { Container } from '../../kube/pods/container.ts';
import { droppedBy } from '../../kube/versions/dropped-fields.ts';
import { isGateOn } from '../../kube/versions/feature-gates.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import type { Fix, RuleContext } from '../rule.ts';
import { prestopBinaryMissing } from './prestop-binary-missing.ts';
import { prestopExceedsGrace } from './prestop-exceeds-grace.ts';

const DELAY_SECONDS = 5;

/** Adds a preStop sleep and as much more grace. Returns undefined if another hook is in the way. */
export function drainDelayFix(
  { object, pod }: Workload,
  containers: readonly Container[],
  { kubeVersion, images }: RuleContext,
): Fix | undefined {
  const { graceSeconds, spec } = pod;
  if (
    graceSeconds === undefined ||
    containers.some(({ preStop }) => preStop && preStop.type !== 'sleep')
  )
    return undefined;
  // A sleep that is dropped has its seconds and its grace period already, which the user chose.
  if (
    containers.some(
      ({ field }) =>
        droppedBy('PodLifecycleSleepAction', object, field.get('lifecycle', 'preStop')).length > 0,
    )
  )
    return undefined;
  const isNative = isGateOn('PodLifecycleSleepAction', kubeVersion);
  const hasShell = (container: Container) =>
    (images.of(container)?.image.system.shell?.value ?? 'none') !== 'none';
  const isUnsafe = !isNative && !containers.every(hasShell);
  return {
    summary: `add a preStop sleep of ${DELAY_SECONDS} s, and as much more grace`,
    changes: [
      ...containers.map(({ field }) => {
        const hook = field.get('lifecycle', 'preStop');
        return isNative
          ? set(hook.get('sleep', 'seconds'), DELAY_SECONDS)
          : set(hook.get('exec', 'command'), ['sleep', String(DELAY_SECONDS)]);
      }),
      set(spec.get('terminationGracePeriodSeconds'), graceSeconds + DELAY_SECONDS, 'containers'),
    ],
    isUnsafe,
    effect: isUnsafe
      ? 'Before Kubernetes 1.30 the hook runs `sleep`, and fails with no delay if the image has none.'
      : undefined,
    avoids: [prestopBinaryMissing, prestopExceedsGrace],
  };
}
