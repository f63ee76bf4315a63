import type { CheckPage, Severity, Verdict, WorkloadEntry } from '../../check-page.ts';
import type { Tone } from '../../trial-page.ts';
import { html } from '../dom.ts';
import { breakable } from '../words.ts';

export const SEVERITY_TONES: Readonly<Record<Severity, Tone>> = {
  error: 'bad',
  warning: 'doubtful',
  advice: 'plain',
};

interface Look {
  readonly tone: Tone;
  readonly word: string;
  /** Tells apart the verdicts that share a tone. */
  readonly shape?: string;
}

export const VERDICTS: Readonly<Record<Verdict, Look>> = {
  fails: { tone: 'bad', word: 'fails' },
  'at-risk': { tone: 'doubtful', word: 'at risk' },
  down: { tone: 'accent', word: 'down' },
  unseen: { tone: 'plain', word: 'not seen', shape: '?' },
  clear: { tone: 'good', word: 'clear' },
  'not-applicable': { tone: 'absent', word: 'n/a' },
};

export function nameOf({ kind, namespace, name }: WorkloadEntry): string {
  return `${kind} ${namespace === '' || namespace === 'default' ? '' : `${namespace}/`}${name}`;
}

/** Tells a workload from its namesakes in other environments. */
export function fullNameOf(workload: WorkloadEntry): string {
  return `${nameOf(workload)}${workload.environment === undefined ? '' : ` in ${workload.environment}`}`;
}

export function environmentTag(environment: string | undefined): HTMLElement | undefined {
  return environment === undefined
    ? undefined
    : html('span', { class: 'environment' }, breakable(environment));
}

export function tallyOf(verdicts: readonly (Verdict | undefined)[]): Record<Verdict, number> {
  const tally = { fails: 0, 'at-risk': 0, down: 0, unseen: 0, clear: 0, 'not-applicable': 0 };
  for (const verdict of verdicts) if (verdict) tally[verdict]++;
  return tally;
}

export function worstOf({ verdicts }: WorkloadEntry): Verdict {
  const worstFirst = ['fails', 'at-risk', 'down', 'unseen'] as const;
  return worstFirst.find((verdict) => verdicts.includes(verdict)) ?? 'clear';
}

/**
 * Whether a rule lacked something of a workload. A note says so even where worse verdicts cover
 * every `?`, and a result that the first release saved has the verdicts alone.
 */
export function isPartlyUnseen({ verdicts, notes }: WorkloadEntry, { causes }: CheckPage): boolean {
  return (
    verdicts.includes('unseen') || notes.some(({ cause }) => causes[cause]?.verdict === 'unseen')
  );
}

/** Draws a stacked bar. Screen readers skip it, since it repeats the numbers beside it. */
export function bar(parts: Partial<Record<Tone, number>>): HTMLElement {
  const segments = Object.entries(parts)
    .filter(([, amount]) => amount > 0)
    .map(([tone, amount]) => {
      const segment = html('span', { class: tone });
      segment.style.flexGrow = String(amount);
      return segment;
    });
  return html('span', { class: 'bar', 'aria-hidden': 'true' }, segments);
}

export function verdictBar(tally: Readonly<Record<Verdict, number>>): HTMLElement {
  return bar({
    bad: tally.fails,
    doubtful: tally['at-risk'],
    accent: tally.down,
    plain: tally.unseen,
    good: tally.clear,
  });
}
