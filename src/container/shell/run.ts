import type * as Syntax from 'unbash';
import { Inclusions } from '../../base/inclusions.ts';
import { joinTexts, sliceText, type Text } from '../text.ts';
import { type Child, joinStates, type State } from './state.ts';

export type Node = Syntax.Statement['command'] | Syntax.CompoundList | Syntax.Script;

/** Where in a script a command stands. */
export interface Scope {
  readonly run: Run;
  readonly text: Text;
  /** How many scripts deep this one is, counting those that run in a shell of their own. */
  readonly scriptDepth: number;
  /** How many `source` commands deep this script is. */
  readonly sourceDepth: number;
  readonly isInLoop: boolean;
  /** Whether the script tests the command's status, so that `set -e` does not apply. */
  readonly isTested: boolean;
  /** The text that the command reads from a pipe. */
  readonly input?: Text | undefined;
}

/** Follows a piece of script, and returns each state in which it can leave the shell. */
export type Follower<Piece> = (node: Piece, state: State, scope: Scope) => State[];

const MOST = { steps: 10_000, nesting: 200, states: 32 };

/** One reading of a script: what it has started and printed, and how much work it has cost. */
export class Run {
  readonly commands: Child[] = [];
  readonly inclusions = new Inclusions();
  /** What each command has printed, in order; undefined where we cannot tell. */
  readonly #printed: (Text | undefined)[] = [];
  #steps = 0;
  #nesting = 0;

  constructor(private readonly follower: Follower<Node>) {}

  get isExhausted(): boolean {
    return this.#steps > MOST.steps || this.inclusions.exceededLimit !== undefined;
  }

  follow(node: Node, state: State, scope: Scope): State[] {
    this.#steps = this.#nesting > MOST.nesting ? Infinity : this.#steps + 1;
    if (this.isExhausted) return [];
    this.#nesting++;
    const states = this.follower(node, state, scope);
    this.#nesting--;
    return states;
  }

  /** Takes a step from each state that is still running. */
  advance(states: readonly State[], step: (state: State) => State[]): State[] {
    const next = joinStates(
      states.flatMap((state) => (state.flow === 'running' ? step(state) : state)),
    );
    if (next.length > MOST.states) this.#steps = Infinity;
    return this.isExhausted ? [] : next;
  }

  print(output: Text | undefined): void {
    this.#printed.push(output);
  }

  /** Runs a step and captures what it prints, for a pipe or a redirection. */
  capture({ text }: Scope, step: () => State[]): { states: State[]; output: Text | undefined } {
    const start = this.#printed.length;
    const states = step();
    const printed = this.#printed.splice(start);
    const isCertain = printed.every((each) => each !== undefined);
    return { states, output: isCertain ? joinTexts(sliceText(text, 0, 0), printed) : undefined };
  }
}
