import { count } from '../base/words.ts';
import { secondsToTrip } from '../kube/pods/probe.ts';
import { diagnosePeak, summaryOfPeak } from './diagnose-peak.ts';
import { PEAK_LOAD } from './limits.ts';
import type { Log } from './log.ts';
import type { Load } from './options.ts';
import { noGoodReply, type Verdict } from './outcome.ts';
import type { LoadStep } from './result.ts';
import type { Pod } from './rig/pod.ts';
import { proxyTo } from './rig/proxy.ts';
import type { Rig } from './rig/rig.ts';
import { latencyOf } from './series.ts';
import { Traffic } from './traffic/traffic.ts';
import { pause, unlessAborted, until } from './waiting.ts';

const STEP_SECONDS = 2;
/** How long the avalanche is watched once the first container has had its signal. */
const AVALANCHE_SECONDS = 6;
/** The drill's own probes come no closer than this, so that they are not a load themselves. */
const ASKING_SECONDS = 0.5;
/** One pass proves little: if this machine stalls, the queue drains and a probe slips through. */
const PASSES_IN_A_ROW = 4;
/** Such a pass also restarts the kubelet's count, so even quick probes get this long. */
const LEAST_PATIENCE_SECONDS = 25;
/** Enough for the kubelet's first two waits between restarts. */
const RECOVERY_SECONDS = 45;

/** Doubles the number of clients until the service is far past its capacity, and then takes them away. */
export async function drillPeak(
  stage: Rig,
  { request, concurrency = PEAK_LOAD.concurrency, rate }: Load,
): Promise<Verdict> {
  const { blueprint, log, signal } = stage.settings;
  const pods = await stage.set(
    Array.from({ length: blueprint.replicas }, (_, at) => `${blueprint.name}-${at + 1}`),
  );
  // A container that is restarted has a new output, which does not say why.
  const lives = pods
    .flatMap(({ containers }) => containers)
    .map((supervised) => ({ supervised, first: supervised.running }));
  const traffic = new Traffic(
    request,
    proxyTo(stage, true),
    { rate: rate ?? PEAK_LOAD.rate, isUneven: false },
    log,
  );
  const tryOnce = () => unlessAborted(traffic.tryOnce(), signal);
  const first = await tryOnce();
  log.begin('raising the load');
  if (first.type !== 'ok') return noGoodReply(first, request, log);

  const timings = pods.flatMap(probesOf).flatMap(({ probe }) => probe.timing ?? []);
  // Past this wait any probe that queues has shown it, and more load would only make clients time out.
  const longestWaitMs =
    Math.min(
      request.timeoutSeconds / 4,
      2 * Math.max(1, ...timings.map(({ timeoutSeconds }) => timeoutSeconds)),
    ) * 1000;
  const tripSeconds = Math.max(0, ...timings.map((timing) => secondsToTrip(timing).latest));
  const steps: LoadStep[] = [];
  let avalancheAtClients: number | undefined;
  try {
    for (const clients of doublings(2 * blueprint.replicas, concurrency)) {
      traffic.setClients(clients);
      log.note('load', count(clients, 'client'));
      log.activity = count(clients, 'client');
      const step = await measure(clients, log, () =>
        holdStep(
          stage,
          pods,
          Math.max(STEP_SECONDS, (2 * (steps.at(-1)?.medianMs ?? first.milliseconds)) / 1000),
          tripSeconds,
        ),
      );
      steps.push(step);
      if (isKilledByProbe(pods)) avalancheAtClients = clients;
      if (
        avalancheAtClients !== undefined ||
        step.restarts > 0 ||
        step.medianMs - first.milliseconds > longestWaitMs
      )
        break;
    }
    log.activity = 'letting the load go';
    log.note('load', 'the load goes');
    await unlessAborted(traffic.stop(), signal);
  } finally {
    traffic.abandon();
  }

  const calmAt = log.now;
  const isWell = async () =>
    pods.every(
      (pod) => stage.endpoints.has(pod) && pod.isReady && !pod.containers.some(({ stop }) => stop),
    ) && (await tryOnce()).type === 'ok';
  const recovers = await until(isWell, RECOVERY_SECONDS + blueprint.graceSeconds, signal);
  // A probe can trip while the last queue drains.
  if (isKilledByProbe(pods)) avalancheAtClients ??= steps.at(-1)?.clients;
  const peak = {
    steps: withAftermath(steps, log),
    capacity: Math.max(...steps.map((step) => step.rate)),
    avalancheAtClients,
    recoverySeconds: recovers ? Math.round((log.now - calmAt) * 10) / 10 : undefined,
  };
  if (!pods.some(({ containers }) => containers.some(({ container }) => container.liveness)))
    log.notes.add('It has no liveness probe, so nothing could restart it for being busy.');
  const crashed = lives.filter(({ supervised }) => supervised.lastFault === 'exit');
  const diagnoses = diagnosePeak(peak, log, crashed[0]?.first?.output.trim() ?? '');
  return {
    outcome: diagnoses.length === 0 && log.requests.ok > 0 ? 'survives' : 'fails',
    summary: summaryOfPeak(blueprint.title, peak, log),
    diagnoses,
    peak,
  };
}

function doublings(from: number, to: number): number[] {
  return from >= to ? [to] : [from, ...doublings(from * 2, to)];
}

function probesOf({ containers }: Pod) {
  return containers.flatMap((supervised) =>
    [supervised.container.liveness, supervised.container.readiness].flatMap((probe) =>
      probe ? { supervised, probe } : [],
    ),
  );
}

function isKilledByProbe(pods: readonly Pod[]): boolean {
  return pods.some(({ containers }) =>
    containers.some(({ lastFault }) => lastFault === 'liveness'),
  );
}

/** A step is short, unless a probe would fail at its end. Then it lasts until the kubelet has had its say. */
async function holdStep(
  { settings: { signal } }: Rig,
  pods: readonly Pod[],
  seconds: number,
  tripSeconds: number,
): Promise<void> {
  await pause(seconds, signal);
  let passes = 0;
  const isSettled = async () => {
    if (isKilledByProbe(pods)) return true;
    // A pod that has been taken out passes only because its load has gone to the others.
    const wereReady = pods.every(({ isReady }) => isReady);
    const [results] = await Promise.all([
      Promise.all(pods.flatMap(probesOf).map(({ supervised, probe }) => supervised.ask(probe))),
      pause(ASKING_SECONDS, signal),
    ]);
    passes = wereReady && results.every(Boolean) ? passes + 1 : 0;
    return passes >= PASSES_IN_A_ROW;
  };
  await until(isSettled, Math.max(2 * tripSeconds, LEAST_PATIENCE_SECONDS), signal);
  // What follows the first restart is the avalanche itself.
  const hook = Math.max(
    0,
    ...pods.flatMap(({ containers }) =>
      containers.map(({ container }) => container.preStop?.sleepSeconds ?? 0),
    ),
  );
  if (isKilledByProbe(pods)) await pause(hook + AVALANCHE_SECONDS, signal);
  signal.throwIfAborted();
}

async function measure(clients: number, log: Log, hold: () => Promise<void>): Promise<LoadStep> {
  const [from, startedAt, restarts] = [log.replies.length, log.now, log.restarts];
  await hold();
  const replies = log.replies.slice(from);
  const seconds = log.now - startedAt;
  // With no reply at all, each has waited at least the whole step.
  const { medianMs = seconds * 1000, p99Ms = medianMs } = latencyOf(replies) ?? {};
  const counted = (type: string) => replies.filter((reply) => reply.type === type).length;
  return {
    clients,
    sent: replies.length,
    ok: counted('ok'),
    shed: counted('shed'),
    lost: counted('lost'),
    rate: Math.round((counted('ok') / seconds) * 10) / 10,
    medianMs: Math.round(medianMs),
    p99Ms: Math.round(p99Ms),
    restarts: log.restarts - restarts,
  };
}

/** What went wrong after the last step was measured is still that step's doing. */
function withAftermath(steps: readonly LoadStep[], log: Log): LoadStep[] {
  const [earlier, last] = [steps.slice(0, -1), steps.at(-1)];
  const totals = { ...log.requests, restarts: log.restarts };
  const rest = (key: keyof typeof totals) =>
    earlier.reduce((left, step) => left - step[key], totals[key]);
  if (!last) return [];
  return [
    ...earlier,
    {
      ...last,
      sent: rest('sent'),
      ok: rest('ok'),
      shed: rest('shed'),
      lost: rest('lost'),
      restarts: rest('restarts'),
    },
  ];
}
