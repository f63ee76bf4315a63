import { UNKNOWN, type Word } from './text.ts';

/** Variables that the runtime or a base image may set, though none of the user's files does. */
const SET_BY_OTHERS =
  /^(PATH|GOPATH|HOME|HOSTNAME|PWD|USER|UID|EUID|PPID|RANDOM|SECONDS|OPTARG|OPTIND|REPLY|FUNCNAME|BASH\w*|KUBERNETES_\w+|\w+_(VERSION|HOME|SERVICE_HOST|SERVICE_PORT))$/;

const NO_VARIABLES: ReadonlyMap<string, Word> = new Map();

/** The variables of a build step or a process. It is immutable, so branches can share it. */
export class Environment {
  /** @param isOpen Whether an unread Secret or manifest may set any other variable too. */
  constructor(
    private readonly variables: ReadonlyMap<string, Word> = NO_VARIABLES,
    readonly isOpen = false,
  ) {}

  /** Returns a variable only if we saw it being set. */
  get(name: string): Word | undefined {
    return this.variables.get(name);
  }

  /** Returns a variable's value, UNKNOWN if it may be set, or undefined if it is not set. */
  read(name: string): string | undefined {
    return this.get(name)?.value ?? (this.isOpen || SET_BY_OTHERS.test(name) ? UNKNOWN : undefined);
  }

  entries(): [string, Word][] {
    return [...this.variables];
  }

  with(entries: Iterable<readonly [string, Word]>): Environment {
    let variables: Map<string, Word> | undefined;
    for (const [name, word] of entries)
      (variables ??= this.variables.size > 0 ? new Map(this.variables) : new Map()).set(name, word);
    return variables ? new Environment(variables, this.isOpen) : this;
  }

  /** Returns a copy in which any variable that we have not seen may be set. */
  opened(): Environment {
    return new Environment(this.variables, true);
  }

  /** Returns a copy in which the named variables are still set, but to unknown values. */
  withUnknown(names: readonly string[]): Environment {
    const named = this.entries().filter(([name]) => names.includes(name));
    return this.with(named.map(([name, { at }]) => [name, { value: UNKNOWN, at }]));
  }

  /** Returns a copy in which the named variables are set or unset as they are in `earlier`. */
  restoring(names: readonly string[], earlier: Environment): Environment {
    const kept = this.entries().filter(([name]) => !names.includes(name));
    const restored = earlier.entries().filter(([name]) => names.includes(name));
    return new Environment(new Map([...kept, ...restored]), this.isOpen);
  }

  /** Joins the environments of two branches. A variable on which they differ becomes unknown. */
  merge(other: Environment): Environment {
    if (other === this) return this;
    const merged = [...this.variables, ...other.variables].map(([name, word]) => {
      const agree = this.get(name)?.value === other.get(name)?.value;
      return [name, agree ? word : { value: UNKNOWN, at: word.at }] as const;
    });
    return new Environment(new Map(merged), this.isOpen || other.isOpen);
  }
}

export function isDevelopmentMode(value: string): boolean {
  return /^(dev|develop|development|local|test|debug)$/i.test(value);
}

/** Evaluates `${NAME:-operand}` and the similar forms that Dockerfiles and shells share. */
export function withDefault(
  value: string | undefined,
  operator: string,
  operand: string,
): string | undefined {
  if (value === UNKNOWN) return UNKNOWN;
  const isSet = operator.startsWith(':') ? Boolean(value) : value !== undefined;
  if (operator.endsWith('+')) return isSet ? operand : '';
  return isSet || operator.endsWith('?') ? value : operand;
}

export function splitAssignment({ value, at }: Word): [name: string, value: Word | undefined] {
  const equals = value.indexOf('=');
  if (equals === -1) return [value, undefined];
  return [value.slice(0, equals), { value: value.slice(equals + 1), at }];
}

/** Returns the name and value of each word that has the form NAME=value. */
export function assignmentsAmong(words: readonly Word[]): [string, Word][] {
  return words.map(splitAssignment).filter((pair): pair is [string, Word] => pair[1] !== undefined);
}
