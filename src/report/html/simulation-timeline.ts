import { groupBy } from '../../base/collections.ts';
import { count } from '../../base/words.ts';
import type { SimulationResult } from '../../simulate/result.ts';
import type { Lane, Step } from '../../world/timeline.ts';
import { NODE_WORDS, POD_WORDS } from '../lane-words.ts';
import { headlineStepOf, isTroubleStep, troubleFirst } from '../trouble-first.ts';
import type { EventMark, Timeline } from './trial-page.ts';

const MARKS: Partial<Record<Step['type'], EventMark>> = {
  cordon: { sign: 'C', meaning: 'cordon', tone: 'plain' },
  evicted: { sign: 'E', meaning: 'evicted', tone: 'doubtful' },
  deleted: { sign: 'D', meaning: 'deleted', tone: 'doubtful' },
  reboot: { sign: 'R', meaning: 'reboot', tone: 'doubtful' },
  blocked: { sign: 'B', meaning: 'blocked', tone: 'bad' },
  preempted: { sign: 'P', meaning: 'preempted', tone: 'bad' },
  refused: { sign: 'F', meaning: 'failed by the kubelet', tone: 'bad' },
  timeout: { sign: 'T', meaning: 'time is up', tone: 'bad' },
};

export function simulationTimelineOf(result: SimulationResult): Timeline {
  const { timeline, steps, seconds } = result;
  const hasPods = timeline.some(({ workload }) => workload);
  const lanes = troubleFirst(result);
  const byName = groupBy(
    [...lanes.entries()].toSorted(([, a], [, b]) => birthOf(a) - birthOf(b)),
    ([, { name }]) => name,
  );
  // A StatefulSet's pod comes back under the same name, in a lane of its own.
  const laneOf = ({ pod, node, namespace, atSeconds }: Step) => {
    const named = (byName.get((hasPods ? pod : node) ?? '') ?? []).filter(
      ([, lane]) => !hasPods || lane.namespace === namespace,
    );
    const born = named.findLast(([, lane]) => birthOf(lane) < atSeconds);
    return (born ?? named[0])?.[0];
  };
  return {
    seconds,
    caption: captionOf(result),
    moment: momentOf(result),
    states: hasPods ? POD_WORDS : NODE_WORDS,
    lanes: lanes.map(({ name, node, spans }) => ({ name, note: node, spans })),
    events: steps.map((step) => ({
      atSeconds: step.atSeconds,
      message: step.message,
      lane: laneOf(step),
      mark: MARKS[step.type],
      isTrouble: isTroubleStep(step),
    })),
  };
}

function birthOf({ spans }: Lane): number {
  return spans[0]?.fromSeconds ?? 0;
}

/** Returns the moment that the headline gives, unless that is the end of the run. */
export function momentOf(result: SimulationResult): Timeline['moment'] {
  const step = headlineStepOf(result);
  const label = step?.type === 'timeout' ? 'Time is up' : 'The drain ends';
  return step && { atSeconds: step.atSeconds, label };
}

/** Says which of several runs is drawn. */
function captionOf({ outages = [], steps, trials, likely, risks }: SimulationResult) {
  const lost = steps.find(({ type }) => type === 'node-lost')?.node ?? '';
  const shown = outages.length > 1 && outages.find(({ nodes }) => nodes.includes(lost));
  return [
    shown && `This is the loss of ${shown.name}, the worst of ${count(outages.length, 'zone')}.`,
    trials > 1 &&
      (!likely || risks.length > 0) &&
      `Of ${trials} trials, it shows the one with Kubernetes' usual choices, as the headline does.`,
  ]
    .filter(Boolean)
    .join(' ');
}
