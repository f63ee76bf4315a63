import type { Severity } from '../../check-page.ts';

export const SEVERITIES: readonly Severity[] = ['error', 'warning', 'advice'];

const KEYS = [
  'owner',
  'namespace',
  'repository',
  'environment',
  'operation',
  'severity',
  'rule',
  'search',
  'workload',
  'cell',
] as const;

/**
 * The reader's choices, as held in the URL's hash. `severity` is a comma-separated list. `workload`
 * and `cell` say what is open in the drawer, and filter nothing.
 */
export type View = Readonly<Partial<Record<(typeof KEYS)[number], string>>>;

export function currentView(): View {
  const written = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries([...written].filter(([key]) => KEYS.some((each) => each === key)));
}

export function linkTo(view: View): string {
  const entries = KEYS.flatMap((key) => (view[key] === undefined ? [] : [[key, view[key]]]));
  return `#${new URLSearchParams(entries).toString().replaceAll('%2C', ',')}`;
}

export function filtersOf(view: View): View {
  return { ...view, workload: undefined, cell: undefined };
}

/** @param replacesHistory Adds no entry to the browser's history, as suits each keystroke. */
export function change(changes: View, replacesHistory = false): void {
  const link = linkTo({ ...currentView(), ...changes });
  if (replacesHistory) location.replace(link);
  else location.assign(link);
}

export function severitiesOf({ severity }: View, hasAdvice: boolean): Severity[] {
  return SEVERITIES.filter((each) =>
    severity === undefined ? hasAdvice || each !== 'advice' : severity.split(',').includes(each),
  );
}
