import type * as Syntax from 'unbash';
import { type Files, resolvePath } from '../files.ts';
import type { Argument } from '../image.ts';
import { afterOptions } from '../options.ts';
import { isKnown, type Text, textOfWord, UNKNOWN, type Word } from '../text.ts';
import { afterBuiltin } from './builtins.ts';
import { withForeground } from './children.ts';
import { filesAfter } from './effects/commands.ts';
import { defaultsAssignedBy, expandWords, valueAssignedBy } from './expand.ts';
import { outputOf } from './output.ts';
import { parseScript } from './parse.ts';
import { filesWithOutput, inputOf } from './redirects.ts';
import type { Follower, Scope } from './run.ts';
import { shellCallOf, startOf } from './scripts.ts';
import { type Child, startingState, type State } from './state.ts';

const MOST_SCRIPT_DEPTH = 4;

/** Follows one simple command: an assignment, a function, a builtin or a program. */
export const followCommand: Follower<Syntax.Command> = (node, given, scope) => {
  const { text } = scope;
  const written = node.name ? [node.name, ...node.args] : [];
  const before = withVariables(given, defaultsAssignedBy(written, given, text));
  const words = expandWords(written, before, text);
  const assigned = node.prefix.reduce((state, each) => withAssignment(state, each, text), before);
  const [name, ...args] = words;
  if (!name) return [{ ...assigned, succeeded: 'presumed' }];

  const inSameShell =
    followCall(name.value, args, before, scope) ?? afterBuiltin(name.value, args, before, scope);
  if (inSameShell) return inSameShell;
  const replaces = name.value === 'exec';
  const argv = replaces ? afterOptions(args, /^-\w*a$/) : words;
  if (argv.length === 0) return [before];
  const { environment, folder, files, servers } = assigned;
  const at = text.at(node.pos, node.end);
  const child = { argv, at, environment, folder, files, servers, node, isInLoop: scope.isInLoop };
  return [afterProgram(child, replaces ? 'exec' : before.flow, before, scope)];
};

function withVariables(state: State, variables: readonly (readonly [string, Word])[]): State {
  return variables.length > 0
    ? { ...state, environment: state.environment.with(variables) }
    : state;
}

function withAssignment(state: State, node: Syntax.Command['prefix'][number], text: Text): State {
  if (node.type !== 'Assignment') return state;
  const value = valueAssignedBy(node, state, text);
  return withVariables(state, [[node.name, { value, at: text.at(node.pos, node.end) }]]);
}

function afterProgram(child: Child, flow: State['flow'], before: State, scope: Scope): State {
  const { redirects } = child.node;
  const input = inputOf(redirects, scope.input, before, scope.text);
  const output = outputOf(child, input);
  scope.run.commands.push(child);
  scope.run.print(output);
  // A command whose output we know is a builtin or a standard tool, and so no script of the user's.
  const scriptFiles = output ? undefined : filesAfterScript(child, scope);
  const changed = scriptFiles ?? filesAfter(child, input);
  const files =
    redirects.length > 0
      ? filesWithOutput(redirects, output, { ...before, files: changed })
      : changed;
  return withForeground({ ...before, files, flow, succeeded: 'presumed' }, child);
}

/** Returns the files after a script that runs in its own shell, which can change nothing else. */
function filesAfterScript(child: Child, outer: Scope): Files | undefined {
  const call = outer.scriptDepth < MOST_SCRIPT_DEPTH ? shellCallOf(child) : undefined;
  if (!call?.script) return undefined;
  const scope = { ...outer, scriptDepth: outer.scriptDepth + 1 };
  return followText(call.script, startingState(startOf(child, call), child.at), scope)
    .map(({ files }) => files)
    .reduce<Files | undefined>((merged, files) => merged?.merge(files) ?? files, undefined);
}

const followText: Follower<Text | undefined> = (text, state, scope) => {
  const script = text && parseScript(text);
  return script
    ? scope.run.follow(script.syntax, state, { ...scope, text: script.text })
    : [afterUnreadCode(state)];
};

/** Unread code may set any variable. If the script ends with it, it is what starts the server. */
function afterUnreadCode(state: State): State {
  const environment = state.environment.opened();
  const foreground = state.foreground && { ...state.foreground, mayHaveEnded: true };
  return { ...state, environment, foreground, hasUnreadCode: true, succeeded: 'presumed' };
}

/** Follows functions, `source` and `eval`, which run more script in the same shell. */
function followCall(
  name: string,
  args: readonly Argument[],
  state: State,
  scope: Scope,
): State[] | undefined {
  const declared = state.functions.get(name);
  if (declared) {
    const { parameters, locals, environment } = state;
    const inFunction = { ...state, parameters: args, locals: [] };
    return scope.run
      .follow(declared.node.body, inFunction, { ...scope, text: declared.text })
      .map((each) => ({
        ...afterReturn(each),
        parameters,
        locals,
        environment: each.environment.restoring(each.locals, environment),
      }));
  }
  const [first] = args;
  if (!first) return undefined;
  if (name === 'eval') {
    const value = args.map((arg) => arg.value).join(' ');
    const text = value.startsWith(UNKNOWN) ? undefined : textOfWord({ value, at: first.at });
    return followText(text, state, scope);
  }
  return name === '.' || name === 'source' ? followSourced(first, state, scope) : undefined;
}

const followSourced: Follower<Word> = (name, before, scope) => {
  const path = resolvePath(before.folder, name.value);
  const from = (state: State, value = UNKNOWN) =>
    withVariables(state, [['BASH_SOURCE', { value, at: name.at }]]);
  const text = before.files.read(path);
  const sourceDepth = scope.sourceDepth + 1;
  if (
    !scope.run.inclusions.admits(
      sourceDepth,
      text?.content.length,
      isKnown(path) ? path : undefined,
    )
  )
    return [];
  return followText(text, from(before, path), { ...scope, sourceDepth }).map((state) =>
    from(afterReturn(state), before.environment.read('BASH_SOURCE')),
  );
};

function afterReturn(state: State): State {
  return state.flow === 'return' ? { ...state, flow: 'running' } : state;
}
