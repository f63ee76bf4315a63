import { type Change, set } from '../../base/change.ts';
import { unique } from '../../base/collections.ts';
import { isKnownToHaveShell } from '../../container/image.ts';
import { isUtility } from '../../container/shell/children.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { KUBE_PROXY, slowestOf } from '../../kube/fronts/front.ts';
import { isMetricsPort } from '../../kube/objects/service.ts';
import type { Container } from '../../kube/pods/container.ts';
import { droppedBy } from '../../kube/versions/dropped-fields.ts';
import { isGateOn } from '../../kube/versions/feature-gates.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import type { Fix, RuleContext } from '../rule.ts';
import { secondsStillListening } from './delay-settings.ts';
import { onlySleeps, secondsUntilHookDrains } from './draining-hook.ts';
import { cautionOnLongerStop } from './longer-stop.ts';
import { prestopBinaryMissing } from './prestop-binary-missing.ts';
import { prestopExceedsGrace } from './prestop-exceeds-grace.ts';

const LEADING_SLEEP = /(?<=^\s*(\/\S*\/)?sleep )[\d.]+[mh]?/;

/** Returns the delay to advise, which is that of the slowest thing in front of the workload. */
export function delaySecondsFor(workload: Workload, inventory: Inventory): number {
  return (slowestOf(inventory.frontsOf(workload)) ?? KUBE_PROXY).delaySeconds;
}

/**
 * Whether a container may take part in the requests that another one of its pod receives. It needs no
 * port for that, so only an exporter and a utility are ruled out.
 */
export function mayServeBehind(
  container: Container,
  workload: Workload,
  { inventory, images }: RuleContext,
): boolean {
  const { role, ports } = container;
  const programs = images.of(container)?.programs ?? [];
  const isIdle =
    programs.length > 0 && programs.every(({ chain }) => chain && isUtility(chain.end));
  const isExporter = ports.length > 0 && ports.every(isMetricsPort);
  // A native sidecar is signalled only after the main containers have gone.
  return (
    role === 'main' && !isIdle && !isExporter && inventory.trafficServicesOf(workload).length > 0
  );
}

/** Delaying nginx alone would only have it answer 502 for a php-fpm that has gone. */
function undelayedBackendsOf(workload: Workload, context: RuleContext): Container[] {
  const seconds = delaySecondsFor(workload, context.inventory);
  return workload.pod.containers.filter(
    (each) =>
      mayServeBehind(each, workload, context) &&
      each.preStop?.sleepSeconds !== 0 &&
      (secondsStillListening(each, context.images) ?? Infinity) < seconds,
  );
}

/**
 * Adds or lengthens a preStop sleep, in these containers and those behind them, with as much more grace.
 * Returns undefined if another hook is in the way.
 */
export function drainDelayFix(
  workload: Workload,
  undelayed: readonly Container[],
  context: RuleContext,
): Fix | undefined {
  const { kubeVersion, images, inventory } = context;
  const containers = unique([...undelayed, ...undelayedBackendsOf(workload, context)]);
  const { object, pod } = workload;
  const { graceSeconds, spec } = pod;
  if (graceSeconds === undefined) return undefined;
  // A sleep that is dropped has its seconds and its grace period already, which the user chose.
  if (
    containers.some(
      ({ field }) =>
        droppedBy('PodLifecycleSleepAction', object, field.get('lifecycle', 'preStop')).length > 0,
    )
  )
    return undefined;
  const isNative = isGateOn('PodLifecycleSleepAction', kubeVersion);
  const hasShell = (container: Container) => isKnownToHaveShell(images.of(container)?.image);
  const mayLackSleep = !isNative && !containers.every((each) => each.preStop ?? hasShell(each));
  const effects = [
    mayLackSleep &&
      'Before Kubernetes 1.30 the hook runs `sleep`, and fails with no delay if the image has none.',
    cautionOnLongerStop(workload, inventory)?.effect,
  ].filter(Boolean);
  const seconds = delaySecondsFor(workload, inventory);
  const sleeps = containers.flatMap((each) => sleepIn(each, seconds, context) ?? []);
  if (sleeps.length < containers.length) return undefined;
  const slept = Math.min(...sleeps.map(({ secondsBefore }) => secondsBefore));
  return {
    summary:
      slept > 0
        ? `lengthen the preStop sleep to ${seconds} s, with as much more grace`
        : `add a preStop sleep of ${seconds} s, and as much more grace`,
    changes: [
      ...sleeps.map(({ change }) => change),
      set(
        spec.get('terminationGracePeriodSeconds'),
        graceSeconds + Math.ceil(seconds - slept),
        'containers',
      ),
    ],
    isUnsafe: effects.length > 0,
    effect: effects.join(' ') || undefined,
    avoids: [prestopBinaryMissing, prestopExceedsGrace],
  };
}

/** Returns the change with which a container's hook begins by sleeping, and how long it sleeps so far. */
function sleepIn(
  container: Container,
  seconds: number,
  { images, kubeVersion }: RuleContext,
): { change: Change; secondsBefore: number } | undefined {
  const { field, preStop } = container;
  const hook = field.get('lifecycle', 'preStop');
  const last = hook.get('exec', 'command').items().at(-1);
  const text = last?.text() ?? '';
  if (preStop && !onlySleeps(preStop)) {
    const secondsBefore = secondsUntilHookDrains(images.of(container));
    if (!last || secondsBefore === undefined || preStop.command.at(-2) !== '-c') return undefined;
    const script = LEADING_SLEEP.test(text)
      ? text.replace(LEADING_SLEEP, String(seconds))
      : `sleep ${seconds}; ${text.trimStart()}`;
    return { change: set(last, script), secondsBefore };
  }
  const secondsBefore = preStop?.sleepSeconds ?? 0;
  if (last) return { change: set(last, text.replace(/\d+$/, String(seconds))), secondsBefore };
  const change =
    preStop || isGateOn('PodLifecycleSleepAction', kubeVersion)
      ? set(hook.get('sleep', 'seconds'), seconds)
      : set(hook.get('exec', 'command'), ['sleep', String(seconds)]);
  return { change, secondsBefore };
}
