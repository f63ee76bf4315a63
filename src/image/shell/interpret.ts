import type * as Syntax from 'unbash';
import { parse } from 'unbash';
import { type Files, resolvePath } from '../files.ts';
import { joinTexts, sliceText, type Text, textOfWord, UNKNOWN } from '../text.ts';
import { afterBuiltin } from './builtins.ts';
import { withBackground, withForeground } from './children.ts';
import { matchesPattern, not, some, testExpression, type Truth } from './conditions.ts';
import { filesAfter } from './effects.ts';
import { expandWord, expandWords } from './expand.ts';
import { outputOf } from './output.ts';
import { filesWithOutput, inputOf } from './redirects.ts';
import { shellCallOf } from './scripts.ts';
import {
  type Child,
  joinStates,
  type Launch,
  startingState,
  type State,
  type Surroundings,
} from './state.ts';

export interface Outcome {
  /** Each way in which the script can end. None if it could not be followed. */
  readonly endings: readonly State[];
  readonly files: Files;
  /** Every program that it starts, on any way through. */
  readonly commands: readonly Launch[];
  readonly syntax: Syntax.Script;
}

/**
 * Follows a shell script without running it. Where a condition cannot be decided, both branches are
 * followed, and what they disagree on becomes unknown.
 */
export function interpret(text: Text, start: Surroundings & Pick<State, 'parameters'>): Outcome {
  return interpretFrom(text, startingState(start));
}

export function interpretFrom(text: Text, state: State): Outcome {
  const run = new Run();
  const syntax = parse(text.content);
  const followed = syntax.errors?.length
    ? []
    : run.list(syntax, [state], { text, depth: 0, isInLoop: false });
  const endings = run.isExhausted ? [] : followed;
  const [first = state, ...others] = endings;
  const files = others.reduce((merged, other) => merged.merge(other.files), first.files);
  return { endings, files, commands: run.commands, syntax };
}

type Node = Syntax.Statement['command'] | Syntax.CompoundList;

interface Scope {
  readonly text: Text;
  readonly depth: number;
  readonly isInLoop: boolean;
  /** What comes through the pipe. */
  readonly input?: Text | undefined;
}

const MOST = { steps: 10_000, depth: 16, states: 32, rounds: 32 };

class Run {
  readonly commands: Launch[] = [];
  #steps = 0;
  /** What each command has printed, in order; undefined where we cannot tell. */
  readonly #printed: (Text | undefined)[] = [];

  get isExhausted(): boolean {
    return this.#steps > MOST.steps;
  }

  list(
    { commands }: Pick<Syntax.Script, 'commands'>,
    from: readonly State[],
    scope: Scope,
  ): State[] {
    return commands.reduce<State[]>(
      (states, { command, background }) =>
        this.#each(states, (state) =>
          background
            ? this.#inBackground(command, state, scope)
            : this.#node(command, state, scope),
        ),
      [...from],
    );
  }

  #each(states: readonly State[], step: (state: State) => State[]): State[] {
    const next = joinStates(
      states.flatMap((state) => (state.flow === 'running' ? step(state) : state)),
    );
    if (next.length > MOST.states) this.#steps = Infinity;
    return next;
  }

  #node(node: Node, state: State, scope: Scope): State[] {
    if (scope.depth > MOST.depth) this.#steps = Infinity;
    if (++this.#steps > MOST.steps) return [];
    switch (node.type) {
      case 'Command':
        return this.#command(node, state, scope);
      case 'CompoundList':
        return this.list(node, [state], scope);
      case 'BraceGroup':
        return this.list(node.body, [state], scope);
      case 'Subshell':
        return this.#inSubshell(node.body, state, scope);
      case 'Redirected': {
        const { states, output } = this.#capture(scope, () =>
          this.#node(node.command, state, scope),
        );
        return states.map((each) => ({
          ...each,
          files: filesWithOutput(node.redirects, output, each),
        }));
      }
      case 'Pipeline':
        return this.#pipeline(node, state, scope);
      case 'AndOr':
        return this.#andOr(node, state, scope);
      case 'If':
        return this.#if([node, ...node.elif], node.else, state, scope);
      case 'Case':
        return this.#case(node, state, scope);
      case 'While':
        return this.#while(node, state, { ...scope, isInLoop: true });
      case 'For':
        return this.#for(node, state, { ...scope, isInLoop: true });
      case 'Function':
        return [
          {
            ...state,
            functions: new Map(state.functions).set(node.name.value, { node, text: scope.text }),
          },
        ];
      case 'TestCommand':
        return [{ ...state, succeeded: testExpression(node.expression, state) }];
      default:
        return [{ ...state, succeeded: undefined }];
    }
  }

  #command(node: Syntax.Command, before: State, scope: Scope): State[] {
    const { text } = scope;
    const assigned = node.prefix.flatMap((each) => {
      if (each.type !== 'Assignment') return [];
      const value =
        each.value.type === 'Word' && !each.append ? expandWord(each.value, before) : UNKNOWN;
      return [[each.name, { value, at: text.at(each.pos, each.end) }] as const];
    });
    const environment =
      assigned.length > 0 ? before.environment.with(assigned) : before.environment;
    const words = expandWords(node.name ? [node.name, ...node.args] : [], before, text);
    const [name, ...args] = words;
    if (!name) return [{ ...before, environment, succeeded: 'presumed' }];

    const called =
      this.#call(name.value, args, before, scope) ?? afterBuiltin(words, before, scope.isInLoop);
    if (called) return called;
    const replaces = name.value === 'exec';
    const argv = replaces ? args.slice(args[0]?.value === '--' ? 1 : 0) : words;
    if (argv.length === 0) return [before];
    const { folder, files } = before;
    const at = text.at(node.pos, node.end);
    const child = { argv, at, environment, folder, files, node, isInLoop: scope.isInLoop };
    return [
      this.#launch(
        child,
        node.redirects,
        { ...before, flow: replaces ? 'exec' : 'running' },
        scope,
      ),
    ];
  }

  #launch(
    child: Child,
    redirects: readonly Syntax.Redirection[],
    before: State,
    scope: Scope,
  ): State {
    this.commands.push(child);
    const input = inputOf(redirects, scope.input, before, scope.text);
    const output = outputOf(child, input);
    this.#printed.push(output);
    const changed = {
      ...before,
      files: this.#filesAfterScript(child, scope) ?? filesAfter(child, input),
    };
    const state: State = {
      ...changed,
      files: filesWithOutput(redirects, output, changed),
      succeeded: 'presumed',
    };
    return withForeground(state, child);
  }

  #filesAfterScript(child: Child, scope: Scope): Files | undefined {
    const { script, parameters } = shellCallOf(child) ?? {};
    if (!script || scope.depth > MOST.depth / 4) return undefined;
    return this.#script(script, startingState({ ...child, parameters }), scope)
      .map(({ files }) => files)
      .reduce<Files | undefined>((merged, files) => merged?.merge(files) ?? files, undefined);
  }

  #script(text: Text, state: State, { depth, isInLoop }: Scope): State[] {
    return this.list(parse(text.content), [state], { text, isInLoop, depth: depth + 1 });
  }

  /** Functions, `source` and `eval`, which run more script in this same shell. */
  #call(
    name: string,
    args: State['parameters'] & {},
    state: State,
    scope: Scope,
  ): State[] | undefined {
    const returned = (states: readonly State[]) =>
      states.map((each): State => (each.flow === 'return' ? { ...each, flow: 'running' } : each));
    const [first] = args;
    const declared = state.functions.get(name);
    if (declared) {
      const inner = { ...scope, text: declared.text, depth: scope.depth + 1 };
      const states = this.#node(declared.node.body, { ...state, parameters: args }, inner);
      return returned(states).map((each) => ({ ...each, parameters: state.parameters }));
    }
    if (name === 'eval' && first) {
      const value = args.map((arg) => arg.value).join(' ');
      // What `eval "$(tool)"` is given is variables, not a program to run.
      if (value === UNKNOWN) return [{ ...state, environment: state.environment.opened() }];
      return this.#script(textOfWord({ value, at: first.at }), state, scope);
    }
    if ((name !== '.' && name !== 'source') || !first) return undefined;
    const script = state.files.read(resolvePath(state.folder, first.value));
    return script
      ? returned(this.#script(script, state, scope))
      : [{ ...state, environment: state.environment.opened() }];
  }

  /** It can start programs and write files, but change nothing else of its parent's. */
  #inSubshell(node: Node, state: State, scope: Scope): State[] {
    return this.#node(node, state, scope).map(({ files, foreground, background, succeeded }) => ({
      ...state,
      files,
      foreground,
      background,
      succeeded,
    }));
  }

  #inBackground(node: Node, state: State, scope: Scope): State[] {
    return this.#inSubshell(node, { ...state, foreground: undefined }, scope).map((each) =>
      withBackground({ ...each, foreground: state.foreground }, each.foreground),
    );
  }

  #capture(scope: Scope, step: () => State[]): { states: State[]; output: Text | undefined } {
    const start = this.#printed.length;
    const states = step();
    const printed = this.#printed.splice(start);
    const isCertain = printed.every((text) => text !== undefined);
    return {
      states,
      output: isCertain ? joinTexts(sliceText(scope.text, 0, 0), ...printed) : undefined,
    };
  }

  #pipeline({ commands, prefixes }: Syntax.Pipeline, before: State, scope: Scope): State[] {
    let states = [before];
    let input: Text | undefined;
    for (const command of commands) {
      const inner = { ...scope, input };
      const step = (state: State) =>
        this.#inSubshell(command, state, inner).map((next) =>
          // The first program is the one that matters; the rest handle its log.
          state.foreground === before.foreground
            ? next
            : { ...next, foreground: state.foreground, background: state.background },
        );
      const from = states;
      ({ states, output: input } = this.#capture(scope, () => this.#each(from, step)));
    }
    this.#printed.push(input);
    const isNegated = prefixes.some(({ type }) => type === 'Negation');
    return states.map((state) => ({
      ...state,
      succeeded: isNegated
        ? not(truthOf(state))
        : commands.length > 1 && state.succeeded === 'presumed'
          ? undefined
          : state.succeeded,
    }));
  }

  #andOr({ commands, operators }: Syntax.AndOr, before: State, scope: Scope): State[] {
    return commands.reduce<State[]>(
      (states, command, index) => {
        const runsOn = operators[index - 1] === '&&';
        return states.flatMap((state) => {
          if (state.flow !== 'running') return state;
          const { succeeded } = state;
          if (index > 0 && succeeded !== undefined && Boolean(succeeded) !== runsOn) return state;
          const skipped =
            index > 0 && succeeded === undefined ? [{ ...state, succeeded: !runsOn }] : [];
          return [...this.#node(command, state, scope), ...skipped];
        });
      },
      [before],
    );
  }

  /** What a condition starts is a check, not what the container runs. */
  #condition(clause: Syntax.CompoundList, state: State, scope: Scope): State[] {
    return joinStates(
      this.list(clause, [state], scope).map((each) =>
        each.flow === 'running'
          ? { ...each, foreground: state.foreground, succeeded: truthOf(each) }
          : each,
      ),
    );
  }

  #if(
    [branch, ...others]: readonly Pick<Syntax.If, 'clause' | 'then'>[],
    otherwise: Syntax.CompoundList | undefined,
    before: State,
    scope: Scope,
  ): State[] {
    if (!branch)
      return otherwise ? this.list(otherwise, [before], scope) : [{ ...before, succeeded: true }];
    return this.#each(this.#condition(branch.clause, before, scope), (state) => [
      ...(state.succeeded === false ? [] : this.list(branch.then, [state], scope)),
      ...(state.succeeded === true ? [] : this.#if(others, otherwise, state, scope)),
    ]);
  }

  #case({ word, items }: Syntax.Case, state: State, scope: Scope): State[] {
    const value = expandWord(word, state);
    const taken: State[] = [];
    for (const { pattern, body } of items) {
      const matches = some(pattern.map((each) => matchesPattern(value, expandWord(each, state))));
      if (matches !== false) taken.push(...this.list(body, [state], scope));
      if (matches) return taken;
    }
    return [...taken, state];
  }

  /** Goes round while it works through its parameters; any other loop is followed once. */
  #while(node: Syntax.While, before: State, scope: Scope, round = 0): State[] {
    return this.#each(this.#condition(node.clause, before, scope), (state) => {
      const enters = node.kind === 'while' ? truthOf(state) : not(truthOf(state));
      if (enters === false) return [state];
      const after = this.list(node.body, [state], scope).flatMap((each) => {
        const left = afterLoop(each);
        if (
          each.parameters === state.parameters ||
          each.flow === 'break' ||
          left.flow !== 'running'
        )
          return left;
        return enters && round < MOST.rounds
          ? this.#while(node, left, scope, round + 1)
          : { ...left, parameters: undefined };
      });
      return enters ? after : [...after, state];
    });
  }

  #for({ name, wordlist, body }: Syntax.For, before: State, scope: Scope): State[] {
    const items = wordlist ? expandWords(wordlist, before, scope.text) : (before.parameters ?? []);
    return items
      .slice(0, MOST.rounds)
      .reduce<State[]>(
        (states, item) =>
          this.#each(states, (state) =>
            this.list(
              body,
              [{ ...state, environment: state.environment.with([[name.value, item]]) }],
              scope,
            ).map((each) => (each.flow === 'continue' ? afterLoop(each) : each)),
          ),
        [before],
      )
      .map(afterLoop);
  }
}

function truthOf({ succeeded }: State): Truth {
  return succeeded === 'presumed' ? undefined : succeeded;
}

function afterLoop(state: State): State {
  return state.flow === 'break' || state.flow === 'continue'
    ? { ...state, flow: 'running' }
    : state;
}
