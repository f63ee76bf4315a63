import { type Environment, withDefault } from '../environment.ts';
import { type Text, UNKNOWN, type Word } from '../text.ts';

/** Reads the arguments of one instruction as Docker does, with quotes, escapes and variables. */
export class Words {
  /** Patterns for the escape character, an escape sequence, and the inside of double quotes. */
  readonly #escape: string;
  readonly #escaped: string;
  readonly #quoted: string;

  /** @param mayBeGiven Variables that read as UNKNOWN, not as empty, if unset with no default. */
  constructor(
    private readonly variables: Environment,
    escape: string,
    private readonly mayBeGiven: readonly string[] = [],
  ) {
    this.#escape = escape === '`' ? '`' : '\\\\';
    this.#escaped = `${this.#escape}.`;
    this.#quoted = `(?:${this.#escaped}|[^"${this.#escape}])*`;
  }

  /** Splits at spaces outside quotes, before variables are replaced. */
  split(text: Text): Word[] {
    const escaped = this.#escaped;
    const word = new RegExp(`(?:${escaped}|"${this.#quoted}"|'[^']*'|\\$\\{[^}]*\\}|\\S)+`, 'g');
    return [...text.content.matchAll(word)].map(({ 0: written, index }) => ({
      value: this.expand(written),
      at: text.at(index, index + written.length),
    }));
  }

  /** Replaces variables, and removes quotes and escapes. */
  expand(written: string): string {
    const escaped = this.#escaped;
    const part = new RegExp(`${escaped}|"(${this.#quoted})"|'([^']*)'|${VARIABLE.source}`, 'g');
    return written.replaceAll(part, (whole, doubleQuoted?: string, singleQuoted?: string) => {
      if (doubleQuoted !== undefined) return this.substitute(doubleQuoted);
      return singleQuoted ?? (whole.startsWith('$') ? this.#valueOf(whole) : whole.slice(1));
    });
  }

  /** Replaces variables only, as inside double quotes or a heredoc. */
  substitute(text: string): string {
    const part = new RegExp(`${this.#escape}[$"${this.#escape}]|${VARIABLE.source}`, 'g');
    return text.replaceAll(part, (whole) =>
      whole.startsWith('$') ? this.#valueOf(whole) : whole.slice(1),
    );
  }

  #valueOf(reference: string): string {
    const inner = reference.replaceAll(/^\$\{?|\}$/g, '');
    const [, name = '', operator, operand = ''] = /^(\w*)(:?[-+?])?(.*)$/s.exec(inner) ?? [];
    const value = this.variables.read(name);
    if (operator) return bounded(withDefault(value, operator, this.expand(operand)) ?? '');
    const ifUnset = this.mayBeGiven.includes(name) ? UNKNOWN : '';
    return operand === '' ? bounded(value ?? ifUnset) : UNKNOWN;
  }
}

const VARIABLE = /\$(?:[A-Za-z_]\w*|\{(?:[^{}]|\{[^{}]*\})*\})/;

/** A variable that doubles itself on each line would otherwise fill the memory. */
function bounded(value: string): string {
  return value.length > 4096 ? UNKNOWN : value;
}
