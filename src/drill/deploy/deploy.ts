import { monitorEventLoopDelay } from 'node:perf_hooks';
import { count } from '../../base/words.ts';
import { type Conclusion, requestsLost } from '../conclusion.ts';
import type { Log } from '../log.ts';
import { remediesFor } from '../processes/running-server.ts';
import { type SignalTrace, traceSignal } from '../processes/signal-trace.ts';
import type { Pod } from '../rig/pod.ts';
import { proxyTo } from '../rig/proxy.ts';
import type { Rig } from '../rig/rig.ts';
import type { Load } from '../traffic/load.ts';
import { pause, until } from '../waiting.ts';
import { diagnoseDeploy } from './diagnose-deploy.ts';
import { type Kill, killAmong } from './kill.ts';
import { recommendedTimings } from './recommended-timings.ts';
import { replacePods } from './replace-pods.ts';
import { rollUnderTraffic } from './rollout-traffic.ts';

const NOTABLE_STALL_SECONDS = 0.5;
const LISTENING_POLL_SECONDS = 0.2;
const REMEDY_FOR = {
  http: 'stopping',
  h2: 'stopping',
  grpc: 'grpc',
  websocket: 'websocket',
} as const;

/** Replaces every pod by the workload's own strategy, under traffic. */
export async function drillDeploy(rig: Rig, load: Load): Promise<Conclusion> {
  const { workload, log, signal, front, hasOtherReplicas } = rig.settings;
  const old = await rig.startReadyPods(
    Array.from({ length: workload.replicas }, (_, at) => `old-${at + 1}`),
  );
  const [first] = old;
  const remedies = first && (await remediesFor(first));
  const stalls = monitorEventLoopDelay();
  const rolled = await rollUnderTraffic(load, proxyTo(rig, { isOverloaded: false }), {
    log,
    signal,
    prepare: () => void stalls.enable(),
    roll: async () => {
      for (const pod of old) void watchListening(pod, rig);
      if (hasOtherReplicas) for (const pod of old) void pod.delete();
      else await replacePods(rig, old);
      const hasLeft = (pod: Pod) => pod.isGone && !rig.endpoints.has(pod);
      await until(() => old.every(hasLeft), workload.graceSeconds + front.lagSeconds + 5, signal);
    },
  }).finally(() => stalls.disable());
  if ('failure' in rolled) return rolled.failure;
  log.end();
  const stallSeconds = stalls.max / 1e9;
  if (stallSeconds > NOTABLE_STALL_SECONDS)
    log.notes.add(
      `This machine was so busy that the drill stood still for ${stallSeconds.toFixed(1)} s, which stretches its timings.`,
    );

  const conclusion = conclusionOfRollout(
    workload.title,
    log,
    hasOtherReplicas ? 'a stop' : 'a rollout',
  );
  const kill = killAmong(old, front.lagSeconds);
  const trace = conclusion.outcome === 'fails' ? await traceInSparePod(rig, old) : undefined;
  const timings = recommendedTimings(old, {
    lagSeconds: front.lagSeconds,
    longestRequestSeconds: rolled.longestSeconds,
    leavesPodAlone: !front.keepsConnections,
    wasKilledAtWork: wasKilledAtWork(kill, log),
  });
  const diagnoses = diagnoseDeploy(log, {
    protocol: rolled.protocol,
    kill,
    trace,
    timings,
    hasReadiness: workload.container.readiness !== undefined,
    keepsConnections: front.keepsConnections,
    remedy: remedies?.[REMEDY_FOR[rolled.protocol]],
  });
  return { ...conclusion, diagnoses, enough: timings, protocol: rolled.protocol };
}

/** With slow requests, few connections are made, and none may happen to show when a server stops listening. */
async function watchListening(pod: Pod, { settings: { log, signal, front } }: Rig): Promise<void> {
  const isEndpoint = () => log.now < (pod.deletedAt ?? Infinity) + front.lagSeconds;
  while (isEndpoint() && !log.hasEnded && !signal.aborted && pod.refusedAt === undefined) {
    const isSignalled = pod.containers[0]?.stop?.signalledAt !== undefined;
    if (isSignalled && !(await pod.isListening())) pod.refusedAt ??= log.now;
    await pause(LISTENING_POLL_SECONDS, signal);
  }
}

async function traceInSparePod(rig: Rig, old: readonly Pod[]): Promise<SignalTrace | undefined> {
  // A preStop hook can stop the server by itself, and then the signal plays no part.
  if (old.every(({ containers }) => containers[0]?.stop?.signalledAt === undefined))
    return undefined;
  const running = rig.pods.find(({ isAvailable }) => isAvailable);
  const spare = running ?? (await rig.startReadyPods(['spare']))[0];
  return spare && traceSignal(spare, rig.settings.signal);
}

export function conclusionOfRollout(
  title: string,
  log: Log,
  occasion = 'a rollout',
): Pick<Conclusion, 'outcome' | 'summary'> {
  const { requests, silentCloses, restarts, killedPods } = log;
  const isClean = requests.lost + silentCloses + restarts + killedPods === 0 && requests.ok > 0;
  const sentences = [
    `${title} lost ${requestsLost(log)} in ${occasion}${aboutSilentCloses(log)}.`,
    killedPods > 0 && `${count(killedPods, 'pod')} had to be killed.`,
    requests.shed > 0 && `It turned away ${requests.shed} on purpose, with Retry-After.`,
  ];
  return { outcome: isClean ? 'survives' : 'fails', summary: sentences.filter(Boolean).join(' ') };
}

function aboutSilentCloses({ silentCloses, requests }: Log): string {
  if (silentCloses === 0) return '';
  const closes = `${count(silentCloses, 'connection')} without notice`;
  return requests.lost > 0 ? `, and closed ${closes}` : `, but only by luck: it closed ${closes}`;
}

/** Whether SIGKILL met a server that took no new work and was finishing requests, so that more grace would help. */
function wasKilledAtWork(kill: Kill | undefined, { replies }: Log): boolean {
  const lost = replies.filter((reply) => reply.type === 'lost');
  return (
    kill?.wasListening === false &&
    !kill.wasTakingRequests &&
    lost.some(({ cause }) => cause === 'killed-at-deadline') &&
    !lost.some(({ isStream }) => isStream)
  );
}
