import { getOrCreate, groupBy } from '../../base/collections.ts';
import type { Environment } from '../../container/environment.ts';
import { isKnown, UNKNOWN, type Word } from '../../container/text.ts';
import { calculate, type Constant, textOf } from '../syntax/constants.ts';
import { NodeEvaluator } from '../syntax/node-evaluator.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';
import { argumentsIn, blockOf, methodOf, receiverOf } from './calls.ts';

const MAX_DEPTH = 60;
const CONDITIONS = /^(if|elsif|unless|if_modifier|unless_modifier|conditional)$/;
/** Code that may or may not run, whatever we know. */
const UNCERTAIN =
  /^(case|case_match|rescue|block|do_block|(singleton_)?method|for|(while|until)(_modifier)?|binary)$/;
/** Ruby's conversions, each with the name under which `calculate` has it. */
const CONVERSIONS = new Map([
  ['Integer', 'int'],
  ['to_i', 'int'],
  ['Float', 'float'],
  ['to_f', 'float'],
  ['to_s', 'str'],
  ['downcase', '.lower'],
  ['strip', '.strip'],
]);

const assignmentsByFile = new WeakMap<SyntaxNode, Map<string, SyntaxNode[]>>();

/** Works out the expressions of Ruby source. What is only decided when it runs is UNKNOWN. */
export class RubyValues {
  readonly #values = new NodeEvaluator<Constant>(
    (node) => this.#evaluate(node),
    UNKNOWN,
    MAX_DEPTH,
  );

  constructor(private readonly environment: Environment) {}

  /** Returns the value of an expression. A symbol is its name, and `nil` is null. */
  of(node: SyntaxNode | undefined): Constant {
    return this.#values.of(node);
  }

  wordOf(node: SyntaxNode): Word {
    const value = this.of(node);
    return { value: typeof value === 'boolean' ? String(value) : textOf(value), at: node.at };
  }

  /** Whether the conditions around a node let it run. Those that also hold `from` are left out. */
  isReached(node: SyntaxNode, from?: SyntaxNode): boolean | undefined {
    let isSure = true;
    for (let inner = node; inner.parent; inner = inner.parent) {
      const { parent, field } = inner;
      if (from && inner.contains(from)) break;
      const holdsBoth = from && parent.contains(from);
      if (UNCERTAIN.test(parent.type) && !holdsBoth) isSure = false;
      if (!CONDITIONS.test(parent.type) || field === 'condition') continue;
      const truth = truthOf(this.of(parent.child('condition')));
      const wanted = parent.type.startsWith('unless') === (field === 'alternative');
      if (truth === !wanted) return false;
      isSure &&= truth === wanted;
    }
    return isSure || undefined;
  }

  #evaluate(node: SyntaxNode): Constant {
    const part = (field: string) => this.of(node.child(field));
    switch (node.type) {
      case 'integer':
      case 'float':
        return calculate('float', node.text.replaceAll('_', ''));
      case 'true':
      case 'false':
        return node.type === 'true';
      case 'nil':
        return null;
      case 'simple_symbol':
        return node.text.slice(1);
      case 'string_content':
        return node.text;
      case 'string':
      case 'bare_string':
      case 'bare_symbol':
        return node.children.map((child) => textOf(this.of(child))).join('');
      case 'array':
      case 'string_array':
      case 'symbol_array':
        return node.children.map((child) => this.of(child));
      case 'interpolation':
      case 'parenthesized_statements':
        return this.of(node.children.at(-1));
      case 'identifier':
      case 'constant':
        return this.#name(node);
      case 'conditional': {
        const truth = truthOf(part('condition'));
        return truth === undefined ? UNKNOWN : part(truth ? 'consequence' : 'alternative');
      }
      case 'unary': {
        const operator = node.child('operator')?.text ?? '';
        if (operator === '-') return calculate(operator, 0, part('operand'));
        const truth = truthOf(part('operand'));
        return truth !== undefined && /^(!|not)$/.test(operator) ? !truth : UNKNOWN;
      }
      case 'binary':
        return this.#binary(node.child('operator')?.text ?? '', part('left'), node.child('right'));
      case 'element_reference':
        return node.child('object')?.text === 'ENV' ? this.#variable(node.children[1]) : UNKNOWN;
      case 'call':
        return this.#call(node);
      default:
        return UNKNOWN;
    }
  }

  #binary(operator: string, left: Constant, right: SyntaxNode | undefined): Constant {
    if (!/^(\|\||&&|or|and)$/.test(operator))
      return calculate(operator === '/' ? '//' : operator, left, this.of(right));
    const truth = truthOf(left);
    if (truth === undefined) return UNKNOWN;
    return truth === /^(\|\||or)$/.test(operator) ? left : this.of(right);
  }

  #name(use: SyntaxNode): Constant {
    const file = use.ancestor('program') ?? use;
    const assignments = getOrCreate(assignmentsByFile, file, () =>
      groupBy(
        file.find(['assignment', 'operator_assignment']),
        (each) => each.child('left')?.text ?? '',
      ),
    );
    const method = use.ancestor('method', 'singleton_method');
    const last = assignments
      .get(use.text)
      ?.filter(
        (each) => use.type === 'constant' || each.ancestor('method', 'singleton_method') === method,
      )
      .findLast((each) => each.end <= use.start && this.isReached(each, use) !== false);
    return last?.type === 'assignment' && this.isReached(last, use)
      ? this.of(last.child('right'))
      : UNKNOWN;
  }

  #call(call: SyntaxNode): Constant {
    const method = methodOf(call);
    const [first, second = blockOf(call)?.at(-1)] = argumentsIn(call);
    if (receiverOf(call) === 'ENV' && method === 'fetch')
      return this.#variable(first) ?? this.of(second);
    const subject = this.of(call.child('receiver') ?? first);
    if (method === 'freeze') return subject;
    if (subject === null && method === 'to_i') return 0;
    if (method === 'include?') return calculate('in', this.of(first), subject);
    const conversion = CONVERSIONS.get(method);
    return conversion ? calculate(conversion, subject) : UNKNOWN;
  }

  #variable(node: SyntaxNode | undefined): Constant {
    const name = textOf(this.of(node));
    return isKnown(name) ? (this.environment.read(name) ?? null) : UNKNOWN;
  }
}

/** Ruby takes all but `nil` and `false` for true. */
function truthOf(value: Constant): boolean | undefined {
  return value === UNKNOWN ? undefined : value !== null && value !== false;
}
