// The words of a drill, which the text and HTML reports share.

import type {
  DrillEvent,
  DrillResult,
  LoadStep,
  PeakFigures,
  RestartFigures,
} from '../drill/result.ts';

export function measurementsOf({
  enough,
  restart,
  front,
  protocol,
  outcome,
}: DrillResult): string[] {
  return [
    ...(front ? [describeFront(front, protocol)] : []),
    ...(enough ? [describeTimings(enough, outcome === 'fails')] : []),
    ...(restart ? describeRestart(restart) : []),
  ];
}

export function isTroubleEvent({ type }: Pick<DrillEvent, 'type'>): boolean {
  return type === 'lost' || type === 'killed' || type === 'probe-failed';
}

export function describeRecovery({ recoverySeconds }: PeakFigures): string {
  return recoverySeconds === undefined
    ? 'It did not recover.'
    : `It was well ${recoverySeconds} s after the load had gone.`;
}

export function loadRowOf({ clients, rate, medianMs, p99Ms, shed, lost, restarts }: LoadStep) {
  return [clients, rate, medianMs, p99Ms, shed, lost, restarts];
}

function describeFront(
  { name, keepsConnections, lagSeconds }: NonNullable<DrillResult['front']>,
  protocol: DrillResult['protocol'],
): string {
  const open = keepsConnections ? 'and keeps open ones with it' : 'and then leaves it alone';
  const sent = keepsConnections ? 'new connections' : 'requests';
  return `The traffic was ${protocol}, through ${name}, which sends ${sent} to a stopping pod for ${lagSeconds} s, ${open}.`;
}

/** @param hasFailed A failed drill needs these timings too, but they may not be enough. */
function describeTimings(
  { preStopSeconds, graceSeconds }: NonNullable<DrillResult['enough']>,
  hasFailed: boolean,
): string {
  if (graceSeconds === undefined)
    return 'No grace period was seen to be enough, since it never exited by itself.';
  const hook = preStopSeconds === 0 ? 'no preStop sleep' : `a preStop sleep of ${preStopSeconds} s`;
  return hasFailed
    ? `Besides any other fix, it needs ${hook}, and a grace period of ${graceSeconds} s.`
    : `It needs ${hook}, and a grace period of ${graceSeconds} s is enough.`;
}

function describeRestart({
  startSeconds,
  allowedSeconds,
  unreadyAfterSeconds,
  restartedAfterSeconds,
}: RestartFigures): string[] {
  return [
    startSeconds !== undefined &&
      `It answered after ${startSeconds} s${allowedSeconds === undefined ? '' : `, of the ${allowedSeconds} s that its probes allow`}.`,
    unreadyAfterSeconds !== undefined &&
      `Frozen, it failed its readiness probe after ${unreadyAfterSeconds} s.`,
    restartedAfterSeconds !== undefined &&
      `Frozen, it failed its liveness probe after ${restartedAfterSeconds} s.`,
  ].filter((line) => line !== false);
}
