import { now, phaseOf, readVital, type Vitals } from './vitals.ts';

export interface Answer {
  readonly status: number;
  readonly body: string;
  readonly headers?: Readonly<Record<string, string>>;
}

/** Returns undefined for a path that is not a probe's. */
export function answerProbe(url: string, vitals: Vitals): Answer | undefined {
  const faultOf = FAULTS.get(url.split('?', 1)[0] ?? '');
  if (!faultOf) return undefined;
  const fault = faultOf(vitals);
  return { status: fault ? 503 : 200, body: `${fault || 'ok'}\n` };
}

const FAULTS = new Map<string, (vitals: Vitals) => string | false>([
  ['/livez', whyDead],
  ['/readyz', whyUnready],
  ['/startupz', (vitals) => phaseOf(vitals) === 'starting' && 'starting'],
]);

/** A busy process still takes requests, and that is progress. Only one that has stopped is dead. */
function whyDead(vitals: Vitals): string | false {
  const limit = readVital(vitals, 'stallMs');
  const progressAt = readVital(vitals, 'progressAt');
  const seconds = (milliseconds: number) => `${Math.round(milliseconds / 1000)} s`;
  if (now() - progressAt > limit)
    return `the event loop has made no progress for ${seconds(now() - progressAt)}`;
  const closedFor =
    phaseOf(vitals) === 'serving' ? progressAt - readVital(vitals, 'listeningAt') : 0;
  return closedFor > limit && `no server has been listening for ${seconds(closedFor)}`;
}

function whyUnready(vitals: Vitals): string | false {
  const phase = phaseOf(vitals);
  if (phase !== 'serving') return phase;
  const failing = readVital(vitals, 'failingChecks');
  return (
    whyDead(vitals) ||
    (failing > 0 && `${failing} of its checks ${failing === 1 ? 'is' : 'are'} not passing`)
  );
}
