import { unique } from '../base/collections.ts';
import { count } from '../base/words.ts';
import type {
  AutoscalerForecast,
  RefusedPod,
  RolloutFigures,
  SimulationResult,
} from '../simulate/result.ts';
import { formatDuration, nodesNamed } from '../simulate/wording.ts';
import { describeObstacles } from '../world/scheduling-report.ts';
import type { Step } from '../world/timeline.ts';
import {
  type Blocked,
  type Downtime,
  keyOf,
  titleOfWorkload,
  type Unschedulable,
} from '../world/troubles.ts';
import { paragraphs, type Style, type Terminal } from './terminal.ts';
import { timelineLines } from './text/timeline.ts';

const MOST_STEPS = 30;
const MOST_ITEMS = 15;

/** The verdict, the timeline and its steps, then each kind of trouble, what to change, and what was assumed. */
export function formatSimulation(result: SimulationResult, terminal: Terminal): string {
  const { operation, rollout, autoscaler, refused = [], flags = [] } = result;
  const section = (title: string, lines: readonly string[]) =>
    lines.length > 0 ? [terminal.paint('bold', title), ...lines] : [];
  const bullet = (text: string) => terminal.wrap(text, '  - ', '    ');
  const [verdict, colour] = verdictOf(result);
  return paragraphs([
    [
      `${terminal.paint('bold', terminal.paint(colour, verdict))}  ${operation}`,
      ...terminal.wrap(result.summary).map((line) => terminal.paint('bold', line)),
    ],
    timelineLines(result.timeline, result.seconds, terminal),
    section('Steps', stepLines(result.steps, terminal)),
    // Whoever plans an upgrade needs every one of these, and every change.
    section(
      'Blocked',
      result.blocked.flatMap((each) => blockedLines(each, terminal)),
    ),
    section('Refused by the kubelet', capped(refused.map(describeRefusal), bullet)),
    section(
      'Left Pending',
      capped(pendingToTell(result), (each) => pendingLines(each, terminal)),
    ),
    section('Downtime', capped(result.downtime.map(describeDowntime), bullet)),
    section(
      'Risks',
      capped(result.risks, (risk) => bullet(`${titleOfWorkload(risk)} ${risk.reason}`)),
    ),
    section('Pods', rollout?.replicas ? describeRollout(rollout).flatMap(bullet) : []),
    section('Autoscaler', autoscaler ? autoscalerLines(autoscaler, terminal) : []),
    section(
      'kubectl drain needs',
      flags.flatMap(({ flag, reason }) => bullet(`${flag}, which ${reason}`)),
    ),
    section('To change', result.changes.flatMap(bullet)),
    section('Assumed', result.assumptions.flatMap(bullet)).map((line) =>
      terminal.paint('dim', line),
    ),
  ]);
}

function verdictOf({ outcome, certain }: SimulationResult): [string, Style] {
  if (outcome === 'blocked') return certain ? ['blocked', 'red'] : ['may be blocked', 'yellow'];
  return certain ? ['completes', 'green'] : ['may complete', 'yellow'];
}

/** In a rollout or restart, a Pending pod is why its workload is blocked, and has been told as that. */
function pendingToTell({ operation, blocked, unschedulable }: SimulationResult) {
  if (operation === 'drain' || operation === 'upgrade') return unschedulable;
  const told = new Set(blocked.map(keyOf));
  return unschedulable.filter((each) => !told.has(keyOf(each)));
}

function describeRefusal({ pod, node, status, reason }: RefusedPod): string {
  return `${pod} on ${node}: ${status}, since ${reason}`;
}

function autoscalerLines({ summary, steps }: AutoscalerForecast, terminal: Terminal): string[] {
  return [
    ...terminal.wrap(summary, '  '),
    ...capped(steps, ({ atSeconds, replicas, utilisationPercent }) => [
      `${formatDuration(atSeconds).padStart(13)}  ${count(replicas, 'replica')} at ${utilisationPercent}%`,
    ]),
  ];
}

function capped<Item>(items: readonly Item[], linesOf: (item: Item) => string[]): string[] {
  const rest = items.length - MOST_ITEMS;
  return [
    ...items.slice(0, MOST_ITEMS).flatMap(linesOf),
    ...(rest > 0 ? [`  and ${rest} more; --format json has them all`] : []),
  ];
}

/** A long run keeps its trouble and its first steps. */
function stepLines(steps: readonly Step[], terminal: Terminal): string[] {
  const isTrouble = ({ type }: Step) => /^(blocked|refused|timeout|preempted)$/.test(type);
  const byWeight = unique([...steps.filter(isTrouble).slice(0, MOST_STEPS / 2), ...steps]);
  const kept = new Set(byWeight.slice(0, MOST_STEPS));
  const shown = steps.filter((step) => kept.has(step));
  const width = Math.max(0, ...shown.map(({ atSeconds }) => formatDuration(atSeconds).length)) + 2;
  const lines = shown.flatMap(({ atSeconds, message }, at) => {
    const time = shown[at - 1]?.atSeconds === atSeconds ? '' : formatDuration(atSeconds);
    return terminal.wrap(message, `${time.padStart(width)}  `, ' '.repeat(width + 4));
  });
  return shown.length < steps.length
    ? [
        ...lines,
        `  and ${count(steps.length - shown.length, 'other step')}; --format json has them all`,
      ]
    : lines;
}

function blockedLines(blocked: Blocked, terminal: Terminal): string[] {
  const { nodes, certain, reason, message } = blocked;
  const place = nodes.length > 0 ? ` on ${nodesNamed(nodes)}` : '';
  return [
    ...terminal.wrap(
      `${titleOfWorkload(blocked)}${place}${certain ? '' : ' may be blocked'}: ${reason}.`,
      '  - ',
      '    ',
    ),
    ...(message === undefined
      ? []
      : terminal
          .wrap(`Kubernetes says: ${message}`, '    ')
          .map((line) => terminal.paint('dim', line))),
  ];
}

function pendingLines(pending: Unschedulable, terminal: Terminal): string[] {
  const { pods, certain, wasPending, obstacles } = pending;
  const doubt = certain ? '' : ' may stay Pending, depending on where others go';
  const note = wasPending ? '; it had a Pending pod before too' : doubt;
  return [
    ...terminal.wrap(`${titleOfWorkload(pending)}: ${count(pods, 'pod')}${note}`, '  - ', '    '),
    ...obstacles.flatMap(({ nodes, reason }) =>
      terminal.wrap(describeObstacles([{ nodes, reason }]), '      ', '        '),
    ),
  ];
}

function describeDowntime(downtime: Downtime): string {
  const { readyBefore, fewestReady, readyAfter } = downtime;
  const title = titleOfWorkload(downtime);
  const fewer = `ends with ${readyAfter} of its ${readyBefore} ready pods`;
  if (fewestReady > 0) return `${title} ${fewer}`;
  if (readyAfter === 0) return `${title} drops to no ready pod, and stays there`;
  return `${title} drops to no ready pod, and ${readyAfter < readyBefore ? fewer : 'recovers'}`;
}

function describeRollout({
  replicas,
  fewestAvailable,
  mostAlive,
  badImage,
}: RolloutFigures): string[] {
  return [
    `At least ${fewestAvailable} of ${replicas} available throughout.`,
    `At most ${mostAlive} alive at once, if old pods use their whole grace period.`,
    `With an image that never gets ready, it stops at ${count(badImage.newPods, 'new pod')}, and ${badImage.available} of ${replicas} ${badImage.available === 1 ? 'stays' : 'stay'} available. Nothing rolls it back.`,
  ];
}
