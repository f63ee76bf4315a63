import { nextSizes } from '../kube/rolling-update.ts';
import { rolloutLimits } from '../kube/rollout.ts';
import { count } from '../source/words.ts';
import { diagnoseDeploy } from './diagnose-deploy.ts';
import type { Log } from './log.ts';
import { noGoodReply, requestsLost, type Verdict } from './outcome.ts';
import type { DrillResult } from './result.ts';
import type { Pod } from './stage/pod.ts';
import { proxyTo } from './stage/proxy.ts';
import type { Stage } from './stage/stage.ts';
import type { RequestPlan } from './traffic/client.ts';
import { LONGEST_PAUSE_SECONDS, Traffic } from './traffic/traffic.ts';
import { pause, until } from './waiting.ts';

export interface Load {
  readonly request: RequestPlan;
  readonly concurrency: number | undefined;
  readonly rate: number | undefined;
}

export const DEPLOY_LOAD = { concurrency: 16, rate: 120 };

/** Replaces every pod by the workload's own strategy, under traffic. */
export async function drillDeploy(
  stage: Stage,
  { request, concurrency, rate }: Load,
): Promise<Verdict> {
  const { blueprint, log, signal, lagSeconds } = stage.settings;
  const old = await stage.set(
    Array.from({ length: blueprint.replicas }, (_, at) => `old-${at + 1}`),
  );
  const traffic = new Traffic(
    request,
    proxyTo(stage, false),
    { rate: rate ?? DEPLOY_LOAD.rate, isUneven: true },
    log,
  );
  const first = await traffic.tryOnce();
  log.begin('rolling');
  if (first.type !== 'ok') return noGoodReply(first, request, log);
  try {
    traffic.setClients(concurrency ?? DEPLOY_LOAD.concurrency);
    await pause(LONGEST_PAUSE_SECONDS, signal);
    await roll(stage, old);
    await until(() => old.every((pod) => !stage.endpoints.has(pod)), lagSeconds + 1, signal);
    await pause(LONGEST_PAUSE_SECONDS, signal);
    signal.throwIfAborted();
    await traffic.stop();
  } finally {
    traffic.abandon();
  }

  const enough = enoughFor(old, lagSeconds);
  const killed = old.filter(({ containers }) =>
    containers.some(({ stop }) => stop?.killedAt !== undefined),
  );
  const diagnoses = diagnoseDeploy(log, {
    wasKilled: killed.length > 0,
    ignoredSignal:
      killed.some(({ containers: [first] }) => first?.stop?.wasListening) && log.silentCloses > 0,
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
  return {
    outcome: isClean ? 'survives' : 'fails',
    summary: `${title} lost ${requestsLost(log)} in a rollout${caveat}.`,
  };
}

/** The Deployment controller's own arithmetic, on real pods. */
async function roll(stage: Stage, old: readonly Pod[]): Promise<void> {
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

/** A server that accepted until its endpoint had gone needs no more delay than it had; one that did not, needs the rest of the lag. */
function enoughFor(old: readonly Pod[], lagSeconds: number): NonNullable<DrillResult['enough']> {
  const stops = old.flatMap(({ containers, refusedAt }) =>
    containers.flatMap(({ stop }) => (stop ? { ...stop, refusedAt } : [])),
  );
  const most = (secondsOf: (stop: (typeof stops)[number]) => number) =>
    Math.max(0, ...stops.map(secondsOf));
  const preStop = most(({ beganAt, signalledAt = beganAt, refusedAt }) => {
    if (refusedAt !== undefined) return Math.ceil(lagSeconds - (refusedAt - signalledAt)) + 1;
    return Math.min(Math.round(signalledAt - beganAt), Math.ceil(lagSeconds) + 1);
  });
  const stopping = most(
    ({ beganAt, signalledAt = beganAt, exitedAt = signalledAt }) => exitedAt - signalledAt,
  );
  const neverExits = stops.some(({ killedAt }) => killedAt !== undefined);
  return {
    preStopSeconds: preStop,
    ...(!neverExits && { graceSeconds: preStop + Math.ceil(stopping) + 2 }),
  };
}
