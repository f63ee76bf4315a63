const UNIT_SECONDS: Readonly<Record<string, number>> = { ms: 0.001, s: 1, m: 60, h: 3600 };

/** Parses a duration with units, as Go writes it: "500ms", "5s" or "1m30s". */
export function secondsOfDuration(text: string): number | undefined {
  if (!/^(\d+(\.\d+)?(ms|[smh]))+$/.test(text)) return undefined;
  let seconds = 0;
  for (const [, amount, unit = ''] of text.matchAll(/([\d.]+)(ms|[smh])/g))
    seconds += Number(amount) * (UNIT_SECONDS[unit] ?? 1);
  return seconds;
}

/** Formats a duration such as "45 s", "3 min 5 s" or "2 h 10 min". */
export function formatDuration(seconds: number): string {
  const minutes = Math.floor(seconds / 60);
  const rest = (amount: number, unit: string) => (amount > 0 ? ` ${amount} ${unit}` : '');
  if (minutes < 2) return `${seconds} s`;
  if (minutes < 120) return `${minutes} min${rest(seconds % 60, 's')}`;
  return `${Math.floor(minutes / 60)} h${rest(minutes % 60, 'min')}`;
}
