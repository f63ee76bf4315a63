import type * as Syntax from 'unbash';
import { UNKNOWN } from '../text.ts';
import { withBackground } from './children.ts';
import { not, truthOf } from './conditions.ts';
import type { Follower, Node } from './run.ts';
import type { State } from './state.ts';

/** A subshell can start programs and write files, but change nothing else of its parent's. */
export const followInSubshell: Follower<Node> = (node, parent, scope) =>
  scope.run
    .follow(node, parent, scope)
    .map(({ files, foreground, background, actions, succeeded }) => ({
      ...parent,
      files,
      foreground,
      background,
      actions,
      succeeded,
    }));

export const followInBackground: Follower<Node> = (node, parent, scope) => {
  const alone = { ...parent, foreground: undefined, background: [], actions: [] };
  // The pid is unknown, but the suffix tells it apart from that of any other job.
  const pid = `${UNKNOWN}${scope.run.commands.length}`;
  const environment = parent.environment.with([
    ['!', { value: pid, at: scope.text.at(node.pos, node.end) }],
  ]);
  return followInSubshell(node, alone, scope).map(({ files, foreground, background }) =>
    [...background, ...(foreground ? [{ ...foreground, pid }] : [])].reduce<State>(withBackground, {
      ...parent,
      environment,
      files,
      succeeded: true,
    }),
  );
};

export const followPipeline: Follower<Syntax.Pipeline> = (node, before, outer) => {
  const { run } = outer;
  const isNegated = node.prefixes.some(({ type }) => type === 'Negation');
  let scope = { ...outer, isTested: outer.isTested || isNegated };
  let states = [before];
  for (const command of node.commands) {
    const step = (state: State) =>
      followInSubshell(command, state, scope).map((next) =>
        // The first program of a pipe is the one that matters; the rest handle its log.
        state.foreground === before.foreground
          ? next
          : { ...next, foreground: state.foreground, background: state.background },
      );
    const captured = run.capture(scope, () => run.advance(states, step));
    states = captured.states;
    scope = { ...scope, input: captured.output };
  }
  run.print(scope.input);
  // A pipe is mostly written to ask a question, so its success is not presumed.
  return states.map((state) => ({
    ...state,
    succeeded: isNegated ? not(truthOf(state)) : truthOf(state),
  }));
};
