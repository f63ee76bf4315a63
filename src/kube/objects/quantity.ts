import { getOrCreate } from '../../base/collections.ts';

/** An exact amount in thousandths of a core or byte. A double could not hold 8 Ei of them. */
export type Quantity = bigint;

export const ONE: Quantity = 1000n;
const LARGEST: Quantity = (2n ** 63n - 1n) * ONE;

const QUANTITY = /^([-+]?)(\d*)(?:\.(\d*))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([-+]?\d+))?$/;
const DECIMAL_EXPONENTS: Readonly<Record<string, number>> = {
  n: -9,
  u: -6,
  m: -3,
  k: 3,
  M: 6,
  G: 9,
  T: 12,
  P: 15,
  E: 18,
};
const BINARY_PREFIXES = 'KMGTPE';

/** Parsing is cached because thousands of containers ask for the same few amounts. */
const cache = new Map<string | number, Quantity | undefined>();
const MAX_CACHE_SIZE = 1000;

/** Reads a quantity as the API server does, rounding up to a thousandth. */
export function parseQuantity(value: unknown): Quantity | undefined {
  if (value === null) return 0n;
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  if (cache.size > MAX_CACHE_SIZE) cache.clear();
  return getOrCreate(cache, value, () => parse(String(value).trim()));
}

function parse(text: string): Quantity | undefined {
  const parts = text === '' ? null : QUANTITY.exec(text);
  if (!parts) return undefined;

  const [, sign, whole = '', fraction = '', binary, decimal, exponent] = parts;
  const digits = whole + fraction;
  const powerOfTwo = binary ? 10 * (BINARY_PREFIXES.indexOf(binary) + 1) : 0;
  const written = DECIMAL_EXPONENTS[decimal ?? ''] ?? Number(exponent ?? 0);
  // Past these bounds the result is the cap or one thousandth, and the power would be huge.
  const power = Math.max(-digits.length - 20, Math.min(25, written + 3 - fraction.length));
  const mantissa = BigInt(digits) << BigInt(powerOfTwo);
  const scale = 10n ** BigInt(Math.abs(power));
  const exact = power >= 0 ? mantissa * scale : (mantissa + scale - 1n) / scale;
  const magnitude = exact > LARGEST ? LARGEST : exact;
  return sign === '-' ? -magnitude : magnitude;
}

/** Formats the shortest usual exact spelling, such as "1500m" of CPU or "512Mi" of memory. */
export function formatQuantity(quantity: Quantity, resource: string): string {
  if (quantity % ONE !== 0n) return `${quantity}m`;
  const whole = quantity / ONE;
  if (whole === 0n || !/memory|storage|hugepages/.test(resource)) return String(whole);
  for (let step = BINARY_PREFIXES.length; step > 0; step--) {
    const prefix = BINARY_PREFIXES.charAt(step - 1);
    const [binary, decimal] = [1024n ** BigInt(step), 1000n ** BigInt(step)];
    if (whole % binary === 0n) return `${whole / binary}${prefix}i`;
    if (whole % decimal === 0n) return `${whole / decimal}${prefix === 'K' ? 'k' : prefix}`;
  }
  return String(whole);
}
