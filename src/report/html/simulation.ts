import { formatDuration } from '../../base/duration.ts';
import { count } from '../../base/words.ts';
import { hasOutage } from '../../simulate/exit-code.ts';
import type { SimulationResult } from '../../simulate/result.ts';
import { describeObstacles } from '../../world/scheduling-report.ts';
import { type Blocked, titleOfWorkload, type Unschedulable } from '../../world/troubles.ts';
import { describeUnseenEntries } from '../notes.ts';
import { gravityOf, impactInBrief, outageRows, outageSections } from '../outage.ts';
import {
  describeBlocked,
  describeFlag,
  describeHold,
  describeRefusal,
  describeRisk,
  troublesToList,
  verdictOf,
} from '../simulation-wording.ts';
import { documentOf } from './document.ts';
import { problemRemarks } from './remarks.ts';
import { momentOf, simulationTimelineOf } from './simulation-timeline.ts';
import type { Figure, Reason, Section, TrialPage } from './trial-page.ts';

export function formatSimulationHtml(result: SimulationResult): string {
  return documentOf('trial', simulationPageOf(result));
}

export function simulationPageOf(result: SimulationResult): TrialPage {
  const [outcome, colour] = verdictOf(result);
  const tone = result.outcome === 'blocked' || hasOutage(result) ? 'bad' : 'good';
  return {
    title: `Simulated ${result.operation}`,
    outcome,
    tone: result.likely && colour !== 'yellow' ? tone : 'doubtful',
    summary: result.summary,
    figures: figuresOf(result),
    problems: problemRemarks(result.problems),
    overview: overviewOf(result),
    timeline: simulationTimelineOf(result),
    sections: sectionsOf(result),
  };
}

function overviewOf({ outages = [] }: SimulationResult): Section[] {
  const rows = outageRows(outages);
  const table = {
    title: 'Workloads against zones',
    columns: ['Workload', ...outages.map(({ name }) => name)],
    rows: rows.map(({ title, impacts }) => [
      title,
      ...impacts.map((impact) =>
        impact
          ? { text: impactInBrief(impact), tone: gravityOf(impact) }
          : { text: 'loses no pod', tone: 'good' as const },
      ),
    ]),
  };
  return [
    ...(outages.length > 1 ? [table] : []),
    ...outageSections(rows).map(({ title, gravity, rows: own }) => ({
      title,
      tone: gravity,
      reasons: own.map(({ sentence, worst }) => ({
        text: sentence,
        ...(gravityOf(worst) !== 'accent' && { fix: worst.help }),
      })),
    })),
  ];
}

function figuresOf(result: SimulationResult): Figure[] {
  const { seconds, blocked, unschedulable, downtime, rollout } = result;
  const trouble = (label: string, { length }: readonly unknown[]): Figure => ({
    label,
    value: length,
    tone: length > 0 ? 'bad' : 'plain',
  });
  if (result.outages)
    return outageSections(outageRows(result.outages)).map(({ title, gravity, rows }) => ({
      label: title,
      value: rows.length,
      tone: rows.length > 0 ? gravity : 'plain',
    }));
  const moment = momentOf(result);
  return [
    moment
      ? { label: `${moment.label} after`, value: formatDuration(moment.atSeconds) }
      : { label: 'Simulated time', value: formatDuration(seconds) },
    trouble('Workloads blocked', blocked),
    trouble('Left Pending', unschedulable),
    trouble('With downtime', downtime),
    ...(rollout?.replicas
      ? [
          { label: 'Fewest available', value: `${rollout.fewestAvailable} of ${rollout.replicas}` },
          { label: 'Most alive at once', value: rollout.mostAlive },
        ]
      : []),
  ];
}

function sectionsOf(result: SimulationResult): Section[] {
  const { rollout, autoscaler, refused = [], flags = [], unremovable = [] } = result;
  const { blocked, unschedulable, downtime } = troublesToList(result);
  return [
    { title: 'Blocked', tone: 'bad', reasons: blocked.map(whyBlocked) },
    {
      title: 'Refused by the kubelet',
      tone: 'bad',
      reasons: refused.map((pod) => ({ text: `${describeRefusal(pod)}.` })),
    },
    { title: 'Left Pending', tone: 'bad', reasons: unschedulable.map(whyPending) },
    {
      title: 'Downtime',
      columns: ['Workload', 'Ready before', 'Fewest ready', 'Ready after'],
      rows: downtime.map((each) => [
        titleOfWorkload(each),
        each.readyBefore,
        each.fewestReady,
        each.readyAfter,
      ]),
    },
    {
      title: 'Risks',
      tone: 'doubtful',
      reasons: result.risks.map((risk) => ({ text: describeRisk(risk) })),
    },
    {
      title: 'With an image that never gets ready',
      points: rollout?.replicas
        ? [
            `The rollout stops at ${count(rollout.badImage.newPods, 'new pod')}, with ${rollout.badImage.available} of ${rollout.replicas} available. Nothing rolls it back.`,
          ]
        : [],
    },
    { title: 'Autoscaler', points: autoscaler ? [autoscaler.summary] : [] },
    {
      title: 'Scaling steps',
      columns: ['After', 'Replicas', 'CPU %'],
      rows: (autoscaler?.steps ?? []).map(({ atSeconds, replicas, utilisationPercent }) => [
        formatDuration(atSeconds),
        replicas,
        utilisationPercent,
      ]),
    },
    { title: 'kubectl drain needs', points: flags.map(describeFlag) },
    { title: 'Not scaled down', points: unremovable.map(describeHold) },
    { title: 'To change', points: result.changes },
    { title: 'Not seen', points: describeUnseenEntries(result.unseen, Infinity) },
    { title: 'Assumed', points: result.assumptions },
  ];
}

function whyBlocked(blocked: Blocked): Reason {
  const { message, help } = blocked;
  return {
    text: describeBlocked(blocked),
    details: message === undefined ? [] : [`Kubernetes says: ${message}`],
    fix: help,
  };
}

function whyPending(pending: Unschedulable): Reason {
  const { pods, likely, wasPending, obstacles, help } = pending;
  return {
    text: `${titleOfWorkload(pending)}: ${count(pods, 'pod')}${likely ? '' : ', depending on where others go'}.`,
    details: [
      ...obstacles.map((each) => describeObstacles([each])),
      ...(wasPending ? ['It had a Pending pod before too.'] : []),
    ],
    fix: help,
  };
}
