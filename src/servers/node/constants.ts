import type { Node } from 'oxc-parser';
import type { Environment } from '../../container/environment.ts';
import { isKnown } from '../../container/text.ts';
import { dottedName } from './syntax.ts';
import { type Code, type Value, valueOf } from './values.ts';

/** Null for a variable that is not set, and undefined for what we cannot tell. */
type Result = number | string | null | undefined;

const DEEPEST = 8;

const OPERATIONS = new Map<string, (left: number, right: number) => number>([
  ['*', (left, right) => left * right],
  ['/', (left, right) => left / right],
  ['+', (left, right) => left + right],
  ['-', (left, right) => left - right],
]);

/** Evaluates a value as a number, using the container's environment. */
export function numberOf(value: Value, environment: Environment): number | undefined {
  const number = toNumber(evaluate(value, environment, 0));
  return Number.isFinite(number) ? number : undefined;
}

/** Evaluates a value as a string, using the container's environment. */
export function textOf(value: Value, environment: Environment): string | undefined {
  const result = evaluate(value, environment, 0);
  return typeof result === 'string' ? result : undefined;
}

function evaluate(value: Value, environment: Environment, depth: number): Result {
  const inner = (code: Code) =>
    depth < DEEPEST ? evaluate(valueOf(code), environment, depth + 1) : undefined;
  if (value.type === 'code')
    return compute(value.code.node, (node) => inner({ ...value.code, node }));
  if (value.type !== 'external') return undefined;
  const variable = /^process\.env\.(\w+)$/.exec(value.name)?.[1];
  if (variable === undefined) return undefined;
  const text = environment.read(variable);
  if (text === undefined) return value.fallback ? inner(value.fallback) : null;
  return isKnown(text) ? text : undefined;
}

function compute(node: Node, resultOf: (operand: Node) => Result): Result {
  switch (node.type) {
    case 'Literal':
      return typeof node.value === 'number' || typeof node.value === 'string'
        ? node.value
        : undefined;
    case 'LogicalExpression': {
      const left = resultOf(node.left);
      if (left === undefined || node.operator === '&&') return undefined;
      return (node.operator === '??' ? left === null : !left) ? resultOf(node.right) : left;
    }
    case 'ConditionalExpression': {
      const test = resultOf(node.test);
      return test === undefined ? undefined : resultOf(test ? node.consequent : node.alternate);
    }
    case 'BinaryExpression': {
      const operands = [resultOf(node.left), resultOf(node.right)];
      const joinsText = node.operator === '+' && operands.some((each) => typeof each === 'string');
      const [left, right] = operands.map(toNumber);
      if (left === undefined || right === undefined || joinsText) return undefined;
      return OPERATIONS.get(node.operator)?.(left, right);
    }
    case 'UnaryExpression':
      return node.operator === '+' ? toNumber(resultOf(node.argument)) : undefined;
    case 'CallExpression':
      return convert(dottedName(node.callee), node.arguments[0] && resultOf(node.arguments[0]));
    default:
      return undefined;
  }
}

function convert(converter: string, argument: Result): Result {
  if (argument === undefined) return undefined;
  if (converter === 'Number') return toNumber(argument);
  if (/^(Number\.)?parseInt$/.test(converter)) return Number.parseInt(String(argument));
  return /^(Number\.)?parseFloat$/.test(converter)
    ? Number.parseFloat(String(argument))
    : undefined;
}

function toNumber(result: Result): number | undefined {
  return result === undefined ? undefined : Number(result ?? Number.NaN);
}
