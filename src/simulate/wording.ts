import { count, list } from '../base/words.ts';
import { keyOf, titleOfWorkload, type WorkloadReference } from '../world/troubles.ts';

/** Of several about one workload, the last is kept. */
export function oneForEachWorkload<Item extends WorkloadReference>(items: readonly Item[]): Item[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

export function titlesOf(references: readonly WorkloadReference[]): string {
  return list(references.map(titleOfWorkload), 3);
}

/** "45 s", "3 min 5 s", "2 h 10 min". */
export function formatDuration(seconds: number): string {
  const minutes = Math.floor(seconds / 60);
  const rest = (amount: number, unit: string) => (amount > 0 ? ` ${amount} ${unit}` : '');
  if (minutes < 2) return `${seconds} s`;
  if (minutes < 120) return `${minutes} min${rest(seconds % 60, 's')}`;
  return `${Math.floor(minutes / 60)} h${rest(minutes % 60, 'min')}`;
}

/** What there is to choose from, as a sentence. */
export function thereAre(names: readonly string[]): string {
  if (names.length === 0) return 'There are none.';
  return names.length === 1 ? `There is only ${list(names)}.` : `There are ${list(names, 6)}.`;
}

export function nodesNamed(names: readonly string[]): string {
  return names.length > 3 ? count(names.length, 'node') : list(names);
}
