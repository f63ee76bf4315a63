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
  /** Whether the script has gone past the program, which has then either ended or detached. */
  readonly mayHaveEnded?: boolean;
  /** The stand-in for the program's pid in `$!`, if it was started in the background. */
  readonly pid?: string;
}

/** A point at which a script waits while its programs run, and a trap can interrupt it. */
export interface Pause {
  /** A "poll" is a loop around a short `sleep`. */
  readonly type: 'wait' | 'poll';
  readonly traps: State['traps'];
  readonly environment: Environment;
  /** Whether the script pauses here again, goes on, or exits by `set -e`. */
  readonly afterTrap: 'repeats' | 'continues' | 'exits';
}

export type Action = Pause | { readonly type: 'command'; readonly child: Child };

/** The state of the shell at one point on one path through a script. */
export interface State extends ProcessContext {
  /** The positional parameters, from `$1` on. */
  readonly parameters: readonly Argument[] | undefined;
  readonly functions: ReadonlyMap<string, { readonly node: Syntax.Function; readonly text: Text }>;
  /** The variables that are local to the current function. */
  readonly locals: readonly string[];
  /** The command of each trap, by the name of its signal without SIG. */
  readonly traps: ReadonlyMap<string, Word>;
  /** Whether `set -e` is on. */
  readonly exitsOnFailure: boolean;
  /** Whether the script has sourced or evaluated text that we do not have. */
  readonly hasUnreadCode: boolean;
  readonly flow: 'running' | 'break' | 'continue' | 'return' | 'exit' | 'exec';
  /** Whether the latest command succeeded. A program is presumed to, unless the script tests it. */
  readonly succeeded: boolean | 'presumed' | undefined;
  /** The latest program in the foreground that is more than a utility. */
  readonly foreground: Child | undefined;
  readonly background: readonly Child[];
  /** Where the programs were started that the script has since stopped, on every path to here. */
  readonly stopped: readonly Locatable[];
  /** What the script does from its first pause on that affects how its background programs stop. */
  readonly actions: readonly Action[];
}

/** How a shell is started. */
export interface Start extends ProcessContext, Pick<State, 'parameters'> {
  /** The value of `$0`, if the shell runs a file. */
  readonly path?: string | undefined;
  readonly exitsOnFailure?: boolean;
}

const NONE: ReadonlyMap<string, never> = new Map<string, never>();

export function startingState(start: Start, at: Locatable): State {
  const { environment, folder, files, servers, parameters } = start;
  const path = { value: start.path ?? UNKNOWN, at };
  return {
    environment: environment.with([
      ['0', path],
      ['BASH_SOURCE', path],
    ]),
    folder,
    files,
    servers,
    parameters,
    functions: NONE,
    locals: [],
    traps: NONE,
    exitsOnFailure: start.exitsOnFailure ?? false,
    hasUnreadCode: false,
    flow: 'running',
    succeeded: true,
    foreground: undefined,
    background: [],
    stopped: [],
    actions: [],
  };
}

/** Merges the states that start the same programs, so that branches do not multiply. */
export function joinStates(states: State[]): State[] {
  if (states.length < 2) return states;
  return [...groupBy(states, mergeKeyOf).values()].map((alike) =>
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

function mergeKeyOf(state: State): string {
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
