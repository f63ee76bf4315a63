import type * as Syntax from 'unbash';
import type { Files } from '../files.ts';
import type { Text } from '../text.ts';
import { followCommand } from './command.ts';
import { testExpression } from './conditions.ts';
import { followAndOr, followCase, followFor, followIf, followWhile } from './control-flow.ts';
import { type ParsedScript, parseScript } from './parse.ts';
import { filesWithOutput } from './redirects.ts';
import { type Follower, type Node, Run } from './run.ts';
import { type Child, type Start, startingState, type State } from './state.ts';
import { followInBackground, followInSubshell, followPipeline } from './subshells.ts';

export interface ScriptOutcome {
  /** Each state in which the script can end. It is empty if the script could not be followed. */
  readonly endings: readonly State[];
  readonly files: Files;
  /** Every program that the script starts, on any path through it. */
  readonly commands: readonly Child[];
  readonly script: ParsedScript | undefined;
  /** The limit on `source` that the script exceeded, if that is why it could not be followed. */
  readonly exceededLimit: string | undefined;
}

/**
 * Follows a shell script without running it. Where a condition cannot be decided, both branches are
 * followed, and what they disagree on becomes unknown.
 */
export function interpret(text: Text, start: Start): ScriptOutcome {
  return interpretFrom(text, startingState(start, text.at(0, 0)));
}

export function interpretFrom(text: Text, state: State): ScriptOutcome {
  const run = new Run(followNode);
  const script = parseScript(text);
  const scope = { run, scriptDepth: 0, sourceDepth: 0, isInLoop: false, isTested: false };
  const endings = script ? run.follow(script.syntax, state, { ...scope, text: script.text }) : [];
  const [first = state, ...others] = endings;
  const files = others.reduce((merged, other) => merged.merge(other.files), first.files);
  return {
    endings,
    files,
    commands: run.commands,
    script,
    exceededLimit: run.inclusions.exceededLimit,
  };
}

const followNode: Follower<Node> = (node, state, scope) => {
  switch (node.type) {
    case 'Command':
      return followCommand(node, state, scope);
    case 'Script':
    case 'CompoundList':
      return followList(node.commands, state, scope);
    case 'BraceGroup':
      return scope.run.follow(node.body, state, scope);
    case 'Subshell':
      return followInSubshell(node.body, state, scope);
    case 'Redirected':
      return followRedirected(node, state, scope);
    case 'Pipeline':
      return followPipeline(node, state, scope);
    case 'AndOr':
      return followAndOr(node, state, scope);
    case 'If':
      return followIf(node, state, scope);
    case 'Case':
      return followCase(node, state, scope);
    case 'While':
      return followWhile(node, state, { ...scope, isInLoop: true });
    case 'For':
    case 'ArithmeticFor':
      return followFor(node, state, { ...scope, isInLoop: true });
    case 'Function': {
      const functions = new Map(state.functions).set(node.name.value, { node, text: scope.text });
      return [{ ...state, functions }];
    }
    case 'TestCommand':
      return [{ ...state, succeeded: testExpression(node.expression, state) }];
    default:
      return [{ ...state, succeeded: undefined }];
  }
};

const followList: Follower<readonly Syntax.Statement[]> = (statements, before, scope) =>
  statements.reduce(
    (states, { command, background }) =>
      scope.run.advance(states, (state) =>
        background
          ? followInBackground(command, state, scope)
          : scope.run.follow(command, state, scope),
      ),
    [before],
  );

const followRedirected: Follower<Syntax.Redirected> = ({ command, redirects }, before, scope) => {
  const { run } = scope;
  const { states, output } = run.capture(scope, () => run.follow(command, before, scope));
  return states.map((state) => ({ ...state, files: filesWithOutput(redirects, output, state) }));
};
