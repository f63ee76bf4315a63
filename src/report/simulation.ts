import { unique } from '../base/collections.ts';
import { formatDuration } from '../base/duration.ts';
import { count } from '../base/words.ts';
import type { AutoscalerForecast, RolloutFigures, SimulationResult } from '../simulate/result.ts';
import { describeObstacles } from '../world/scheduling-report.ts';
import {
  type Blocked,
  type Downtime,
  keyOf,
  titleOfWorkload,
  type Unschedulable,
} from '../world/troubles.ts';
import { describeUnseenEntries } from './notes.ts';
import { outageRows, outageSections } from './outage.ts';
import {
  describeBlocked,
  describeFlag,
  describeHold,
  describeRefusal,
  describeRisk,
  troublesToList,
  verdictOf,
} from './simulation-wording.ts';
import { paragraphs, type Terminal } from './terminal.ts';
import { outageTable } from './text/outage-table.ts';
import { timelineLines } from './text/timeline.ts';
import { tellingSteps, troubleFirst } from './trouble-first.ts';

const MOST_STEPS = 30;
const MOST_ITEMS = 15;

/** Formats the verdict, the timeline and steps, each kind of trouble, changes and assumptions. */
export function formatSimulation(result: SimulationResult, terminal: Terminal): string {
  const {
    operation,
    rollout,
    autoscaler,
    refused = [],
    flags = [],
    unremovable = [],
    outages = [],
  } = result;
  const { blocked, unschedulable, downtime } = troublesToList(result);
  const rows = outageRows(outages);
  const bullet = (text: string) => terminal.bullets([text]);
  const assumed = terminal.section('Assumed', terminal.bullets(result.assumptions));
  const [verdict, colour] = verdictOf(result);
  return paragraphs([
    [
      `${terminal.paintBold(colour, verdict)}  ${operation}`,
      ...terminal.wrapStyled('bold', result.summary),
    ],
    ...(outages.length > 1
      ? [outageTable(outages, rows, terminal)]
      : [
          timelineLines(troubleFirst(result), result.seconds, terminal),
          terminal.section('Steps', stepLines(result, terminal)),
        ]),
    ...outageSections(rows).map((section) =>
      terminal.section(
        section.title,
        cappedLines(section.rows, ({ sentence }) => bullet(sentence)),
      ),
    ),
    // Neither this list nor the changes are capped, since planning an upgrade needs them all.
    terminal.section(
      'Blocked',
      blocked.flatMap((each) => blockedLines(each, terminal)),
    ),
    terminal.section('Refused by the kubelet', cappedLines(refused.map(describeRefusal), bullet)),
    terminal.section(
      'Left Pending',
      cappedLines(pendingToShow({ ...result, unschedulable }), (each) =>
        pendingLines(each, terminal),
      ),
    ),
    terminal.section('Downtime', cappedLines(downtime.map(describeDowntime), bullet)),
    terminal.section('Risks', cappedLines(result.risks.map(describeRisk), bullet)),
    terminal.section('Pods', rollout?.replicas ? terminal.bullets(describeRollout(rollout)) : []),
    terminal.section('Autoscaler', autoscaler ? autoscalerLines(autoscaler, terminal) : []),
    terminal.section('kubectl drain needs', terminal.bullets(flags.map(describeFlag))),
    terminal.section('Not scaled down', cappedLines(unremovable.map(describeHold), bullet)),
    terminal.section('To change', terminal.bullets(result.changes)),
    terminal.section(
      'Not seen',
      terminal.bullets(describeUnseenEntries(result.unseen, MOST_ITEMS)),
    ),
    assumed.map((line) => terminal.paint('dim', line)),
  ]);
}

/** In a rollout or restart, leaves out Pending pods that are already listed under "Blocked". */
function pendingToShow({ operation, blocked, unschedulable }: SimulationResult) {
  if (operation === 'drain' || operation === 'upgrade') return unschedulable;
  const listed = new Set(blocked.map(keyOf));
  return unschedulable.filter((each) => !listed.has(keyOf(each)));
}

function autoscalerLines({ summary, steps }: AutoscalerForecast, terminal: Terminal): string[] {
  return [
    ...terminal.wrap(summary, '  '),
    ...cappedLines(steps, ({ atSeconds, replicas, utilisationPercent }) => [
      `${formatDuration(atSeconds).padStart(13)}  ${count(replicas, 'replica')} at ${utilisationPercent}%`,
    ]),
  ];
}

function cappedLines<Item>(items: readonly Item[], linesOf: (item: Item) => string[]): string[] {
  const rest = items.length - MOST_ITEMS;
  return [
    ...items.slice(0, MOST_ITEMS).flatMap(linesOf),
    ...(rest > 0 ? [`  and ${rest} more; --format json has them all`] : []),
  ];
}

/** Lists the steps. Of a long run, it keeps those that show trouble and the earliest others. */
function stepLines(result: SimulationResult, terminal: Terminal): string[] {
  const { steps } = result;
  const byWeight = unique([...tellingSteps(result).slice(0, MOST_STEPS / 2), ...steps]);
  const kept = new Set(byWeight.slice(0, MOST_STEPS));
  const shown = steps.filter((step) => kept.has(step));
  const width = Math.max(0, ...shown.map(({ atSeconds }) => formatDuration(atSeconds).length)) + 2;
  const lines = shown.flatMap(({ atSeconds, message }, at) => {
    const time = shown[at - 1]?.atSeconds === atSeconds ? '' : formatDuration(atSeconds);
    return terminal.wrap(message, `${time.padStart(width)}  `, ' '.repeat(width + 4));
  });
  const omitted = steps.length - shown.length;
  if (omitted === 0) return lines;
  return [...lines, `  and ${count(omitted, 'other step')}; --format json has them all`];
}

function blockedLines(blocked: Blocked, terminal: Terminal): string[] {
  const { message } = blocked;
  const lines = terminal.bullets([describeBlocked(blocked)]);
  if (message === undefined) return lines;
  return [...lines, ...terminal.wrapStyled('dim', `Kubernetes says: ${message}`, '    ')];
}

function pendingLines(pending: Unschedulable, terminal: Terminal): string[] {
  const { pods, certain, likely, wasPending, obstacles } = pending;
  const unproved = likely ? ' in every trial' : ' may stay Pending, depending on where others go';
  const doubt = certain ? '' : unproved;
  const note = wasPending ? '; it had a Pending pod before too' : doubt;
  return [
    ...terminal.bullets([`${titleOfWorkload(pending)}: ${count(pods, 'pod')}${note}`]),
    ...obstacles.flatMap((each) => terminal.wrap(describeObstacles([each]), '      ', '        ')),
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
