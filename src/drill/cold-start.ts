import { connect } from 'node:net';
import type { Reply } from './log.ts';
import type { Pod } from './rig/pod.ts';
import type { Rig } from './rig/rig.ts';
import { classify } from './traffic/classify.ts';
import { Client, type RequestSpec } from './traffic/client.ts';
import { ProxiedConnection } from './traffic/proxied-connection.ts';
import { until } from './waiting.ts';

/** npm's update check fails a moment after the server has come up. */
const SETTLE_SECONDS = 3;
/** How long a port may be open with no answer before that is a hang. */
const SILENCE_SECONDS = 10;

export type ColdStart =
  | { readonly type: 'answered'; readonly reply: Reply; readonly seconds: number }
  | { readonly type: 'silent' | 'killed' | 'crashed'; readonly output: string };

/** Sends requests to a new pod until it answers well, then checks that it stays up. */
export async function watchColdStart(rig: Rig, pod: Pod, request: RequestSpec): Promise<ColdStart> {
  const { log, signal } = rig.settings;
  const startedAt = log.now;
  const age = () => log.now - startedAt;
  // A crashed container is restarted at once with fresh output, so keep the first instances.
  const instances = pod.containers.flatMap(({ running }) => running ?? []);
  const output = () =>
    instances
      .map((each) => each.output)
      .join('\n')
      .trim();
  const fault = () => pod.containers.map(({ lastFault }) => lastFault).find(Boolean);
  const spec = { ...request, timeoutSeconds: Math.min(request.timeoutSeconds, SILENCE_SECONDS) };
  const dial = () => ({
    target: pod,
    connection: new ProxiedConnection(connect({ host: '127.0.0.1', port: pod.port }), 0),
  });
  const client = new Client(spec, { dial, onSilentClose: () => undefined }, false);
  const last: { reply?: Reply; isAnswer?: boolean; isSilence?: boolean } = {};

  await until(
    async () => {
      const attempt = await client.send();
      Object.assign(last, {
        reply: classify(attempt, { pod: pod.name, mayShed: false }),
        isAnswer: 'status' in attempt,
        // A pod that is killed while it hangs still counts as silent.
        isSilence: 'timedOut' in attempt && (attempt.timedOut || last.isSilence),
      });
      // A server that is warming up may answer 503 until it is ready.
      const isFinal =
        'status' in attempt && (attempt.status < 500 || (pod.isReady && age() > SETTLE_SECONDS));
      // Some servers open their port long before they serve, which is harmless while unready.
      const isHung = last.isSilence === true && pod.isReady;
      return isFinal || isHung || fault() !== undefined;
    },
    rig.startTimeoutSeconds,
    signal,
  );
  const seconds = Math.round(age() * 10) / 10;
  if (last.isSilence) return { type: 'silent', output: output() };
  // On a slow machine, npm's update check also takes longer to fail.
  const settleSeconds = Math.min(Math.max(SETTLE_SECONDS, 3 * seconds), SILENCE_SECONDS);
  if (last.isAnswer) await until(() => fault() !== undefined, settleSeconds, signal);
  if (last.reply && last.isAnswer && !fault())
    return { type: 'answered', reply: last.reply, seconds };
  return { type: (fault() ?? 'exit') === 'exit' ? 'crashed' : 'killed', output: output() };
}
