import type { Field } from '../../base/field.ts';

/** A number of pods, written as a count or as a percentage of a total. */
export interface Portion {
  readonly amount: number;
  readonly isPercent: boolean;
}

export const LARGEST_INT32 = 2 ** 31 - 1;

export const pods = (amount: number): Portion => ({ amount, isPercent: false });
export const percent = (amount: number): Portion => ({ amount, isPercent: true });

export function parsePortion(value: unknown): Portion | undefined {
  if (typeof value === 'string') {
    return /^\d+%$/.test(value) ? percent(Number.parseInt(value, 10)) : undefined;
  }
  const isCount = typeof value === 'number' && Number.isInteger(value);
  return isCount && value >= 0 && value <= LARGEST_INT32 ? pods(value) : undefined;
}

export function readPortion(field: Field, byDefault: Portion): Portion | undefined {
  return field.isSet ? parsePortion(field.value) : byDefault;
}

export function resolvePortion(portion: Portion, total: number, rounding: 'up' | 'down'): number {
  if (!portion.isPercent) return portion.amount;
  // Multiplying first keeps 7% of 100 at 7; 0.07 * 100 would round up to 8.
  const exact = (portion.amount * total) / 100;
  return rounding === 'up' ? Math.ceil(exact) : Math.floor(exact);
}

export function formatPortion({ amount, isPercent }: Portion): string {
  return isPercent ? `${amount}%` : String(amount);
}
