import { describeObstacles } from '../simulate/aftermath.ts';
import type {
  Blocked,
  Downtime,
  RolloutFigures,
  SimulationResult,
  Step,
  Unschedulable,
} from '../simulate/result.ts';
import { formatDuration, nodesNamed, titleOf } from '../simulate/wording.ts';
import { count } from '../source/words.ts';
import { paragraphs, type Terminal } from './terminal.ts';
import { timelineLines } from './text/timeline.ts';

const MOST_STEPS = 30;
const MOST_ITEMS = 15;

/** The verdict, the timeline and its steps, then each kind of trouble, what to change, and what was assumed. */
export function formatSimulation(result: SimulationResult, terminal: Terminal): string {
  const { outcome, certain, operation, rollout, autoscaler } = result;
  const section = (title: string, lines: readonly string[]) =>
    lines.length > 0 ? [terminal.paint('bold', title), ...lines] : [];
  const bullets = (texts: readonly string[]) =>
    capped(texts, (text) => terminal.wrap(text, '  - ', '    '));
  const verdict =
    outcome === 'completes'
      ? terminal.paint('green', 'completes')
      : terminal.paint(certain ? 'red' : 'yellow', certain ? 'blocked' : 'may be blocked');
  // A rollout's Pending pod is the reason for its stall, and has been told as that.
  const pending = result.unschedulable.filter(
    (each) =>
      operation === 'drain' ||
      operation === 'upgrade' ||
      !result.blocked.some((other) => titleOf(other) === titleOf(each)),
  );
  return paragraphs([
    [
      `${terminal.paint('bold', verdict)}  ${operation}`,
      ...terminal.wrap(result.summary).map((line) => terminal.paint('bold', line)),
    ],
    timelineLines(result.timeline, result.seconds, terminal),
    section('Steps', stepLines(result.steps, terminal)),
    section(
      'Blocked',
      capped(result.blocked, (each) => blockedLines(each, terminal)),
    ),
    section(
      'Refused by the kubelet',
      bullets(
        (result.refused ?? []).map(
          ({ pod, node, status, reason }) => `${pod} on ${node}: ${status}, since ${reason}`,
        ),
      ),
    ),
    section(
      'Left Pending',
      capped(pending, (each) => pendingLines(each, terminal)),
    ),
    section('Downtime', bullets(result.downtime.map(describeDowntime))),
    section('Risks', bullets(result.risks.map((risk) => `${titleOf(risk)} ${risk.reason}`))),
    section('Pods', rollout ? bullets(describeRollout(rollout)) : []),
    section(
      'Autoscaler',
      autoscaler
        ? [
            ...terminal.wrap(autoscaler.summary, '  '),
            ...autoscaler.steps.map(
              (step) =>
                `${formatDuration(step.atSeconds).padStart(12)}  ${count(step.replicas, 'replica')} at ${step.utilisationPercent}%`,
            ),
          ]
        : [],
    ),
    section(
      'kubectl drain needs',
      bullets((result.flags ?? []).map(({ flag, reason }) => `${flag}, which ${reason}`)),
    ),
    section(
      'To change',
      result.changes.flatMap((text) => terminal.wrap(text, '  - ', '    ')),
    ),
    section('Assumed', bullets(result.assumptions)).map((line) => terminal.paint('dim', line)),
  ]);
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
  const kept = new Set(
    [...steps.filter(isTrouble).slice(0, MOST_STEPS / 2), ...steps].slice(
      0,
      steps.length > MOST_STEPS ? MOST_STEPS : undefined,
    ),
  );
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
      `${titleOf(blocked)}${place}${certain ? '' : ' may be blocked'}: ${reason}.`,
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
  const note = wasPending
    ? ', and it had one before'
    : certain
      ? ''
      : ' may be, depending on where others go';
  return [
    ...terminal.wrap(`${titleOf(pending)}: ${count(pods, 'pod')}${note}`, '  - ', '    '),
    ...obstacles.flatMap(({ nodes, reason }) =>
      terminal.wrap(describeObstacles([{ nodes, reason }]), '      ', '        '),
    ),
  ];
}

function describeDowntime(downtime: Downtime): string {
  const { readyBefore, fewestReady, readyAfter } = downtime;
  const ending =
    readyAfter >= readyBefore
      ? 'recovers'
      : readyAfter === 0
        ? 'stays there'
        : `ends with ${readyAfter} of its ${readyBefore}`;
  return fewestReady === 0
    ? `${titleOf(downtime)} drops to no ready pod, and ${ending}`
    : `${titleOf(downtime)} ${ending} ready pods`;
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
