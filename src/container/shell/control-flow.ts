import type * as Syntax from 'unbash';
import { UNKNOWN } from '../text.ts';
import { asMaybeEnded } from './children.ts';
import { matchesPattern, not, some, truthOf } from './conditions.ts';
import { expandWord, expandWords } from './expand.ts';
import type { Follower, Scope } from './run.ts';
import { joinStates, type State } from './state.ts';

const MOST_ROUNDS = 32;

export const followAndOr: Follower<Syntax.AndOr> = ({ commands, operators }, before, outer) =>
  commands.reduce(
    (states, command, index) => {
      const scope = { ...outer, isTested: outer.isTested || index < commands.length - 1 };
      const needsSuccess = operators[index - 1] === '&&';
      return states.flatMap((state) => {
        if (state.flow !== 'running') return state;
        const follow = () => scope.run.follow(command, state, scope);
        if (index === 0) return follow();
        if (state.succeeded === undefined)
          return [...follow(), { ...state, succeeded: !needsSuccess }];
        return Boolean(state.succeeded) === needsSuccess ? follow() : state;
      });
    },
    [before],
  );

/**
 * A program that a condition starts is usually a check, so it only counts until the script starts
 * another. The script may never do so, as in `until server; do sleep 1; done`.
 */
const followCondition: Follower<Syntax.CompoundList> = (clause, before, scope) =>
  joinStates(
    scope.run.follow(clause, before, { ...scope, isTested: true }).map((state) => {
      if (state.flow !== 'running') return state;
      const asked = { ...state, succeeded: truthOf(state) };
      if (!state.foreground || state.foreground === before.foreground) return asked;
      return before.background.length > 0 || (before.foreground && !scope.isInLoop)
        ? { ...asked, foreground: before.foreground, background: before.background }
        : { ...asked, foreground: asMaybeEnded(state.foreground) };
    }),
  );

export const followIf: Follower<Syntax.If> = (node, before, scope) => {
  const { run } = scope;
  const taken: State[] = [];
  let undecided = [before];
  for (const { clause, then } of [node, ...node.elif]) {
    const asked = undecided.flatMap((state) => followCondition(clause, state, scope));
    const running = asked.filter(({ flow }) => flow === 'running');
    const entering = asked.filter((state) => state.flow !== 'running' || state.succeeded !== false);
    taken.push(...run.advance(entering, (state) => run.follow(then, state, scope)));
    undecided = joinStates(running.filter(({ succeeded }) => succeeded !== true));
  }
  const otherwise = (state: State) =>
    node.else ? run.follow(node.else, state, scope) : [{ ...state, succeeded: true }];
  return joinStates([...taken, ...run.advance(undecided, otherwise)]);
};

export const followCase: Follower<Syntax.Case> = ({ word, items }, state, scope) => {
  const value = expandWord(word, state);
  const taken: State[] = [];
  for (const [index, { pattern }] of items.entries()) {
    const matches = some(pattern.map((each) => matchesPattern(value, expandWord(each, state))));
    if (matches !== false) taken.push(...followItems(items.slice(index), state, scope));
    if (matches) return taken;
  }
  return [...taken, state];
};

/** Follows the first of these `case` items, and those that it falls through to. */
const followItems: Follower<readonly Syntax.CaseItem[]> = (items, before, scope) => {
  const last = items.findIndex(({ terminator }) => terminator !== ';&');
  return items
    .slice(0, last === -1 ? undefined : last + 1)
    .reduce(
      (states, { body }) =>
        scope.run.advance(states, (state) => scope.run.follow(body, state, scope)),
      [before],
    );
};

/** Repeats a loop while it works through the parameters. Any other loop is followed once. */
export function followWhile(node: Syntax.While, before: State, scope: Scope, round = 0): State[] {
  return scope.run.advance(followCondition(node.clause, before, scope), (state) => {
    const enters = node.kind === 'while' ? truthOf(state) : not(truthOf(state));
    if (enters === false) return [state];
    const after = scope.run.follow(node.body, state, scope).flatMap((each) => {
      const goesRound =
        each.parameters !== state.parameters &&
        (each.flow === 'running' || each.flow === 'continue');
      if (!goesRound) return afterLoop(each);
      return enters && round < MOST_ROUNDS
        ? followWhile(node, afterLoop(each), scope, round + 1)
        : { ...afterLoop(each), parameters: undefined };
    });
    return enters ? after : [...after, state];
  });
}

export const followFor: Follower<Syntax.For | Syntax.ArithmeticFor> = (node, before, scope) => {
  const { run, text } = scope;
  const round = (state: State) =>
    run
      .follow(node.body, state, scope)
      .map((each) => (each.flow === 'continue' ? afterLoop(each) : each));
  // We do not count the rounds of an arithmetic loop, so there may be none.
  if (node.type === 'ArithmeticFor') return [...round(before), before].map(afterLoop);
  const unknown = [{ value: UNKNOWN, at: text.at(node.pos, node.end) }];
  const items = node.wordlist
    ? expandWords(node.wordlist, before, text)
    : (before.parameters ?? unknown);
  return items
    .slice(0, MOST_ROUNDS)
    .reduce(
      (states, item) =>
        run.advance(states, (state) =>
          round({ ...state, environment: state.environment.with([[node.name.value, item]]) }),
        ),
      [before],
    )
    .map(afterLoop);
};

function afterLoop(state: State): State {
  return state.flow === 'break' || state.flow === 'continue'
    ? { ...state, flow: 'running' }
    : state;
}
