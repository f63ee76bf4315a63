import { CAUSE_WORDS, killedPodsIn } from '../../drill/log.ts';
import type { DrillEvent, DrillResult, WorkerFigures } from '../../drill/result.ts';
import { CLEAN_ENDING } from '../../drill/worker/diagnose-worker.ts';
import { describeRecovery, isTroubleEvent, loadRowOf, measurementsOf } from '../drill-wording.ts';
import { documentOf } from './document.ts';
import type { EventMark, Figure, Section, Timeline, TrialPage } from './trial-page.ts';

const MARKS: Partial<Record<DrillEvent['type'], EventMark>> = {
  'pre-stop': { sign: 'H', meaning: 'preStop hook', tone: 'plain' },
  signalled: { sign: 'T', meaning: 'stop signal', tone: 'doubtful' },
  'endpoint-removed': { sign: 'E', meaning: 'endpoint removed', tone: 'plain' },
  exited: { sign: 'X', meaning: 'exited', tone: 'plain' },
  killed: { sign: 'K', meaning: 'SIGKILL', tone: 'bad' },
  'probe-failed': { sign: 'P', meaning: 'probe failed', tone: 'bad' },
  restarted: { sign: 'R', meaning: 'restarted', tone: 'bad' },
  frozen: { sign: 'F', meaning: 'frozen', tone: 'doubtful' },
  load: { sign: 'L', meaning: 'the load changes', tone: 'plain' },
};

const TONES = { survives: 'good', fails: 'bad', unseen: 'doubtful' } as const;

export function formatDrillHtml(result: DrillResult): string {
  return documentOf('trial', drillPageOf(result));
}

export function drillPageOf(result: DrillResult): TrialPage {
  return {
    title: `Drill: ${result.drill}`,
    outcome: result.outcome,
    tone: TONES[result.outcome],
    summary: result.summary,
    figures: figuresOf(result),
    problems: [],
    timeline: timelineOf(result),
    sections: sectionsOf(result),
  };
}

function figuresOf({
  requests,
  restarts,
  silentCloses,
  events,
  peak,
  worker,
}: DrillResult): Figure[] {
  if (worker) return workerFiguresOf(worker);
  const { sent, ok, shed, lost } = requests;
  const killed = killedPodsIn(events);
  return [
    { label: 'Requests', value: sent },
    { label: 'Good', value: ok },
    { label: 'Shed', value: shed, tone: shed > 0 ? 'doubtful' : 'plain' },
    { label: 'Lost', value: lost, tone: lost > 0 ? 'bad' : 'plain' },
    ...(silentCloses > 0
      ? [{ label: 'Closed without notice', value: silentCloses, tone: 'bad' } as const]
      : []),
    ...(killed > 0 ? [{ label: 'Pods killed', value: killed, tone: 'bad' } as const] : []),
    { label: 'Restarts', value: restarts },
    ...(peak ? [{ label: 'Most good a second', value: peak.capacity }] : []),
  ];
}

function workerFiguresOf({
  gotSignal,
  stopSeconds,
  ending,
  unfinishedJobs,
}: WorkerFigures): Figure[] {
  const unseen = { value: 'not seen', tone: 'doubtful' } as const;
  return [
    {
      label: 'Got the signal',
      ...(gotSignal === undefined
        ? unseen
        : { value: gotSignal ? 'yes' : 'no', tone: gotSignal ? 'plain' : 'bad' }),
    },
    { label: 'Seconds to stop', value: stopSeconds },
    { label: 'Ended with', value: ending, tone: CLEAN_ENDING.test(ending) ? 'plain' : 'bad' },
    {
      label: 'Jobs left unfinished',
      ...(unfinishedJobs === undefined
        ? unseen
        : { value: unfinishedJobs, tone: unfinishedJobs > 0 ? 'bad' : 'plain' }),
    },
  ];
}

function timelineOf({ seconds, timeline, events, traffic, worker }: DrillResult): Timeline {
  const positions = new Map<string | undefined, number>(timeline.map(({ name }, at) => [name, at]));
  return {
    seconds,
    lanes: timeline,
    states: { ready: worker ? 'running' : 'ready', starting: 'not ready', terminating: 'stopping' },
    events: events.map((event) => ({
      atSeconds: event.atSeconds,
      message: event.message,
      lane: positions.get(event.pod),
      mark: MARKS[event.type],
      isTrouble: isTroubleEvent(event),
    })),
    ...(traffic.intervals.length > 0 && { traffic }),
  };
}

function sectionsOf(result: DrillResult): Section[] {
  const { outcome, diagnoses, losses, peak, notes } = result;
  return [
    {
      title: 'Diagnosis',
      tone: outcome === 'fails' ? 'bad' : 'doubtful',
      reasons: diagnoses.map(({ message, output, rule, fix }) => ({
        text: message,
        output: output?.split('\n'),
        rule,
        fix,
      })),
    },
    {
      title: 'Lost requests',
      columns: ['Cause', 'The first of them', 'Requests'],
      rows: losses.map(({ cause, example, count }) => [CAUSE_WORDS[cause], example, count]),
    },
    {
      title: 'Load',
      columns: ['Clients', 'Good a second', 'Median ms', 'p99 ms', 'Shed', 'Lost', 'Restarts'],
      rows: peak?.steps.map(loadRowOf) ?? [],
    },
    {
      title: 'Measured',
      points: [...measurementsOf(result), ...(peak ? [describeRecovery(peak)] : [])],
    },
    { title: 'Notes', points: notes },
  ];
}
