import { stripVTControlCharacters } from 'node:util';
import { CAUSE_WORDS } from '../drill/log.ts';
import type { Diagnosis, DrillEvent, DrillResult, Loss, PeakFigures } from '../drill/result.ts';
import { describeRecovery, isTroubleEvent, loadRowOf, measurementsOf } from './drill-wording.ts';
import { paragraphs, printable, type Terminal } from './terminal.ts';
import { drillTimelineLines } from './text/drill-timeline.ts';

const MOST_EVENTS = 30;
const COLOURS = { survives: 'green', fails: 'red', unseen: 'yellow' } as const;

/** Formats the verdict, the timeline and events, the figures, and then each diagnosis. */
export function formatDrill(result: DrillResult, terminal: Terminal): string {
  const { outcome, drill, summary, losses, peak } = result;
  return paragraphs([
    [
      `${terminal.paintBold(COLOURS[outcome], outcome)}  ${drill}`,
      ...terminal.wrapStyled('bold', summary),
    ],
    drillTimelineLines(result, terminal),
    terminal.section('Events', eventLines(result.events, terminal)),
    terminal.section('Load', peak ? loadLines(peak) : []),
    terminal.section('Lost', losses.map(lossLine)),
    terminal.section('Measured', terminal.bullets(measurementsOf(result))),
    ...result.diagnoses.map((diagnosis) => diagnosisLines(diagnosis, terminal)),
    terminal
      .section('Notes', terminal.bullets(result.notes))
      .map((line) => terminal.paint('dim', line)),
  ]);
}

function eventLines(events: readonly DrillEvent[], terminal: Terminal): string[] {
  const candidates = events.length > MOST_EVENTS ? withoutRepeatedLosses(events) : events;
  const shown = candidates.slice(0, MOST_EVENTS);
  const lines = shown.map(({ atSeconds, type, message }) => {
    const line = `${atSeconds.toFixed(1).padStart(7)} s  ${printable(message)}`;
    return isTroubleEvent({ type }) ? terminal.paint('red', line) : line;
  });
  return events.length > shown.length
    ? [...lines, `  and ${events.length - shown.length} more; --format json has them all`]
    : lines;
}

/** Keeps only the first loss of each kind, or a long outage would crowd out its cause and end. */
function withoutRepeatedLosses(events: readonly DrillEvent[]): DrillEvent[] {
  const seen = new Set<string>();
  return events.filter(({ type, pod, message }) => {
    if (type !== 'lost') return true;
    const kind = `${pod} ${message.replace(/^\d+/, '')}`;
    return !seen.has(kind) && seen.add(kind);
  });
}

function lossLine({ count, cause, example }: Loss): string {
  return printable(`${String(count).padStart(7)}  ${CAUSE_WORDS[cause]} (${example})`);
}

function loadLines(peak: PeakFigures): string[] {
  const row = (cells: readonly (string | number)[]) =>
    cells.map((cell) => String(cell).padStart(10)).join('');
  return [
    row(['clients', 'good/s', 'median ms', 'p99 ms', 'shed', 'lost', 'restarts']),
    ...peak.steps.map(loadRowOf).map(row),
    `  ${describeRecovery(peak)}`,
  ];
}

function diagnosisLines({ message, output, rule, fix }: Diagnosis, terminal: Terminal): string[] {
  return [
    ...terminal.wrapStyled('bold', message),
    ...outputLines(output ?? '', terminal),
    ...(rule === undefined ? [] : [`  rule: ${rule}`]),
    ...terminal.wrap(fix, '  fix: ', '       '),
  ];
}

/** Quotes a service's output, without its control characters. */
export function outputLines(output: string, terminal: Terminal): string[] {
  if (output === '') return [];
  const margin = terminal.paint('dim', '  │');
  return output
    .split('\n')
    .map((line) => `${margin} ${printable(stripVTControlCharacters(line))}`.trimEnd());
}
