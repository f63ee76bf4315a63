import { count } from '../../base/words.ts';
import { requestsLost } from '../conclusion.ts';
import type { Log } from '../log.ts';
import { lastLinesOf } from '../redaction/output.ts';
import type { Diagnosis, PeakFigures } from '../result.ts';

/**
 * @param output The output of a container that exited by itself.
 * @param remedy How this server answers probes while its workers are busy.
 */
export function diagnosePeak(
  { avalancheAtClients, recoverySeconds }: PeakFigures,
  log: Log,
  output: string,
  remedy = 'answer them from outside the workers that serve traffic',
): Diagnosis[] {
  const [loss] = log.losses;
  const diagnoses: Diagnosis[] = [];
  if (avalancheAtClients !== undefined) {
    diagnoses.push({
      message: `At ${count(avalancheAtClients, 'client')} the liveness probe waited behind users' requests, and a pod that was only busy was restarted.`,
      rule: 'probe-shares-workers',
      fix: `keep the probes out of that queue: ${remedy}. Or bound the queue`,
    });
  } else if (log.restarts > 0)
    diagnoses.push({
      message: 'A container exited under load.',
      ...(output !== '' && { output: lastLinesOf(output) }),
      fix: 'limit how much it takes on at once',
    });
  else if (loss?.cause === 'no-endpoint') {
    diagnoses.push({
      message: 'Every pod failed its readiness probe at once, so new connections were refused.',
      fix: 'answer readiness from outside the queue, and refuse what is too much with 503',
    });
  } else if (loss?.cause === 'reset-on-reuse') {
    diagnoses.push({
      message: `The server closed kept-alive connections without notice, under ${count(loss.count, 'request')} on the way.`,
      fix: 'keep connections open for longer than their clients do, or answer with `Connection: close`',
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

export function summaryOfPeak(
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
