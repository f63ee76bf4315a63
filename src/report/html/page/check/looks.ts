import type { Severity, Verdict, WorkloadEntry } from '../../check-page.ts';
import type { Tone } from '../../trial-page.ts';
import { html } from '../dom.ts';

export const SEVERITY_TONES: Readonly<Record<Severity, Tone>> = {
  error: 'bad',
  warning: 'doubtful',
  advice: 'plain',
};

export const VERDICTS: Readonly<Record<Verdict, { readonly tone: Tone; readonly word: string }>> = {
  fails: { tone: 'bad', word: 'fails' },
  'at-risk': { tone: 'doubtful', word: 'at risk' },
  clear: { tone: 'good', word: 'clear' },
};

export function nameOf({ kind, namespace, name }: WorkloadEntry): string {
  return `${kind} ${namespace === '' || namespace === 'default' ? '' : `${namespace}/`}${name}`;
}

export function tallyOf(verdicts: readonly (Verdict | undefined)[]): Record<Verdict, number> {
  const tally = { fails: 0, 'at-risk': 0, clear: 0 };
  for (const verdict of verdicts) if (verdict) tally[verdict]++;
  return tally;
}

export function worstOf({ verdicts }: WorkloadEntry): Verdict {
  if (verdicts.includes('fails')) return 'fails';
  return verdicts.includes('at-risk') ? 'at-risk' : 'clear';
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
  return bar({ bad: tally.fails, doubtful: tally['at-risk'], good: tally.clear });
}
