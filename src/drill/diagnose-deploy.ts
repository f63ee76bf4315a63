import { count } from '../base/words.ts';
import type { Log } from './log.ts';
import type { Diagnosis, LossCause } from './result.ts';

export interface Observed {
  /** A container was still running when its grace period ended. */
  readonly wasKilled: boolean;
  /** That container kept answering until it was killed. */
  readonly ignoredSignal: boolean;
  readonly preStopSeconds: number;
  readonly hasReadiness: boolean;
}

/** Returns one diagnosis for each thing that must change. */
export function diagnoseDeploy(
  log: Log,
  { wasKilled, ignoredSignal, preStopSeconds, hasReadiness }: Observed,
): Diagnosis[] {
  const lost = (cause: LossCause) => log.losses.find((loss) => loss.cause === cause);
  const badStatus = lost('bad-status');
  const closes = log.silentCloses + (lost('reset-on-reuse')?.count ?? 0);
  const diagnoses: (Diagnosis | false | undefined)[] = [
    wasKilled &&
      ignoredSignal && {
        message:
          'The server went on as before after the stop signal, until it was killed with its connections open.',
        rule: 'no-signal-handler',
        fix: 'handle the signal, and see that it reaches the server: a shell or npm in between can keep it, which `seatrial check` shows',
      },
    wasKilled &&
      !ignoredSignal && {
        message: 'The server had not finished stopping when its grace period ended.',
        rule: 'shutdown-deadline',
        fix: 'give its shutdown a deadline below the grace period, or raise terminationGracePeriodSeconds',
      },
    lost('refused-before-removal') && {
      message: 'The server stopped listening while new connections were still being sent to it.',
      rule: 'no-drain-delay',
      fix: `add a preStop sleep of ${preStopSeconds} s, or keep listening that long after the signal`,
    },
    lost('cut-in-flight') && {
      message: 'The server went away in the middle of requests.',
      rule: 'abrupt-shutdown',
      fix: 'let requests in flight finish before exiting',
    },
    closes > 0 &&
      !ignoredSignal && {
        message: `${count(closes, 'kept-alive connection')} ${closes === 1 ? 'was' : 'were'} closed without notice while in use. A request that is sent at that moment is reset, and a preStop sleep does not prevent it.`,
        rule: 'abrupt-shutdown',
        fix: 'from the signal on, answer with `Connection: close`, and keep listening for a few seconds before closing. For Node, seatrial-runtime does this',
      },
    lost('sent-before-ready') && {
      message: 'New pods got requests before they could answer.',
      rule: 'no-readiness-probe',
      fix: hasReadiness
        ? 'make the readiness probe pass only once the server can answer real requests'
        : 'add a readinessProbe',
    },
    lost('no-endpoint') && {
      message: 'For a time no pod was ready.',
      rule: 'rollout-downtime',
      fix: 'use RollingUpdate with maxUnavailable: 0, or run more replicas',
    },
    badStatus && {
      message: `Requests were answered with ${badStatus.example}.`,
      fix: 'go on serving after the signal; only the readiness probe should fail',
    },
    lost('timed-out') && {
      message: 'Requests got no answer in time.',
      fix: 'find what they wait for, or raise --timeout if they are meant to be slow',
    },
    log.restarts > 0 && {
      message: `Containers were restarted ${count(log.restarts, 'time')}.`,
      rule: 'slow-start-killed',
      fix: 'the events show why; `seatrial drill restart` tries a start by itself',
    },
  ];
  return diagnoses.filter((each) => typeof each === 'object');
}
