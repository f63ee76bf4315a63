import type { Environment } from '../../container/environment.ts';
import { isKnown, UNKNOWN, type Written } from '../../container/text.ts';
import { calculate, type Constant, isTrue, textOf } from '../syntax/constants.ts';
import { NodeEvaluator } from '../syntax/node-evaluator.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';
import { bindingsOf, SCOPES } from './bindings.ts';

const MAX_DEPTH = 60;
const READS_ENVIRONMENT = /^(os\.)?(getenv|environ\.get)$/;
const LOOPS = ['for_statement', 'while_statement'];
/** Blocks that may or may not run, whatever we know. */
const UNCERTAIN = new Set([...LOOPS, 'try_statement', 'match_statement']);

/** Works out the expressions of Python source. What is only decided when it runs is UNKNOWN. */
export class PythonValues {
  readonly #values = new NodeEvaluator<Constant>(
    (node) => this.#evaluate(node),
    UNKNOWN,
    MAX_DEPTH,
  );

  constructor(private readonly environment: Environment) {}

  /** Returns the value of an expression. `None` is null, and a string may be partly UNKNOWN. */
  of(node: SyntaxNode | undefined): Constant {
    return this.#values.of(node);
  }

  numberOf(node: SyntaxNode | undefined): number | undefined {
    const value = this.of(node);
    return typeof value === 'number' ? value : undefined;
  }

  /** Returns what a name holds once a module has run, or undefined if the module does not set it. */
  variable(module: SyntaxNode, name: string): Written<Constant> | undefined {
    return this.#lastOf(bindingsOf(module, name), module);
  }

  /** Whether the conditions around a node let it run. Those that also hold `from` are left out. */
  isReached(node: SyntaxNode, from?: SyntaxNode): boolean | undefined {
    let isSure = true;
    for (let inner = node; inner.parent; inner = inner.parent) {
      if (from && inner.contains(from)) break;
      if (UNCERTAIN.has(inner.type)) isSure = false;
      if (inner.parent.type !== 'if_statement' || inner.field === 'condition') continue;
      const isTaken = this.#isTaken(inner, inner.parent);
      if (isTaken === false) return false;
      isSure &&= isTaken === true;
    }
    return isSure || undefined;
  }

  #isTaken(branch: SyntaxNode, statement: SyntaxNode): boolean | undefined {
    let isSure = true;
    for (const clause of [statement, ...statement.childrenIn('alternative')]) {
      const condition = clause.child('condition');
      const isMet = condition ? isTrue(this.of(condition)) : true;
      if (clause === branch || branch.field === 'consequence')
        return isMet && (isSure || undefined);
      if (isMet) return false;
      isSure &&= isMet === false;
    }
    return undefined;
  }

  #lastOf(bindings: readonly SyntaxNode[], use: SyntaxNode): Written<Constant> | undefined {
    const shared = bindings.find(({ type }) => /^(global|nonlocal)_statement$/.test(type));
    if (shared) return { value: UNKNOWN, at: shared.at };
    for (const binding of bindings.toReversed()) {
      const isReached = this.isReached(binding, use);
      if (isReached === false) continue;
      const isPlain = binding.type === 'assignment' && binding.child('left')?.type === 'identifier';
      if (isPlain && !binding.child('right')) continue;
      return { value: isPlain && isReached ? this.of(binding) : UNKNOWN, at: binding.at };
    }
    return undefined;
  }

  #name(use: SyntaxNode): Constant {
    const own = use.ancestor(...SCOPES);
    const loop = use.ancestor(...LOOPS);
    for (let scope = own; scope; scope = scope.ancestor(...SCOPES)) {
      // A function is taken to run once the scopes around it have set their names.
      const end = scope === own ? (loop?.end ?? use.start) : Infinity;
      const earlier = bindingsOf(scope, use.text).filter((binding) => binding.end <= end);
      if (scope === own && earlier.some((binding) => binding.end > use.start)) return UNKNOWN;
      const last = this.#lastOf(earlier, use);
      if (last) return last.value;
    }
    return UNKNOWN;
  }

  #evaluate(node: SyntaxNode): Constant {
    const part = (field: string) => this.of(node.child(field));
    const all = () => node.children.map((child) => this.of(child));
    switch (node.type) {
      case 'integer':
      case 'float':
        return calculate('float', node.text.replaceAll('_', ''));
      case 'true':
      case 'false':
        return node.type === 'true';
      case 'none':
        return null;
      case 'string':
      case 'concatenated_string':
        return node.children.map((child) => this.#piece(child)).join('');
      case 'list':
      case 'tuple':
        return all();
      case 'identifier':
        return this.#name(node);
      case 'parenthesized_expression':
        return this.of(node.children[0]);
      case 'assignment':
        return part('right');
      case 'keyword_argument':
        return part('value');
      case 'unary_operator':
        return calculate(node.child('operator')?.text ?? '', 0, part('argument'));
      case 'binary_operator':
        return calculate(node.child('operator')?.text ?? '', part('left'), part('right'));
      case 'not_operator':
        return ifKnown(part('argument'), (truth) => !truth);
      case 'boolean_operator': {
        const stopsAt = node.child('operator')?.text === 'or';
        return ifKnown(part('left'), (truth) => part(truth === stopsAt ? 'left' : 'right'));
      }
      case 'conditional_expression':
        return ifKnown(this.of(node.children[1]), (truth) => this.of(node.children[truth ? 0 : 2]));
      case 'comparison_operator': {
        const operands = node.children.filter(({ field }) => field !== 'operators');
        const operator = node.child('operators')?.text ?? '';
        return operands.length === 2
          ? calculate(operator, this.of(operands[0]), this.of(operands[1]))
          : UNKNOWN;
      }
      case 'subscript':
        return /^(os\.)?environ$/.test(node.child('value')?.text ?? '')
          ? this.#environmentValue(part('subscript'), UNKNOWN)
          : UNKNOWN;
      case 'call':
        return this.#call(node);
      default:
        return UNKNOWN;
    }
  }

  #piece(node: SyntaxNode): string {
    if (node.type === 'string_start' || node.type === 'string_end') return '';
    if (node.type === 'string_content') return node.children.length > 0 ? UNKNOWN : node.text;
    if (node.type !== 'interpolation') return textOf(this.of(node));
    return node.children.length === 1 ? textOf(this.of(node.children[0])) : UNKNOWN;
  }

  #call(call: SyntaxNode): Constant {
    const callee = call.child('function');
    const args = call.child('arguments')?.children.map((each) => this.of(each)) ?? [];
    const [first = UNKNOWN, second = null] = args;
    if (READS_ENVIRONMENT.test(callee?.text ?? '')) return this.#environmentValue(first, second);
    if (callee?.type === 'identifier') return calculate(callee.text, ...args);
    const method = callee?.child('attribute')?.text ?? '';
    return calculate(`.${method}`, this.of(callee?.child('object')), ...args);
  }

  #environmentValue(name: Constant, byDefault: Constant): Constant {
    if (typeof name !== 'string' || !isKnown(name)) return UNKNOWN;
    return this.environment.read(name) ?? byDefault;
  }
}

function ifKnown(condition: Constant, result: (truth: boolean) => Constant): Constant {
  const truth = isTrue(condition);
  return truth === undefined ? UNKNOWN : result(truth);
}
