type TimeUnit = 'ms' | 's' | 'm' | 'h' | 'd';

const UNIT_SECONDS: Readonly<Record<string, number>> = {
  ms: 0.001,
  s: 1,
  m: 60,
  h: 3600,
  d: 86_400,
} satisfies Record<TimeUnit, number>;

/**
 * Adds up the amounts of a duration such as "1m30s". Each program accepts forms of its own, so the
 * caller checks the form first.
 */
export function totalSecondsIn(text: string, bareUnit: TimeUnit = 's'): number {
  let seconds = 0;
  for (const [, amount, unit = bareUnit] of text.matchAll(/([\d.]+)(ms|[smhd])?/g))
    seconds += Number(amount) * (UNIT_SECONDS[unit] ?? 1);
  return seconds;
}

/** Parses a duration as Go writes it: "500ms", "5s" or "1m30s". Go has no days, and wants a unit. */
export function secondsOfDuration(text: string): number | undefined {
  return /^(\d+(\.\d+)?(ms|[smh]))+$/.test(text) ? totalSecondsIn(text) : undefined;
}

/** Formats a duration such as "45 s", "3 min 5 s" or "2 h 10 min". */
export function formatDuration(seconds: number): string {
  const minutes = Math.floor(seconds / 60);
  const rest = (amount: number, unit: string) => (amount > 0 ? ` ${amount} ${unit}` : '');
  if (minutes < 2) return `${seconds} s`;
  if (minutes < 120) return `${minutes} min${rest(seconds % 60, 's')}`;
  return `${Math.floor(minutes / 60)} h${rest(minutes % 60, 'min')}`;
}
