import type { SyntaxNode } from '../../syntax/syntax-node.ts';
import { argumentsIn } from './syntax.ts';
import type { Values } from './values.ts';

const NANOSECONDS = new Map([
  ['time.Nanosecond', 1],
  ['time.Microsecond', 1e3],
  ['time.Millisecond', 1e6],
  ['time.Second', 1e9],
  ['time.Minute', 60e9],
  ['time.Hour', 3600e9],
]);
const MAX_DEPTH = 12;

/** Returns the number that an expression always has. One that is assigned twice is unknown. */
export function numberOf(
  values: Values,
  node: SyntaxNode | undefined,
  depth = 0,
): number | undefined {
  const [value, other] = values.madeBy(node);
  if (!value || other || depth > MAX_DEPTH) return undefined;
  const inner = (part: SyntaxNode | undefined) => numberOf(values, part, depth + 1) ?? NaN;
  let number = NANOSECONDS.get(values.makerOf(value) ?? '') ?? NaN;
  if (/^(int|float)_literal$/.test(value.type)) number = Number(value.text.replaceAll('_', ''));
  else if (value.type === 'call_expression' && values.makerOf(value) === 'time.Duration')
    number = inner(argumentsIn(value)[0]);
  else if (value.type === 'binary_expression') {
    const [a, b] = [inner(value.child('left')), inner(value.child('right'))];
    const results: Record<string, number> = { '*': a * b, '+': a + b, '-': a - b, '/': a / b };
    number = results[value.child('operator')?.text ?? ''] ?? NaN;
  }
  return Number.isFinite(number) ? number : undefined;
}

/** Returns the length of a `time.Duration`. */
export function secondsOf(values: Values, node: SyntaxNode | undefined): number | undefined {
  const nanoseconds = numberOf(values, node);
  return nanoseconds === undefined ? undefined : nanoseconds / 1e9;
}
