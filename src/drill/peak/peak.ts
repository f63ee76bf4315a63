import { sum } from '../../base/collections.ts';
import { count } from '../../base/words.ts';
import { secondsToFail } from '../../kube/pods/probe.ts';
import { type Conclusion, conclusionOfFailedTrial } from '../conclusion.ts';
import { PEAK_LOAD } from '../limits.ts';
import type { Log } from '../log.ts';
import { remediesFor } from '../processes/running-server.ts';
import type { LoadStep } from '../result.ts';
import type { Pod } from '../rig/pod.ts';
import { proxyTo } from '../rig/proxy.ts';
import type { Rig } from '../rig/rig.ts';
import type { SupervisedContainer } from '../rig/supervised-container.ts';
import { roundToTenth } from '../rounding.ts';
import type { Load } from '../traffic/load.ts';
import { countsOf, latencyOf } from '../traffic/series.ts';
import { Traffic } from '../traffic/traffic.ts';
import { tryProtocols } from '../traffic/trial.ts';
import { pause, unlessAborted, until } from '../waiting.ts';
import { diagnosePeak, summaryOfPeak } from './diagnose-peak.ts';

const STEP_SECONDS = 2;
/** How long the cascade of restarts is watched once the first container has been signalled. */
const AVALANCHE_SECONDS = 6;
/** The least time between the drill's own probes, so that they add no load themselves. */
const PROBE_INTERVAL_SECONDS = 0.5;
/** One pass proves little: if this machine stalls, the queue drains and a probe slips through. */
const PASSES_IN_A_ROW = 4;
/** A stray pass also resets the kubelet's failure count, so even quick probes get this long. */
const LEAST_WAIT_SECONDS = 25;
/** This covers the kubelet's first two back-offs between restarts. */
const RECOVERY_SECONDS = 45;

/** Doubles the clients until the service is far past its capacity, then removes the load. */
export async function drillPeak(
  rig: Rig,
  { protocols, request, concurrency = PEAK_LOAD.concurrency, rate }: Load,
): Promise<Conclusion> {
  const { workload, log, signal } = rig.settings;
  const pods = await rig.startReadyPods(
    Array.from({ length: workload.replicas }, (_, at) => `${workload.name}-${at + 1}`),
  );
  // A restarted container has fresh output, so only its first instance shows why it crashed.
  const containers = pods.flatMap((pod) => pod.containers);
  const firstInstances = containers.map(({ running }) => running);
  const pace = { rate: rate ?? PEAK_LOAD.rate, isUneven: false };
  const remedies = pods[0] && (await remediesFor(pods[0]));
  const proxy = proxyTo(rig, { isOverloaded: true });
  const trial = await tryProtocols(protocols, request, proxy, signal);
  log.begin('raising the load');
  const failure = conclusionOfFailedTrial(trial, request, log);
  if (failure) return failure;
  const { protocol, attempt: first } = trial;
  const traffic = new Traffic(protocol, request, proxy, pace, log);
  const tryOnce = async () =>
    proxy.classify((await tryProtocols([protocol], request, proxy, signal)).attempt);

  const timings = containers.flatMap(recurringProbesOf).flatMap(({ probe }) => probe.timing ?? []);
  // At this latency a queued probe has already failed, and more load only times clients out.
  const longestWaitMs =
    Math.min(
      request.timeoutSeconds / 4,
      2 * Math.max(1, ...timings.map(({ timeoutSeconds }) => timeoutSeconds)),
    ) * 1000;
  const tripSeconds = Math.max(0, ...timings.map((timing) => secondsToFail(timing).latest));
  const steps: LoadStep[] = [];
  let avalancheAtClients: number | undefined;
  try {
    for (const clients of doublings(2 * workload.replicas, concurrency)) {
      traffic.growTo(clients);
      log.note('load', count(clients, 'client'));
      log.activity = count(clients, 'client');
      const lastMedianMs = steps.at(-1)?.medianMs ?? first.milliseconds;
      const seconds = Math.max(STEP_SECONDS, (2 * lastMedianMs) / 1000);
      const step = await measure(clients, log, () => holdStep(pods, seconds, tripSeconds, signal));
      steps.push(step);
      if (isKilledByProbe(containers)) avalancheAtClients = clients;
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

  const unloadedAt = log.now;
  const hasRecovered = async () =>
    pods.every(
      (pod) => rig.endpoints.has(pod) && pod.isReady && !pod.containers.some(({ stop }) => stop),
    ) && (await tryOnce()).type === 'ok';
  const recovers = await until(hasRecovered, RECOVERY_SECONDS + workload.graceSeconds, signal);
  // A probe can trip while the last queue drains.
  if (isKilledByProbe(containers)) avalancheAtClients ??= steps.at(-1)?.clients;
  const peak = {
    steps: withLateResults(steps, log),
    capacity: Math.max(...steps.map((step) => step.rate)),
    avalancheAtClients,
    recoverySeconds: recovers ? roundToTenth(log.now - unloadedAt) : undefined,
  };
  if (!containers.some(({ container }) => container.liveness))
    log.notes.add('It has no liveness probe, so nothing could restart it for being busy.');
  const crashed = firstInstances.find((_, at) => containers[at]?.lastFault === 'exit');
  const diagnoses = diagnosePeak(peak, log, crashed?.output.trim() ?? '', remedies?.probes);
  return {
    outcome: diagnoses.length === 0 && log.requests.ok > 0 ? 'survives' : 'fails',
    summary: summaryOfPeak(workload.title, peak, log),
    diagnoses,
    protocol: protocol.name,
    peak,
  };
}

function doublings(from: number, to: number): number[] {
  return from >= to ? [to] : [from, ...doublings(from * 2, to)];
}

function recurringProbesOf(supervised: SupervisedContainer) {
  const { liveness, readiness } = supervised.container;
  return [liveness, readiness].flatMap((probe) => (probe ? { supervised, probe } : []));
}

function isKilledByProbe(containers: readonly SupervisedContainer[]): boolean {
  return containers.some(({ lastFault }) => lastFault === 'liveness');
}

/** Holds one level of load briefly or, if a probe is failing, until the kubelet has acted. */
async function holdStep(
  pods: readonly Pod[],
  seconds: number,
  tripSeconds: number,
  signal: AbortSignal,
): Promise<void> {
  const containers = pods.flatMap((pod) => pod.containers);
  await pause(seconds, signal);
  let passes = 0;
  const isSettled = async () => {
    if (isKilledByProbe(containers)) return true;
    // An unready pod passes only because its load has gone to the others.
    const wereReady = pods.every(({ isReady }) => isReady);
    const [results] = await Promise.all([
      Promise.all(
        containers
          .flatMap(recurringProbesOf)
          .map(({ supervised, probe }) => supervised.probeOnce(probe)),
      ),
      pause(PROBE_INTERVAL_SECONDS, signal),
    ]);
    passes = wereReady && results.every(Boolean) ? passes + 1 : 0;
    return passes >= PASSES_IN_A_ROW;
  };
  await until(isSettled, Math.max(2 * tripSeconds, LEAST_WAIT_SECONDS), signal);
  // Keep the load on after the first restart, to see the cascade that follows.
  const hookSeconds = containers.map(({ container }) => container.preStop?.sleepSeconds ?? 0);
  if (isKilledByProbe(containers))
    await pause(Math.max(0, ...hookSeconds) + AVALANCHE_SECONDS, signal);
  signal.throwIfAborted();
}

async function measure(clients: number, log: Log, hold: () => Promise<void>): Promise<LoadStep> {
  const [from, startedAt, restarts] = [log.replies.length, log.now, log.restarts];
  await hold();
  const replies = log.replies.slice(from);
  const seconds = log.now - startedAt;
  // With no reply at all, each has waited at least the whole step.
  const { medianMs = seconds * 1000, p99Ms = medianMs } = latencyOf(replies) ?? {};
  const counts = countsOf(replies);
  return {
    clients,
    sent: replies.length,
    ...counts,
    rate: roundToTenth(counts.ok / seconds),
    medianMs: Math.round(medianMs),
    p99Ms: Math.round(p99Ms),
    restarts: log.restarts - restarts,
  };
}

/** Counts the requests and restarts that came after the last measurement towards the last step. */
function withLateResults(steps: readonly LoadStep[], log: Log): LoadStep[] {
  const [earlier, last] = [steps.slice(0, -1), steps.at(-1)];
  if (!last) return [];
  const remainder = { ...log.requests, restarts: log.restarts };
  for (const key of ['sent', 'ok', 'shed', 'lost', 'restarts'] as const)
    remainder[key] -= sum(earlier.map((step) => step[key]));
  return [...earlier, { ...last, ...remainder }];
}
