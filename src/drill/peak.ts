import { secondsToTrip } from '../kube/probe.ts';
import { count } from '../source/words.ts';
import type { Load } from './deploy.ts';
import type { Log } from './log.ts';
import { noGoodReply, requestsLost, type Verdict } from './outcome.ts';
import type { Diagnosis, LoadStep, PeakFigures } from './result.ts';
import type { Pod } from './stage/pod.ts';
import { proxyTo } from './stage/proxy.ts';
import type { Stage } from './stage/stage.ts';
import { Traffic } from './traffic/traffic.ts';
import { pause, until } from './waiting.ts';

const PEAK_LOAD = { concurrency: 512, rate: 2000 };
const STEP_SECONDS = 3;
/** Enough for the kubelet's first two waits between restarts. */
const RECOVERY_SECONDS = 45;

/** Doubles the number of clients until the service is far past its capacity, and then takes them away. */
export async function drillPeak(
  stage: Stage,
  { request, concurrency = PEAK_LOAD.concurrency, rate }: Load,
): Promise<Verdict> {
  const { blueprint, log, signal } = stage.settings;
  const pods = await stage.set(
    Array.from({ length: blueprint.replicas }, (_, at) => `${blueprint.name}-${at + 1}`),
  );
  const traffic = new Traffic(
    request,
    proxyTo(stage, true),
    { rate: rate ?? PEAK_LOAD.rate, isUneven: false },
    log,
  );
  const first = await traffic.tryOnce();
  log.begin('raising the load');
  if (first.type !== 'ok') return noGoodReply(first, request, log);

  const timings = pods.flatMap(livenessOf).flatMap(({ probe }) => probe.timing ?? []);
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
    await traffic.stop();
  } finally {
    traffic.abandon();
  }

  const calmAt = log.now;
  const isWell = async () =>
    pods.every(
      (pod) => stage.endpoints.has(pod) && pod.isReady && !pod.containers.some(({ stop }) => stop),
    ) && (await traffic.tryOnce()).type === 'ok';
  const recovers = await until(isWell, RECOVERY_SECONDS + blueprint.graceSeconds, signal);
  const peak = {
    steps,
    capacity: Math.max(...steps.map((step) => step.rate)),
    avalancheAtClients,
    recoverySeconds: recovers ? Math.round((log.now - calmAt) * 10) / 10 : undefined,
  };
  if (timings.length === 0)
    log.notes.add('It has no liveness probe, so nothing could restart it for being busy.');
  const diagnoses = diagnose(peak, log);
  return {
    outcome: diagnoses.length === 0 && log.requests.ok > 0 ? 'survives' : 'fails',
    summary: summaryOf(blueprint.title, peak, log),
    diagnoses,
    peak,
  };
}

function doublings(from: number, to: number): number[] {
  return from >= to ? [to] : [from, ...doublings(from * 2, to)];
}

function livenessOf({ containers }: Pod) {
  return containers.flatMap((supervised) =>
    supervised.container.liveness ? { supervised, probe: supervised.container.liveness } : [],
  );
}

function isKilledByProbe(pods: readonly Pod[]): boolean {
  return pods.some(({ containers }) =>
    containers.some(({ lastFault }) => lastFault === 'liveness'),
  );
}

/** A step is short, unless a liveness probe would fail at its end. Then it lasts until the kubelet has had its say. */
async function holdStep(
  { settings: { signal } }: Stage,
  pods: readonly Pod[],
  seconds: number,
  tripSeconds: number,
): Promise<void> {
  await pause(seconds, signal);
  const allPass = async () =>
    (
      await Promise.all(
        pods.flatMap(livenessOf).map(({ supervised, probe }) => supervised.ask(probe)),
      )
    ).every(Boolean);
  await until(async () => isKilledByProbe(pods) || allPass(), 2 * tripSeconds, signal);
  // What follows the first restart is the avalanche itself.
  const hook = Math.max(
    0,
    ...pods.flatMap(({ containers }) =>
      containers.map(({ container }) => container.preStop?.sleepSeconds ?? 0),
    ),
  );
  if (isKilledByProbe(pods)) await pause(hook + 2 * STEP_SECONDS, signal);
  signal.throwIfAborted();
}

async function measure(clients: number, log: Log, hold: () => Promise<void>): Promise<LoadStep> {
  const [from, startedAt, restarts] = [log.replies.length, log.now, log.restarts];
  await hold();
  const replies = log.replies.slice(from);
  const times = replies
    .flatMap((reply) => (reply.type === 'ok' ? reply.milliseconds : []))
    .toSorted((a, b) => a - b);
  const seconds = log.now - startedAt;
  // With no reply at all, each has waited at least the whole step.
  const percentile = (share: number) =>
    Math.round(times[Math.floor(share * (times.length - 1))] ?? seconds * 1000);
  const counted = (type: string) => replies.filter((reply) => reply.type === type).length;
  return {
    clients,
    sent: replies.length,
    ok: times.length,
    shed: counted('shed'),
    lost: counted('lost'),
    rate: Math.round((times.length / seconds) * 10) / 10,
    medianMs: percentile(0.5),
    p99Ms: percentile(0.99),
    restarts: log.restarts - restarts,
  };
}

function diagnose({ avalancheAtClients, recoverySeconds }: PeakFigures, log: Log): Diagnosis[] {
  const [loss] = log.losses;
  const diagnoses: Diagnosis[] = [];
  if (avalancheAtClients !== undefined) {
    diagnoses.push({
      message: `At ${count(avalancheAtClients, 'client')} the liveness probe waited behind users' requests, and a pod that was only busy was restarted.`,
      rule: 'probe-shares-workers',
      fix: "answer liveness from outside the workers that serve traffic (php-fpm's pm.status_listen, or seatrial-runtime's probe port), or bound the queue in front of them",
    });
  } else if (log.restarts > 0)
    diagnoses.push({
      message: 'A container exited under load.',
      rule: 'workers-exceed-memory',
      fix: 'limit how much it takes on at once',
    });
  else if (loss?.cause === 'no-endpoint') {
    diagnoses.push({
      message: 'Every pod failed its readiness probe at once, so new connections were refused.',
      fix: 'answer readiness from outside the queue, and refuse what is too much with 503',
    });
  } else if (loss)
    diagnoses.push({
      message: `Past its capacity, requests failed with ${loss.example}.`,
      fix: 'bound its queue, and refuse what is too much at once with 503 and Retry-After',
    });
  if (recoverySeconds === undefined)
    diagnoses.push({
      message: 'It was still not well long after the load had gone.',
      fix: 'drop the work of clients that have given up, and bound the queue',
    });
  return diagnoses;
}

function summaryOf(
  title: string,
  { steps, capacity, avalancheAtClients }: PeakFigures,
  log: Log,
): string {
  const { shed } = log.requests;
  const lead = `${title} served up to ${Math.round(capacity)} requests a second.`;
  const clients = count(avalancheAtClients ?? steps.at(-1)?.clients ?? 0, 'client');
  if (avalancheAtClients !== undefined)
    return `${lead} At ${clients} its liveness probe began to restart it, and it lost ${requestsLost(log)}.`;
  return `${lead} With up to ${clients} it lost ${requestsLost(log)}${shed > 0 ? `, and shed ${shed}` : ''}.`;
}
