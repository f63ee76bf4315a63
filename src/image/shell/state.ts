import { posix } from 'node:path';
import type { Function as FunctionNode } from 'unbash';
import { groupBy } from '../../source/collections.ts';
import type { Locatable } from '../../source/source-file.ts';
import type { Environment } from '../environment.ts';
import type { Files } from '../files.ts';
import type { Argument } from '../image.ts';
import type { Text, Word } from '../text.ts';

/** What a process finds around it when it starts. */
export interface Surroundings {
  readonly environment: Environment;
  readonly folder: string;
  readonly files: Files;
}

/** A program being started. */
export interface Launch extends Surroundings {
  readonly argv: readonly Argument[];
  readonly at: Locatable;
}

export function programOf({ argv }: Pick<Launch, 'argv'>): string {
  return posix.basename(argv[0]?.value ?? '');
}

/** A program that a script starts. */
export interface Child extends Launch {
  /** The command in the script's syntax tree. */
  readonly node: object;
  readonly isInLoop: boolean;
}

/** One way through a script, so far. */
export interface State extends Surroundings {
  /** `$1` and onward. */
  readonly parameters: readonly Argument[] | undefined;
  readonly functions: ReadonlyMap<string, { readonly node: FunctionNode; readonly text: Text }>;
  /** By signal, without SIG. */
  readonly traps: ReadonlyMap<string, Word>;
  readonly flow: 'running' | 'break' | 'continue' | 'return' | 'exit' | 'exec';
  /** Of the latest command. Programs are presumed to succeed, unless the script asks. */
  readonly succeeded: boolean | 'presumed' | undefined;
  /** The latest program in the foreground that is more than a utility. */
  readonly foreground: Child | undefined;
  readonly background: readonly Child[];
  /** How often it has waited for its background programs; a loop counts as twice. */
  readonly waits: number;
}

export function startingState(start: Surroundings & Pick<State, 'parameters'>): State {
  const { environment, folder, files, parameters } = start;
  return {
    environment,
    folder,
    files,
    parameters,
    functions: new Map(),
    traps: new Map(),
    flow: 'running',
    succeeded: true,
    foreground: undefined,
    background: [],
    waits: 0,
  };
}

/** Makes one state of those that differ only in variables and files, so that branches do not multiply. */
export function joinStates(states: readonly State[]): State[] {
  if (states.length < 2) return [...states];
  return [...groupBy(states, essenceOf).values()].map((alike) =>
    alike.reduce((a, b) => ({
      ...a,
      environment: a.environment.merge(b.environment),
      files: a.files.merge(b.files),
      succeeded: a.succeeded === b.succeeded ? a.succeeded : undefined,
    })),
  );
}

function essenceOf(state: State): string {
  const { flow, folder, waits, parameters, traps, foreground, background } = state;
  const values = (words: Iterable<Word> = []) => [...words].map(({ value }) => value);
  return JSON.stringify([
    [flow, folder, waits, parameters && values(parameters), values(traps.values())],
    [foreground, ...background].map((child) => values(child?.argv)),
  ]);
}
