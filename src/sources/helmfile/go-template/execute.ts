import { isMapping } from '../../../base/field.ts';
import { LIMITS } from '../../../base/limits.ts';
import { type Node, type Operand, parseTemplate, type Pipeline } from './parse.ts';
import {
  asCount,
  asList,
  isTrue,
  printed,
  sortedEntriesOf,
  TemplateError,
  tooLarge,
} from './values.ts';

export type TemplateFunction = (...args: unknown[]) => unknown;

const MOST_STEPS = 2_000_000;
const MOST_CHARACTERS = 2 ** 26;

/** The variables of one block. The dot is one of them. */
interface Scope {
  readonly variables: Map<string, unknown>;
  readonly outer?: Scope;
}

type Jump = 'break' | 'continue' | undefined;

/** Evaluates Go templates with `missingkey=error`. A template can do only what the given functions do. */
export class Execution {
  readonly #definitions = new Map<string, readonly Node[]>();
  #steps = 0;
  #characters = 0;
  #depth = 0;

  constructor(private readonly functionNamed: (name: string) => TemplateFunction | undefined) {}

  define(text: string): void {
    parseTemplate(text, this.#definitions);
  }

  /** @throws TemplateError */
  render(text: string, data: unknown): string {
    return this.#call(parseTemplate(text, this.#definitions), data);
  }

  include(name: string, data: unknown): string {
    const nodes = this.#definitions.get(name);
    if (!nodes) throw new TemplateError('fails', 'a template that is not defined');
    return this.#call(nodes, data);
  }

  #call(nodes: readonly Node[], data: unknown): string {
    if (++this.#depth > LIMITS.includeDepth) throw tooLarge();
    const output: string[] = [];
    const variables = new Map(Object.entries({ '.': data, $: data }));
    this.#run(nodes, { variables }, output);
    this.#depth--;
    return output.join('');
  }

  #count<Value>(value: Value): Value {
    if (typeof value === 'string') this.#characters += value.length;
    this.#steps += Array.isArray(value) ? 1 + value.length : 1;
    if (this.#steps > MOST_STEPS || this.#characters > MOST_CHARACTERS) throw tooLarge();
    return value;
  }

  #run(nodes: readonly Node[], scope: Scope, output: string[]): Jump {
    for (const node of nodes) {
      const jump = this.#step(node, scope, output);
      if (jump) return jump;
    }
    return undefined;
  }

  #step(node: Node, scope: Scope, output: string[]): Jump {
    switch (node.type) {
      case 'break':
      case 'continue':
        return node.type;
      case 'text':
        output.push(this.#count(node.text));
        break;
      case 'template':
        output.push(this.include(node.name, this.#bound(node.pipeline, scope)));
        break;
      case 'print': {
        const value = this.#bound(node.pipeline, scope);
        if (node.pipeline.variables.length === 0)
          output.push(this.#count(value === null ? '<no value>' : printed(value)));
        break;
      }
      case 'if':
      case 'with': {
        const inner = within(scope);
        const value = this.#bound(node.pipeline, inner);
        if (node.type === 'with' && isTrue(value)) inner.variables.set('.', value);
        return this.#run(isTrue(value) ? node.body : node.otherwise, inner, output);
      }
      case 'range': {
        const entries = entriesOf(this.#valueOf(node.pipeline, scope));
        for (const entry of entries) {
          const inner = within(scope);
          inner.variables.set('.', this.#count(entry)[1]);
          const { variables } = node.pipeline;
          variables.forEach((name, at) =>
            inner.variables.set(name, entry.at(at - variables.length)),
          );
          if (this.#run(node.body, inner, output) === 'break') break;
        }
        if (entries.length === 0) return this.#run(node.otherwise, within(scope), output);
      }
    }
    return undefined;
  }

  #bound(pipeline: Pipeline, scope: Scope): unknown {
    const value = this.#valueOf(pipeline, scope);
    for (const name of pipeline.variables)
      (pipeline.isAssignment ? holderOf(name, scope) : scope).variables.set(name, value);
    return value;
  }

  #valueOf({ commands }: Pipeline, scope: Scope): unknown {
    let piped: unknown[] = [];
    for (const [head, ...operands] of commands)
      piped = [head ? this.#operand(head, scope, operands, piped) : null];
    return piped[0];
  }

  #operand(operand: Operand, scope: Scope, args: Operand[] = [], piped: unknown[] = []): unknown {
    let value: unknown;
    if (operand.type === 'function') value = this.#apply(operand.name, scope, args, piped);
    else if (args.length + piped.length > 0) throw new TemplateError('unsupported', 'a method');
    else if (operand.type === 'constant') value = operand.value;
    else if (operand.type === 'group') value = this.#bound(operand.pipeline, scope);
    else value = holderOf(operand.name, scope).variables.get(operand.name);
    for (const key of operand.fields) {
      if (!isMapping(value) || !Object.hasOwn(value, key))
        throw new TemplateError('fails', `no value for .${operand.fields.join('.')}`);
      value = value[key];
    }
    return this.#count(value ?? null);
  }

  #apply(name: string, scope: Scope, args: readonly Operand[], piped: unknown[]): unknown {
    if (name === 'and' || name === 'or') {
      let value: unknown;
      for (const each of args) {
        value = this.#operand(each, scope);
        if (isTrue(value) === (name === 'or')) return value;
      }
      return piped.length > 0 ? piped[0] : value;
    }
    const apply = this.functionNamed(name);
    if (!apply) throw new TemplateError('unsupported', name);
    return apply(...args.map((each) => this.#operand(each, scope)), ...piped);
  }
}

function within(outer: Scope): Scope {
  return { variables: new Map(), outer };
}

function holderOf(name: string, scope: Scope): Scope {
  if (scope.variables.has(name)) return scope;
  if (!scope.outer) throw new TemplateError('invalid', `${name} is not declared`);
  return holderOf(name, scope.outer);
}

function entriesOf(value: unknown): [unknown, unknown][] {
  if (isMapping(value)) return sortedEntriesOf(value);
  if (typeof value === 'number') return Array.from({ length: asCount(value) }, (_, at) => [at, at]);
  return [...asList(value ?? []).entries()];
}
