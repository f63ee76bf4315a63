import { groupBy, unique } from '../base/collections.ts';
import { count, list } from '../base/words.ts';
import {
  type Advice,
  keyOf,
  type Sureness,
  titleOfWorkload,
  type WorkloadReference,
} from '../world/troubles.ts';

/** Keeps the last item about each workload. */
export function oneForEachWorkload<Item extends WorkloadReference>(items: readonly Item[]): Item[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

export function titlesOf(references: readonly WorkloadReference[]): string {
  return list(references.map(titleOfWorkload), 3);
}

export function formatAdvice({ target, remedy }: Advice): string {
  return `${target}: ${remedy}`;
}

/** Says each remedy once, and names all that need it, since a plan must leave none out. */
export function changesFrom(advice: readonly Advice[]): string[] {
  return [...groupBy(advice, ({ remedy }) => remedy)].map(([remedy, alike]) =>
    formatAdvice({ target: list(unique(alike.map(({ target }) => target)), Infinity), remedy }),
  );
}

/** Returns a sentence that lists the names to choose from. */
export function thereAre(names: readonly string[]): string {
  if (names.length === 0) return 'There are none.';
  return names.length === 1 ? `There is only ${list(names)}.` : `There are ${list(names, 6)}.`;
}

export function formatNodeNames(names: readonly string[]): string {
  return names.length > 3 ? count(names.length, 'node') : list(names);
}

export function willOrMay({ certain, likely }: Sureness): string {
  if (certain) return 'will';
  return likely ? 'will probably' : 'may';
}

/** Formats "in all 24 trials". */
export function inAllTrials(trials: number): string {
  if (trials === 1) return 'in the only trial';
  return trials === 2 ? 'in both trials' : `in all ${trials} trials`;
}
