import type { Pod } from '../rig/pod.ts';
import type { Rig } from '../rig/rig.ts';
import { roundToTenth } from '../rounding.ts';
import type { Load } from '../traffic/load.ts';
import { ProxiedConnection } from '../traffic/proxied-connection.ts';
import { type Trial, tryProtocols } from '../traffic/trial.ts';
import { until } from '../waiting.ts';

/** npm's update check fails a moment after the server has come up. */
const SETTLE_SECONDS = 3;
/** How long a port may be open with no answer before that is a hang. */
const SILENCE_SECONDS = 10;

export type ColdStart =
  /** The trial is the last request that reached it. A worker gets none. */
  | { readonly type: 'running'; readonly trial: Trial | undefined; readonly seconds: number }
  /** It neither ended nor took a connection. */
  | { readonly type: 'closed'; readonly output: string }
  | { readonly type: 'silent' | 'killed' | 'crashed'; readonly output: string };

/**
 * Sends requests to a new pod until it answers well, then checks that it stays up.
 * @param load It is `undefined` for a worker.
 */
export async function watchColdStart(
  rig: Rig,
  pod: Pod,
  load: Load | undefined,
): Promise<ColdStart> {
  const { log, signal } = rig.settings;
  const startedAt = log.now;
  // A crashed container is restarted at once with fresh output, so keep the first instances.
  const instances = pod.containers.flatMap(({ running }) => running ?? []);
  const output = () =>
    instances
      .map((each) => each.output)
      .join('\n')
      .trim();
  const fault = () => pod.containers.map(({ lastFault }) => lastFault).find(Boolean);
  const { trial, isSilent } = load ? await awaitAnswer(rig, pod, load) : NO_REQUESTS;
  const seconds = roundToTenth(log.now - startedAt);
  if (isSilent) return { type: 'silent', output: output() };
  // On a slow machine, npm's update check also takes longer to fail.
  const settleSeconds = load ? Math.max(SETTLE_SECONDS, 3 * seconds) : SILENCE_SECONDS;
  if (trial || !load)
    await until(() => pod.hasFailed, Math.min(settleSeconds, SILENCE_SECONDS), signal);
  if (fault()) return { type: fault() === 'exit' ? 'crashed' : 'killed', output: output() };
  return trial || !load
    ? { type: 'running', trial, seconds }
    : { type: 'closed', output: output() };
}

const NO_REQUESTS = { trial: undefined, isSilent: false };

async function awaitAnswer(rig: Rig, pod: Pod, { protocols, request }: Load) {
  const { log, signal } = rig.settings;
  const startedAt = log.now;
  const spec = { ...request, timeoutSeconds: Math.min(request.timeoutSeconds, SILENCE_SECONDS) };
  const network = {
    dial: () => ({ target: pod, connection: new ProxiedConnection(pod.connect(), 0) }),
    onSilentClose: () => undefined,
  };
  const last: { trial: Trial | undefined; isSilent: boolean } = { ...NO_REQUESTS };
  const isSettled = async () => {
    const trial = await tryProtocols(protocols, spec, network, signal);
    const { attempt } = trial;
    const isAnswer = 'status' in attempt;
    last.trial = isAnswer || (await pod.isListening()) ? trial : undefined;
    // A pod that is killed while it hangs still counts as silent.
    last.isSilent = !isAnswer && (attempt.timedOut || last.isSilent);
    // A server that is warming up may answer 503, or open its port long before it serves.
    const isWarm = pod.isReady && (last.isSilent || log.now - startedAt > SETTLE_SECONDS);
    return (
      (isAnswer && attempt.status < 500) || (isWarm && (isAnswer || last.isSilent)) || pod.hasFailed
    );
  };
  await until(isSettled, rig.startTimeoutSeconds, signal);
  return last;
}
