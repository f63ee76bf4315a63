import { UNKNOWN, type Word } from './text.ts';

/** Variables that the runtime or a base image sets, without any file of the user's saying so. */
const SET_BY_OTHERS =
  /^(PATH|GOPATH|HOME|HOSTNAME|PWD|USER|UID|EUID|PPID|RANDOM|SECONDS|OPTARG|OPTIND|REPLY|FUNCNAME|BASH\w*|KUBERNETES_\w+|\w+_(VERSION|HOME|SERVICE_HOST|SERVICE_PORT))$/;

/** The variables of a build step or a process. Never changed in place, so branches can share it. */
export class Environment {
  /** @param isOpen Any other variable may be set too, by a Secret or a manifest that we do not have. */
  constructor(
    private readonly variables: ReadonlyMap<string, Word> = new Map(),
    readonly isOpen = false,
  ) {}

  /** Only what we saw being set. */
  get(name: string): Word | undefined {
    return this.variables.get(name);
  }

  /** Its value, UNKNOWN if it may be set, or nothing if it is not. */
  read(name: string): string | undefined {
    return this.get(name)?.value ?? (this.isOpen || SET_BY_OTHERS.test(name) ? UNKNOWN : undefined);
  }

  entries(): [string, Word][] {
    return [...this.variables];
  }

  with(entries: Iterable<readonly [string, Word]>): Environment {
    return new Environment(new Map([...this.variables, ...entries]), this.isOpen);
  }

  opened(): Environment {
    return new Environment(this.variables, true);
  }

  /** With some of its variables still set, but to values that we do not know. */
  doubting(names: readonly string[]): Environment {
    const doubted = this.entries().filter(([name]) => names.includes(name));
    return this.with(doubted.map(([name, { at }]) => [name, { value: UNKNOWN, at }]));
  }

  /** With some variables as they are in another, set or not. */
  restoring(names: readonly string[], earlier: Environment): Environment {
    const kept = this.entries().filter(([name]) => !names.includes(name));
    const restored = earlier.entries().filter(([name]) => names.includes(name));
    return new Environment(new Map([...kept, ...restored]), this.isOpen);
  }

  /** What holds whichever of two branches was taken. */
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

/** `${NAME:-operand}` and its kin, which Dockerfiles and shells share. */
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
