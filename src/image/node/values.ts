import type { Node } from 'oxc-parser';
import type { Environment } from '../environment.ts';
import { isKnown } from '../text.ts';
import type { Module } from './modules.ts';
import { bare, dottedName, propertyOf } from './syntax.ts';

/** A piece of syntax, and the file that it is in. */
export interface Code {
  readonly node: Node;
  readonly module: Module;
}

const DEEPEST = 8;

/** What an expression stands for, through variables that are given one value, imports and `bind`. */
export function definitionOf(code: Code, depth = 0): Code {
  const next = depth < DEEPEST ? oneStep({ ...code, node: bare(code.node) }, depth) : undefined;
  return next ? definitionOf(next, depth + 1) : { ...code, node: bare(code.node) };
}

function oneStep({ node, module }: Code, depth: number): Code | undefined {
  if (node.type === 'CallExpression') {
    const { callee } = node;
    const isBound = callee.type === 'MemberExpression' && dottedName(callee.property) === 'bind';
    return isBound ? { node: callee.object, module } : undefined;
  }
  const name = dottedName(node);
  const [first = '', ...rest] = name.split('.');
  const binding = module.bindings.get(first);
  const other = binding && module.imported.get(binding.specifier);
  if (binding && other && rest.length === 0) return exportOf(other, binding.exported);
  if (binding?.exported === 'default' && other && rest.length === 1)
    return exportOf(other, rest[0] ?? '');
  if (binding || name === '') return undefined;
  if (node.type !== 'MemberExpression' || first === 'this') return onlyValue(module, name);
  const object = definitionOf({ node: node.object, module }, depth + 1);
  const property = propertyOf(object.node, rest.at(-1) ?? '');
  return property && { node: property, module: object.module };
}

function exportOf(module: Module, name: string): Code | undefined {
  const property = propertyOf(onlyValue(module, 'default')?.node, name);
  return property ? { node: property, module } : onlyValue(module, name);
}

function onlyValue(module: Module, name: string): Code | undefined {
  const [node, ...others] = module.values.get(name) ?? [];
  return node && others.length === 0 ? { node, module } : undefined;
}

/** The number that an expression comes to, with the container's environment. */
export function numberOf(code: Code, environment: Environment): number | undefined {
  const value = valueOf(code, environment, 0);
  return value === undefined || value === null || Number.isNaN(Number(value))
    ? undefined
    : Number(value);
}

/** Null for a variable that is not set, and undefined for what we cannot tell. */
function valueOf(
  code: Code,
  environment: Environment,
  depth: number,
): number | string | null | undefined {
  const { node, module } = definitionOf(code);
  const of = (inner: Node | undefined) =>
    inner && depth < DEEPEST ? valueOf({ node: inner, module }, environment, depth + 1) : undefined;
  switch (node.type) {
    case 'Literal':
      return typeof node.value === 'number' || typeof node.value === 'string'
        ? node.value
        : undefined;
    case 'MemberExpression': {
      const variable = /^process\.env\.(\w+)$/.exec(dottedName(node))?.[1];
      const value = variable && (environment.read(variable) ?? null);
      return value === null || (value && isKnown(value)) ? value : undefined;
    }
    case 'LogicalExpression': {
      const left = of(node.left);
      if (left === undefined || node.operator === '&&') return undefined;
      return (node.operator === '??' ? left === null : !left) ? of(node.right) : left;
    }
    case 'BinaryExpression': {
      const [left, right] = [of(node.left), of(node.right)];
      if (left === undefined || right === undefined) return undefined;
      const [a, b] = [Number(left), Number(right)];
      return new Map([
        ['*', a * b],
        ['/', a / b],
        ['+', a + b],
        ['-', a - b],
      ]).get(node.operator);
    }
    case 'UnaryExpression':
      return node.operator === '+' ? toNumber(of(node.argument)) : undefined;
    case 'CallExpression':
      return /^(Number|(Number\.)?parse(Int|Float))$/.test(dottedName(node.callee))
        ? toNumber(of(node.arguments[0]))
        : undefined;
    default:
      return undefined;
  }
}

function toNumber(value: number | string | null | undefined): number | undefined {
  return value === undefined ? undefined : Number(value ?? Number.NaN);
}
