import { count } from '../../base/words.ts';
import type { TrafficProtocol } from '../limits.ts';
import type { Log } from '../log.ts';
import {
  diagnoseIgnored,
  diagnoseLauncher,
  isLaunchersFault,
  withRemedy,
} from '../processes/diagnose-signal.ts';
import type { SignalTrace } from '../processes/signal-trace.ts';
import type { Diagnosis, LossCause } from '../result.ts';
import type { Kill } from './kill.ts';
import type { Timings } from './recommended-timings.ts';

export interface ObservedRollout {
  readonly protocol: TrafficProtocol;
  /** It is left out if no container was still running when its grace period ended. */
  readonly kill?: Kill | undefined;
  readonly trace?: SignalTrace | undefined;
  readonly timings: Timings;
  readonly hasReadiness: boolean;
  /** Whether open connections go on bringing requests to a pod that has left. */
  readonly keepsConnections: boolean;
  /** How many of the answers with an error came from a real proxy that had lost its pod. */
  readonly gatewayErrors?: number;
  /** How this server stops without losing a request. */
  readonly remedy?: string | undefined;
}

type MaybeDiagnosis = Diagnosis | false | undefined;

/** Returns one diagnosis for each thing that must change. */
export function diagnoseDeploy(log: Log, observed: ObservedRollout): Diagnosis[] {
  const { trace, kill } = observed;
  const stop = diagnoseStop(log, observed).filter(Boolean);
  const wasServerKilled = kill !== undefined && !kill.bystander;
  const blamesLauncher = trace && stop.length > 0 && isLaunchersFault(trace, wasServerKilled);
  const diagnoses = [
    ...(blamesLauncher ? [diagnoseLauncher(trace)] : stop),
    ...diagnoseRollout(log, observed),
  ];
  return diagnoses.filter((each) => typeof each === 'object');
}

function diagnoseStop(log: Log, observed: ObservedRollout): MaybeDiagnosis[] {
  const { kill, timings, keepsConnections } = observed;
  const [refused, reset] = [lost(log, 'refused-before-removal'), lost(log, 'reset-on-reuse')];
  const streams = streamsLost(log, 'cut-in-flight');
  const requests = lost(log, 'cut-in-flight') - streams;
  const sleep = `a preStop sleep of ${timings.preStopSeconds} s`;
  // SIGKILL closes every connection, which says nothing about how the server would have closed them.
  const isKillsDoing = (kill?.wasListening || kill?.wasTakingRequests) && !kill.bystander;
  const closes = isKillsDoing ? 0 : log.silentCloses + reset;
  return [
    kill && diagnoseKill(log, kill, observed),
    refused > 0 && {
      message: `The server stopped listening too soon: ${count(refused, 'connection')} still sent to it ${refused === 1 ? 'was' : 'were'} refused.`,
      rule: 'no-drain-delay',
      fix: `add ${sleep}, or keep listening that long after the signal`,
    },
    requests > 0 && {
      message: `The server went away too soon, in the middle of ${count(requests, 'request')}.`,
      rule: 'abrupt-shutdown',
      fix: `let requests in flight finish before exiting${keepsConnections ? '' : `, or outlast them with ${sleep}`}`,
    },
    streams > 0 && {
      message: `The server cut ${count(streams, 'open stream')} without closing ${streams === 1 ? 'it' : 'them'}.`,
      rule: 'abrupt-shutdown',
      fix: closeStreams(observed),
    },
    closes > 0 && {
      message: `${describeCloses(log.silentCloses, reset)}${keepsConnections ? ' A preStop sleep does not prevent that, since open connections stay with the pod.' : ''}`,
      rule: keepsConnections ? 'abrupt-shutdown' : 'no-drain-delay',
      fix: keepsConnections
        ? giveNotice(observed)
        : `add ${sleep}, after which the proxy no longer uses them`,
    },
  ];
}

function giveNotice({ protocol, remedy }: ObservedRollout): string {
  return protocol === 'http'
    ? withRemedy(
        'from the signal on, answer with `Connection: close`, and keep listening for a few seconds before closing',
        remedy,
      )
    : 'send GOAWAY before closing, as the graceful stop of a gRPC or HTTP/2 server does';
}

const END_EVENT_STREAMS = 'end each event stream before exiting, so that its client reconnects';
const CLOSE_STREAMS: Readonly<Record<TrafficProtocol, string>> = {
  http: END_EVENT_STREAMS,
  h2: END_EVENT_STREAMS,
  grpc: 'send GOAWAY, and end each stream with the status UNAVAILABLE before exiting',
  websocket:
    'close each WebSocket with the code 1001 before exiting, so that its client reconnects',
};

function closeStreams({ protocol, remedy }: ObservedRollout): string {
  // The remedies for HTTP are about requests, and leave event streams open.
  const fitsStreams = protocol === 'grpc' || protocol === 'websocket';
  return withRemedy(CLOSE_STREAMS[protocol], fitsStreams ? remedy : undefined);
}

function describeCloses(closes: number, resets: number): string {
  const onItsWay = `${count(resets, 'request')} on the way`;
  if (closes === 0) return `The server closed kept-alive connections under ${onItsWay}.`;
  const risk = resets > 0 ? `and reset ${onItsWay}` : 'which resets any request on its way';
  return `The server closed ${count(closes, 'connection')} without notice, ${risk}.`;
}

function diagnoseKill(
  log: Log,
  { wasListening, wasTakingRequests, bystander }: Kill,
  observed: ObservedRollout,
): Diagnosis {
  const { trace, timings, remedy } = observed;
  const rule = 'shutdown-deadline';
  const deadline = 'give its shutdown a deadline below the grace period';
  if (bystander !== undefined)
    return {
      message: `The container ${bystander} was still running when the grace period ended.`,
      rule,
      fix: 'see that it exits on its stop signal',
    };
  const streams = streamsLost(log, 'killed-at-deadline');
  if (trace?.fate === 'ignored' || (trace?.fate === 'handler-gone' && wasListening))
    return diagnoseIgnored(trace, remedy);
  if (wasListening && !trace)
    return {
      message: 'The server went on as before after the stop signal, until it was killed.',
      rule: 'no-signal-handler',
      fix: 'handle the signal, and see that it reaches the server: a shell or npm in between can keep it, which `seatrial check` shows',
    };
  if (streams > 0)
    return {
      message: `The server hung until SIGKILL with ${count(streams, 'stream')} open. More grace cannot help, since a stream does not end by itself.`,
      rule,
      fix: closeStreams(observed),
    };
  if (wasListening)
    return {
      message: `The server got ${trace?.signal}, and was still listening when its grace period ended.`,
      rule,
      fix: 'see that its handler stops it, after a delay that is shorter than the grace period',
    };
  if (wasTakingRequests)
    return {
      message:
        'The server stopped listening, but took new requests on its open connections until SIGKILL. More grace cannot help, since their clients do not leave unless they are told to.',
      rule,
      fix: giveNotice(observed),
    };
  const requests = lost(log, 'killed-at-deadline');
  if (requests > 0 && timings.graceSeconds !== undefined)
    return {
      message: `The grace period ended with ${count(requests, 'request')} in flight.`,
      rule,
      fix: `raise terminationGracePeriodSeconds to ${timings.graceSeconds}, with a preStop sleep of ${timings.preStopSeconds} s`,
    };
  return {
    message: 'The server had not finished stopping when its grace period ended.',
    rule,
    fix: `${deadline}, or raise terminationGracePeriodSeconds`,
  };
}

function diagnoseRollout(
  log: Log,
  { hasReadiness, gatewayErrors = 0, timings }: ObservedRollout,
): MaybeDiagnosis[] {
  const requests = (cause: LossCause) => count(lost(log, cause), 'request');
  const example = log.losses.find(({ cause }) => cause === 'bad-status')?.example;
  const stoppedAt = log.events.find(({ type }) => type === 'deleted')?.atSeconds ?? 0;
  const erredAtRest = log.replies.some(
    (reply) => reply.type === 'lost' && reply.cause === 'bad-status' && reply.atSeconds < stoppedAt,
  );
  return [
    lost(log, 'sent-before-ready') > 0 && {
      message: `New pods got ${requests('sent-before-ready')} before they could answer.`,
      rule: 'no-readiness-probe',
      fix: hasReadiness
        ? 'make the readiness probe pass only once the server can answer real requests'
        : 'add a readinessProbe',
    },
    lost(log, 'no-endpoint') > 0 && {
      message: `For a time no pod was ready, which lost ${requests('no-endpoint')}.`,
      rule: 'rollout-downtime',
      fix: 'use RollingUpdate with maxUnavailable: 0, or run more replicas',
    },
    gatewayErrors > 0 && {
      message: `The proxy could not get ${count(gatewayErrors, 'request')} through to a pod, as when a server goes away while it is still sent some.`,
      rule: 'no-drain-delay',
      fix: `add a preStop sleep of ${timings.preStopSeconds} s or lengthen it, and let requests in flight finish before exiting`,
    },
    lost(log, 'bad-status') > gatewayErrors && {
      message: `The server answered ${requests('bad-status')} with an error, the first with ${example}.`,
      fix: erredAtRest
        ? 'it did so before any pod was stopped: choose a request that always succeeds, with --path, --header and --body, or a lower --rate'
        : 'go on serving after the signal; only the readiness probe should fail',
    },
    lost(log, 'timed-out') > 0 && {
      message: `No answer came in time to ${requests('timed-out')}.`,
      fix:
        gatewayErrors > 0
          ? 'add the sleep first, since a proxy waits in vain for a pod whose address has gone'
          : 'find what they wait for, or raise --timeout if they are meant to be slow',
    },
    log.restarts > 0 && {
      message: `Containers were restarted ${count(log.restarts, 'time')}.`,
      rule: 'slow-start-killed',
      fix: 'the events show why; `seatrial drill restart` tries a start by itself',
    },
  ];
}

function lost({ replies }: Log, cause: LossCause): number {
  return replies.filter((reply) => reply.type === 'lost' && reply.cause === cause).length;
}

function streamsLost({ replies }: Log, cause: LossCause): number {
  return replies.filter((reply) => reply.type === 'lost' && reply.cause === cause && reply.isStream)
    .length;
}
