// The words of an outage, which the text and HTML reports share.
import { compareText, groupBy } from '../base/collections.ts';
import { formatDuration } from '../base/duration.ts';
import type { Outage, OutageImpact } from '../simulate/result.ts';
import { keyOf, titleOfWorkload } from '../world/troubles.ts';

/** How bad an impact is: no ready pod in the end, a lasting loss or a gap, or a dip that heals. */
export type Gravity = 'bad' | 'doubtful' | 'accent';

const GRAVITIES: readonly Gravity[] = ['bad', 'doubtful', 'accent'];

export function gravityOf({ state, likely, degradedSeconds }: OutageImpact): Gravity {
  if (state === 'down' && likely) return 'bad';
  return state === 'degraded' && degradedSeconds !== undefined ? 'accent' : 'doubtful';
}

/** Formats a table cell such as "down", "down 6 min" or "2/3 for 6 min". */
export function impactInBrief(impact: OutageImpact): string {
  const { state, likely, readyBefore, fewestReady, readyAfter, degradedSeconds } = impact;
  const roughly = (seconds = 0) =>
    formatDuration(seconds < 120 ? seconds : Math.round(seconds / 60) * 60);
  if (state === 'down') return likely ? 'down' : 'may be down';
  if (state === 'interrupted') return `down ${roughly(impact.downSeconds)}`;
  if (degradedSeconds === undefined) return `stays ${readyAfter}/${readyBefore}`;
  return `${fewestReady}/${readyBefore} for ${roughly(degradedSeconds)}`;
}

function describeState(impact: OutageImpact): string {
  const { state, likely, readyBefore, fewestReady, readyAfter, degradedSeconds } = impact;
  const ofAll = (ready: number) => `${ready} of ${readyBefore} pods`;
  const stays = likely ? 'stays' : 'may stay';
  if (state === 'down') return `${stays} down`;
  const gap = `is down for ${formatDuration(impact.downSeconds ?? 0)}`;
  if (degradedSeconds === undefined)
    return `${state === 'interrupted' ? `${gap}, and ` : ''}${stays} at ${ofAll(readyAfter)}`;
  if (state === 'interrupted') return gap;
  return `drops to ${ofAll(fewestReady)}, and has all back after ${formatDuration(degradedSeconds)}`;
}

export interface OutageRow {
  readonly title: string;
  /** One for each outage, which is undefined where the workload loses no pod. */
  readonly impacts: readonly (OutageImpact | undefined)[];
  readonly worst: OutageImpact;
  /** The worst case as a sentence, which names its outage if there are several. */
  readonly sentence: string;
}

/** Returns a row for each workload that some outage hits, the worst first. */
export function outageRows(outages: readonly Outage[]): OutageRow[] {
  const rankOf = (impact: OutageImpact) =>
    2 * GRAVITIES.indexOf(gravityOf(impact)) + Number(impact.fewestReady > 0);
  const hits = outages.flatMap(({ name, workloads }) =>
    workloads.map((impact) => ({ name, impact })),
  );
  return [...groupBy(hits, ({ impact }) => keyOf(impact)).values()]
    .flatMap((own) => {
      const [first] = own.toSorted(
        ({ impact: a }, { impact: b }) =>
          rankOf(a) - rankOf(b) || (b.downSeconds ?? 0) - (a.downSeconds ?? 0),
      );
      if (!first) return [];
      const { name, impact: worst } = first;
      const title = titleOfWorkload(worst);
      const where = outages.length > 1 ? `Without ${name}, ` : '';
      return {
        title,
        impacts: outages.map((outage) => own.find((each) => each.name === outage.name)?.impact),
        worst,
        sentence: `${where}${title} ${describeState(worst)}: ${worst.reason}.`,
      };
    })
    .toSorted((a, b) => rankOf(a.worst) - rankOf(b.worst) || compareText(a.title, b.title));
}

/** Sorts rows under the headings of a report. */
export function outageSections(rows: readonly OutageRow[]) {
  const inState = (state: OutageImpact['state']) =>
    rows.filter(({ worst }) => worst.state === state);
  return [
    { title: 'Down', gravity: 'bad', rows: inState('down') },
    { title: 'Down for a while', gravity: 'doubtful', rows: inState('interrupted') },
    { title: 'Degraded', gravity: 'doubtful', rows: inState('degraded') },
  ] as const;
}
