import { monitorEventLoopDelay } from 'node:perf_hooks';
import { count } from '../base/words.ts';
import { nextSizes } from '../kube/workloads/rolling-update.ts';
import { rolloutLimits } from '../kube/workloads/strategy.ts';
import { diagnoseDeploy } from './diagnose-deploy.ts';
import type { Log } from './log.ts';
import type { Load } from './options.ts';
import { type Conclusion, requestsLost } from './outcome.ts';
import { recommendedTimings } from './recommended-timings.ts';
import type { Pod } from './rig/pod.ts';
import { proxyTo } from './rig/proxy.ts';
import type { Rig } from './rig/rig.ts';
import { rollUnderTraffic } from './rollout-traffic.ts';
import { until } from './waiting.ts';

const NOTABLE_STALL_SECONDS = 0.5;

/** Replaces every pod by the workload's own strategy, under traffic. */
export async function drillDeploy(rig: Rig, load: Load): Promise<Conclusion> {
  const { workload, log, signal, lagSeconds } = rig.settings;
  const old = await rig.startReadyPods(
    Array.from({ length: workload.replicas }, (_, at) => `old-${at + 1}`),
  );
  const stalls = monitorEventLoopDelay();
  const failure = await rollUnderTraffic(load, proxyTo(rig, false), {
    log,
    signal,
    prepare: () => void stalls.enable(),
    roll: async () => {
      await replacePods(rig, old);
      await until(() => old.every((pod) => !rig.endpoints.has(pod)), lagSeconds + 1, signal);
    },
  }).finally(() => stalls.disable());
  if (failure) return failure;
  const stallSeconds = stalls.max / 1e9;
  if (stallSeconds > NOTABLE_STALL_SECONDS)
    log.notes.add(
      `This machine was so busy that the drill stood still for ${stallSeconds.toFixed(1)} s, which stretches its timings.`,
    );

  const timings = recommendedTimings(old, lagSeconds);
  const killed = old.filter(({ containers }) =>
    containers.some(({ stop }) => stop?.killedAt !== undefined),
  );
  const wasInUseWhenKilled =
    log.silentCloses > 0 || log.losses.some(({ cause }) => cause === 'killed-at-deadline');
  const diagnoses = diagnoseDeploy(log, {
    wasKilled: killed.length > 0,
    ignoredSignal:
      wasInUseWhenKilled && killed.some(({ containers: [main] }) => main?.stop?.wasListening),
    preStopSeconds: timings.preStopSeconds,
    hasReadiness: workload.container.readiness !== undefined,
  });
  return { ...conclusionOfRollout(workload.title, log), diagnoses, enough: timings };
}

export function conclusionOfRollout(
  title: string,
  log: Log,
): Pick<Conclusion, 'outcome' | 'summary'> {
  const { requests, silentCloses, restarts } = log;
  const isClean = requests.lost + silentCloses + restarts === 0 && requests.ok > 0;
  const closes = `${count(silentCloses, 'connection')} without notice`;
  const caveat =
    silentCloses === 0
      ? ''
      : requests.lost > 0
        ? `, and closed ${closes}`
        : `, but only by luck: it closed ${closes}`;
  const shed =
    requests.shed > 0 ? ` It turned away ${requests.shed} on purpose, with Retry-After.` : '';
  return {
    outcome: isClean ? 'survives' : 'fails',
    summary: `${title} lost ${requestsLost(log)} in a rollout${caveat}.${shed}`,
  };
}

/** Scales the old and new pods as the Deployment controller would. */
async function replacePods(rig: Rig, old: readonly Pod[]): Promise<void> {
  const { workload, signal } = rig.settings;
  const { replicas, strategy, replacesInPlace } = workload;
  const current: Pod[] = [];
  const sizeOf = (pods: readonly Pod[]) => ({
    replicas: pods.length,
    available: pods.filter(({ isAvailable }) => isAvailable).length,
  });
  const isDone = () => old.every(({ isGone }) => isGone) && sizeOf(current).available === replicas;

  /** Deletes and adds the pods that are due, and returns whether there were any. */
  async function step(): Promise<boolean> {
    const remaining = old.filter(({ deletedAt }) => deletedAt === undefined);
    const gone = old.filter(({ isGone }) => isGone).length;
    const rolled =
      strategy.type === 'RollingUpdate' &&
      nextSizes(replicas, rolloutLimits(strategy, replicas), sizeOf(current), [sizeOf(remaining)]);
    const wanted = Math.min(
      rolled ? rolled.current : gone === old.length ? replicas : 0,
      replacesInPlace ? gone : replicas,
    );
    const leaving = remaining
      .toSorted((a, b) => Number(a.isReady) - Number(b.isReady))
      .slice(0, remaining.length - (rolled ? (rolled.old[0] ?? 0) : 0));
    const isMoving = leaving.length > 0 || wanted > current.length;
    for (const pod of leaving) void pod.delete();
    while (current.length < wanted) current.push(await rig.addPod(`new-${current.length + 1}`));
    return isMoving;
  }

  const timeoutSeconds =
    rig.startTimeoutSeconds + workload.graceSeconds + workload.minReadySeconds + 5;
  while (!isDone()) {
    if (await until(async () => isDone() || step(), timeoutSeconds, signal)) continue;
    const stuck = current.find(({ isAvailable }) => !isAvailable) ?? old[0];
    if (stuck) throw await rig.neverStarted(stuck);
  }
}
