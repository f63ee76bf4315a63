import type { TestExpression } from 'unbash';
import { matchesShellPattern } from '../../base/wildcard.ts';
import { resolvePath } from '../files.ts';
import { isKnown, UNKNOWN } from '../text.ts';
import { expandWord } from './expand.ts';
import type { State } from './state.ts';

const MOST_OPERANDS = 64;

/** The result of a condition, which is undefined if it is only decided when the container runs. */
export type Truth = boolean | undefined;

export function not(truth: Truth): Truth {
  return truth === undefined ? undefined : !truth;
}

/** Whether the latest command is known to have succeeded. */
export function truthOf({ succeeded }: State): Truth {
  return succeeded === 'presumed' ? undefined : succeeded;
}

export function some(truths: readonly Truth[]): Truth {
  return truths.includes(true) || (truths.includes(undefined) ? undefined : false);
}

function every(truths: readonly Truth[]): Truth {
  return not(some(truths.map(not)));
}

export function matchesPattern(value: string, pattern: string): Truth {
  if (pattern === '*') return true;
  const isExtended = /[?*+@!]\(/.test(pattern);
  return isKnown(value + pattern) && !isExtended ? matchesShellPattern(value, pattern) : undefined;
}

/** Evaluates the arguments of `test`, or of `[` without the closing bracket. */
export function test(args: readonly string[], state: State): Truth {
  if (args.length > MOST_OPERANDS || args.includes('(')) return undefined;
  const [first = '', second = '', third = ''] = args;
  for (const [joiner, combine] of [
    ['-o', some],
    ['-a', every],
  ] as const) {
    const at = args.length > 3 ? args.indexOf(joiner) : -1;
    if (at > 0) return combine([test(args.slice(0, at), state), test(args.slice(at + 1), state)]);
  }
  if (args.length > 1 && first === '!') return not(test(args.slice(1), state));
  if (args.length < 2) return unary('-n', first, state);
  if (args.length === 2) return unary(first, second, state);
  return args.length === 3 ? binary(first, second, third) : undefined;
}

/** Evaluates the expression inside `[[ ]]`. */
export function testExpression(node: TestExpression, state: State): Truth {
  switch (node.type) {
    case 'TestUnary':
      return unary(node.operator, expandWord(node.operand, state), state);
    case 'TestBinary': {
      const [left, right] = [expandWord(node.left, state), expandWord(node.right, state)];
      if (!/^[=!]?=$/.test(node.operator)) return binary(left, node.operator, right);
      const matches = matchesPattern(left, right);
      return node.operator === '!=' ? not(matches) : matches;
    }
    case 'TestLogical': {
      const truths = node.operands.map((operand) => testExpression(operand, state));
      return node.operator === '&&' ? every(truths) : some(truths);
    }
    case 'TestNot': {
      const truth = testExpression(node.operand, state);
      return node.negations.length % 2 === 1 ? not(truth) : truth;
    }
    case 'TestGroup':
      return testExpression(node.expression, state);
  }
}

function unary(operator: string, operand: string, state: State): Truth {
  if (operator === '-z') return not(unary('-n', operand, state));
  if (operator === '-n')
    return operand.replaceAll(UNKNOWN, '') !== '' || (operand === '' ? false : undefined);
  // A file that we do not know of may still be there.
  const isFile = state.files.read(resolvePath(state.folder, operand)) !== undefined;
  return /^-[efr]$/.test(operator) && isFile ? true : undefined;
}

function binary(left: string, operator: string, right: string): Truth {
  const order = Math.sign(Number(left) - Number(right));
  if (!isKnown(left + right) || (operator.startsWith('-') && Number.isNaN(order))) return undefined;
  const truths = new Map([
    ['=', left === right],
    ['==', left === right],
    ['!=', left !== right],
    ['-eq', order === 0],
    ['-ne', order !== 0],
    ['-lt', order < 0],
    ['-le', order <= 0],
    ['-gt', order > 0],
    ['-ge', order >= 0],
  ]);
  return truths.get(operator);
}
