import type * as Syntax from 'unbash';
import { groupBy, unique } from '../../base/collections.ts';
import type { Locatable } from '../../base/source-file.ts';
import type { Environment } from '../environment.ts';
import type { Argument } from '../image.ts';
import type { Launch, ProcessContext } from '../launch.ts';
import { type Text, UNKNOWN, type Word } from '../text.ts';

/** A program that a script starts. */
export interface Child extends Launch {
  readonly node: Syntax.Command;
  readonly isInLoop: boolean;
  /** The script has gone past it, so it has either ended or detached itself. */
  readonly mayHaveEnded?: boolean;
  /** What stands for its process id in `$!`, if it was started in the background. */
  readonly pid?: string;
}

/** A point at which a script sits while its programs run, and at which a trap can interrupt it. */
export interface Pause {
  /** `wait`, or a loop around a short `sleep`. */
  readonly type: 'wait' | 'poll';
  readonly traps: State['traps'];
  readonly environment: Environment;
  /** Whether the script pauses here again, goes on, or exits by `set -e`. */
  readonly afterTrap: 'repeats' | 'continues' | 'exits';
}

export type Action = Pause | { readonly type: 'command'; readonly child: Child };

/** One way through a script, so far. */
export interface State extends ProcessContext {
  /** `$1` and onward. */
  readonly parameters: readonly Argument[] | undefined;
  readonly functions: ReadonlyMap<string, { readonly node: Syntax.Function; readonly text: Text }>;
  /** The variables that end with the function that it is in. */
  readonly locals: readonly string[];
  /** By signal, without SIG. */
  readonly traps: ReadonlyMap<string, Word>;
  /** `set -e` */
  readonly exitsOnFailure: boolean;
  /** It has sourced or evaluated text that we do not have. */
  readonly hasUnreadCode: boolean;
  readonly flow: 'running' | 'break' | 'continue' | 'return' | 'exit' | 'exec';
  /** Of the latest command. Programs are presumed to succeed, unless the script asks. */
  readonly succeeded: boolean | 'presumed' | undefined;
  /** The latest program in the foreground that is more than a utility. */
  readonly foreground: Child | undefined;
  readonly background: readonly Child[];
  /** The starts of those programs that it has since told to stop, on every way here. */
  readonly stopped: readonly Locatable[];
  /** From its first pause on, what it does that bears on how its background programs stop. */
  readonly actions: readonly Action[];
}

/** How a shell is started. */
export interface Start extends ProcessContext, Pick<State, 'parameters'> {
  /** `$0`, if it runs a file. */
  readonly path?: string | undefined;
  readonly exitsOnFailure?: boolean;
}

export function startingState(start: Start, at: Locatable): State {
  const {
    environment,
    folder,
    files,
    servers,
    parameters,
    path = UNKNOWN,
    exitsOnFailure = false,
  } = start;
  return {
    environment: environment.with(['0', 'BASH_SOURCE'].map((name) => [name, { value: path, at }])),
    folder,
    files,
    servers,
    parameters,
    functions: new Map(),
    locals: [],
    traps: new Map(),
    exitsOnFailure,
    hasUnreadCode: false,
    flow: 'running',
    succeeded: true,
    foreground: undefined,
    background: [],
    stopped: [],
    actions: [],
  };
}

/** Makes one state of those that start the same programs, so that branches do not multiply. */
export function joinStates(states: readonly State[]): State[] {
  if (states.length < 2) return [...states];
  return [...groupBy(states, essenceOf).values()].map((alike) =>
    alike.reduce((a, b) => ({
      ...a,
      environment: a.environment.merge(b.environment),
      files: a.files.merge(b.files),
      functions: new Map([...b.functions, ...a.functions]),
      locals: unique([...a.locals, ...b.locals]),
      stopped: a.stopped.filter((start) => b.stopped.includes(start)),
      exitsOnFailure: a.exitsOnFailure && b.exitsOnFailure,
      hasUnreadCode: a.hasUnreadCode || b.hasUnreadCode,
      succeeded: a.succeeded === b.succeeded ? a.succeeded : undefined,
    })),
  );
}

function essenceOf(state: State): string {
  const { flow, folder, parameters, traps, foreground, background, actions } = state;
  const values = (words: Iterable<Word> = []) => [...words].map(({ value }) => value);
  return JSON.stringify([
    [flow, folder, parameters && values(parameters), values(traps.values())],
    [foreground, ...background].map((child) => values(child?.argv)),
    actions.map((action) =>
      action.type === 'command'
        ? values(action.child.argv)
        : [action.afterTrap, ...action.traps.keys()],
    ),
  ]);
}
