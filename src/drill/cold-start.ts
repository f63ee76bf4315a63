import { connect } from 'node:net';
import type { Reply } from './log.ts';
import type { Pod } from './rig/pod.ts';
import type { Rig } from './rig/rig.ts';
import { Client, type RequestPlan } from './traffic/client.ts';
import { judge } from './traffic/judge.ts';
import { ProxiedConnection } from './traffic/proxied-connection.ts';
import { until } from './waiting.ts';

/** npm's update check fails a moment after the server has come up. */
const SETTLE_SECONDS = 3;
/** How long a port may be open with no answer before that is a hang. */
const SILENCE_SECONDS = 10;

export type ColdStart =
  | { readonly type: 'answered'; readonly reply: Reply; readonly seconds: number }
  | { readonly type: 'silent' | 'killed' | 'crashed'; readonly output: string };

/** Asks a pod that has just been started until it answers well, and sees whether it then stays up. */
export async function watchColdStart(
  stage: Rig,
  pod: Pod,
  request: RequestPlan,
): Promise<ColdStart> {
  const { log, signal } = stage.settings;
  const startedAt = log.now;
  const age = () => log.now - startedAt;
  // The kubelet restarts it at once, and the next life has an output of its own.
  const lives = pod.containers.flatMap(({ running }) => running ?? []);
  const output = () =>
    lives
      .map((life) => life.output)
      .join('\n')
      .trim();
  const fault = () => pod.containers.map(({ lastFault }) => lastFault).find(Boolean);
  const plan = { ...request, timeoutSeconds: Math.min(request.timeoutSeconds, SILENCE_SECONDS) };
  const dial = () => ({
    target: pod,
    line: new ProxiedConnection(connect({ host: '127.0.0.1', port: pod.port }), 0),
  });
  const client = new Client(plan, { dial, onSilentClose: () => undefined }, false);
  const last: { reply?: Reply; isAnswer?: boolean; isSilence?: boolean } = {};

  await until(
    async () => {
      const attempt = await client.send();
      Object.assign(last, {
        reply: judge(attempt, { pod: pod.name, mayShed: false }),
        isAnswer: 'status' in attempt,
        // Being killed while it says nothing does not end the silence.
        isSilence: 'timedOut' in attempt && (attempt.timedOut || last.isSilence),
      });
      // A server that is warming up may answer 503 until it is ready.
      const isFinal =
        'status' in attempt && (attempt.status < 500 || (pod.isReady && age() > SETTLE_SECONDS));
      // Some open their port long before they serve, which is harmless while the probes hold traffic back.
      const isZombie = last.isSilence === true && pod.isReady;
      return isFinal || isZombie || fault() !== undefined;
    },
    stage.patienceSeconds,
    signal,
  );
  const seconds = Math.round(age() * 10) / 10;
  if (last.isSilence) return { type: 'silent', output: output() };
  // On a slow machine, that moment is longer too.
  const settleSeconds = Math.min(Math.max(SETTLE_SECONDS, 3 * seconds), SILENCE_SECONDS);
  if (last.isAnswer) await until(() => fault() !== undefined, settleSeconds, signal);
  if (last.reply && last.isAnswer && !fault())
    return { type: 'answered', reply: last.reply, seconds };
  return { type: (fault() ?? 'exit') === 'exit' ? 'crashed' : 'killed', output: output() };
}
