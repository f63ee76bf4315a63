import { monitorEventLoopDelay } from 'node:perf_hooks';
import { count } from '../base/words.ts';
import { nextSizes } from '../kube/workloads/rolling-update.ts';
import { rolloutLimits } from '../kube/workloads/strategy.ts';
import { diagnoseDeploy } from './diagnose-deploy.ts';
import type { Log } from './log.ts';
import type { Load } from './options.ts';
import { noGoodReply, requestsLost, type Verdict } from './outcome.ts';
import { enoughFor } from './recommended-timings.ts';
import type { Pod } from './rig/pod.ts';
import { proxyTo } from './rig/proxy.ts';
import type { Rig } from './rig/rig.ts';
import { RolloutTraffic } from './rollout-traffic.ts';
import { until } from './waiting.ts';

const NOTABLE_STALL_SECONDS = 0.5;

/** Replaces every pod by the workload's own strategy, under traffic. */
export async function drillDeploy(stage: Rig, load: Load): Promise<Verdict> {
  const { blueprint, log, signal, lagSeconds } = stage.settings;
  const old = await stage.set(
    Array.from({ length: blueprint.replicas }, (_, at) => `old-${at + 1}`),
  );
  const traffic = new RolloutTraffic(load, proxyTo(stage, false), log, signal);
  const first = await traffic.tryOnce();
  log.begin('rolling');
  if (first.type !== 'ok') return noGoodReply(first, load.request, log);
  const stalls = monitorEventLoopDelay();
  stalls.enable();
  try {
    await traffic.around(async () => {
      await roll(stage, old);
      await until(() => old.every((pod) => !stage.endpoints.has(pod)), lagSeconds + 1, signal);
    });
  } finally {
    stalls.disable();
  }
  const stallSeconds = stalls.max / 1e9;
  if (stallSeconds > NOTABLE_STALL_SECONDS)
    log.notes.add(
      `This machine was so busy that the drill stood still for ${stallSeconds.toFixed(1)} s, which stretches its timings.`,
    );

  const enough = enoughFor(old, lagSeconds);
  const killed = old.filter(({ containers }) =>
    containers.some(({ stop }) => stop?.killedAt !== undefined),
  );
  const wasInUseWhenKilled =
    log.silentCloses > 0 || log.losses.some(({ cause }) => cause === 'killed-at-deadline');
  const diagnoses = diagnoseDeploy(log, {
    wasKilled: killed.length > 0,
    ignoredSignal:
      wasInUseWhenKilled && killed.some(({ containers: [main] }) => main?.stop?.wasListening),
    preStopSeconds: enough.preStopSeconds,
    hasReadiness: blueprint.container.readiness !== undefined,
  });
  return { ...verdictOfRollout(blueprint.title, log), diagnoses, enough };
}

export function verdictOfRollout(title: string, log: Log): Pick<Verdict, 'outcome' | 'summary'> {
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

/** The Deployment controller's own arithmetic, on real pods. */
async function roll(stage: Rig, old: readonly Pod[]): Promise<void> {
  const { blueprint, signal } = stage.settings;
  const { replicas, strategy, replacesInPlace } = blueprint;
  const current: Pod[] = [];
  const sizeOf = (pods: readonly Pod[]) => ({
    replicas: pods.length,
    available: pods.filter(({ isAvailable }) => isAvailable).length,
  });
  const isDone = () => old.every(({ isGone }) => isGone) && sizeOf(current).available === replicas;

  /** @returns Whether it did anything. */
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
    while (current.length < wanted) current.push(await stage.addPod(`new-${current.length + 1}`));
    return isMoving;
  }

  const patience = stage.patienceSeconds + blueprint.graceSeconds + blueprint.minReadySeconds + 5;
  while (!isDone()) {
    if (await until(async () => isDone() || step(), patience, signal)) continue;
    const stuck = current.find(({ isAvailable }) => !isAvailable) ?? old[0];
    if (stuck) throw await stage.neverStarted(stuck);
  }
}
