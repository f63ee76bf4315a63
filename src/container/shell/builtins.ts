import { assignmentsAmong, splitAssignment } from '../environment.ts';
import { resolvePath } from '../files.ts';
import { type Argument, signalName } from '../image.ts';
import { isKnown, UNKNOWN } from '../text.ts';
import { withPause } from './children.ts';
import { test } from './conditions.ts';
import type { Scope } from './run.ts';
import type { State } from './state.ts';

interface Call {
  readonly args: readonly Argument[];
  readonly values: readonly string[];
  /** The state in which the builtin was called, with the status of the command before it. */
  readonly before: State;
  readonly scope: Scope;
}

/** Takes the state after a success. It returns undefined for a path that is not followed further. */
type Builtin = (state: State, call: Call) => State | undefined;

const named = (names: string, builtin: Builtin) =>
  names.split(' ').map((name) => [name, builtin] as const);

const BUILTINS = new Map<string, Builtin>([
  ...named(': true', (state) => state),
  ...named('false', (state) => ({ ...state, succeeded: false })),
  ...named('[', (state, { values }) => ({ ...state, succeeded: test(values.slice(0, -1), state) })),
  ...named('test', (state, { values }) => ({ ...state, succeeded: test(values, state) })),
  ...named('cd pushd', (state, { values }) => ({ ...state, folder: folderAfter(values, state) })),
  ...named('popd', (state) => ({ ...state, folder: `/${UNKNOWN}` })),
  ...named('local', (state, { args }) => ({
    ...afterDeclaration(args, state),
    locals: [...state.locals, ...args.map((arg) => splitAssignment(arg)[0])],
  })),
  ...named('export readonly declare typeset', (state, { args }) => afterDeclaration(args, state)),
  ...named('unset', (state, { args }) => withEach(args, '', state)),
  ...named('read getopts mapfile let', (state, { args }) => ({
    ...withEach(args, UNKNOWN, state),
    succeeded: undefined,
  })),
  ...named('set', afterSet),
  ...named('shift', (state, { values }) => afterShift(values[0] ?? '', state)),
  ...named('trap', (state, { args }) => afterTrap(args, state)),
  ...named('wait', (state, { scope }) => afterWait(state, scope)),
  ...named('exit', afterExit),
  ...named('return', (state, { values, before }) => ({
    ...state,
    flow: 'return',
    succeeded: statusOfReturn(values[0] ?? '', before),
  })),
  ...named('break', (state, { scope }) => (scope.isInLoop ? { ...state, flow: 'break' } : state)),
  ...named('continue', (state, { scope }) =>
    scope.isInLoop ? { ...state, flow: 'continue' } : state,
  ),
]);

/** Returns the states after a builtin, or undefined if the command is not a builtin. */
export function afterBuiltin(
  name: string,
  args: readonly Argument[],
  before: State,
  scope: Scope,
): State[] | undefined {
  const builtin = BUILTINS.get(name);
  if (!builtin) return undefined;
  const state: State = before.succeeded === true ? before : { ...before, succeeded: true };
  const after = builtin(state, { args, values: args.map(({ value }) => value), before, scope });
  return after ? [after] : [];
}

/** Drops a path that fails before anything runs: the container is not meant to take it. */
function afterExit(state: State, { values: [status = ''] }: Call): State | undefined {
  return /^[1-9]\d*$/.test(status) && state.actions.length === 0
    ? undefined
    : { ...state, flow: 'exit' };
}

/** Whether `-e` is on after these options, of `set` or of the shell itself. */
export function exitsOnFailureAfter(options: readonly string[], before: boolean): boolean {
  const last = options.findLast(
    (option, index) =>
      /^[-+][a-zA-Z]*e/.test(option) ||
      (/^[-+]\w*o$/.test(option) && options[index + 1] === 'errexit'),
  );
  return last?.startsWith('-') ?? before;
}

function folderAfter(args: readonly string[], { folder, environment }: State): string {
  const target = args.find((arg) => !/^-./.test(arg)) ?? environment.read('HOME') ?? UNKNOWN;
  return resolvePath(folder, target === '-' ? UNKNOWN : target);
}

function afterDeclaration(args: readonly Argument[], state: State): State {
  const environment = state.environment.with(assignmentsAmong(args));
  // An unknown name, as in `export $(xargs <.env)`, may set any variable.
  const setsAnything = args.some((arg) => !isKnown(splitAssignment(arg)[0]));
  return { ...state, environment: setsAnything ? environment.opened() : environment };
}

function withEach(names: readonly Argument[], value: string, state: State): State {
  const variables = names.map(
    (name) => [splitAssignment(name)[0], { value, at: name.at }] as const,
  );
  return { ...state, environment: state.environment.with(variables) };
}

function afterSet(state: State, { args, values }: Call): State {
  const start = /^[^-+]/.test(values[0] ?? '') ? 0 : values.indexOf('--') + 1 || undefined;
  return {
    ...state,
    exitsOnFailure: exitsOnFailureAfter(values.slice(0, start), state.exitsOnFailure),
    parameters: start === undefined ? state.parameters : args.slice(start),
  };
}

function afterShift(count: string, state: State): State {
  const parameters = /^\d*$/.test(count) ? state.parameters?.slice(Number(count || 1)) : undefined;
  return { ...state, parameters };
}

function afterTrap(args: readonly Argument[], state: State): State {
  const [action, ...signals] = args.filter(({ value }) => value !== '--');
  const traps = new Map(state.traps);
  for (const { value } of signals) {
    if (action && action.value !== '-') traps.set(signalName(value), action);
    else traps.delete(signalName(value));
  }
  const hasUnreadCode = state.hasUnreadCode || !signals.every(({ value }) => isKnown(value));
  return { ...state, traps, hasUnreadCode };
}

/** A signal makes `wait` fail at once. */
function afterWait(state: State, { isInLoop, isTested }: Scope): State {
  const goesOn = isInLoop ? 'repeats' : 'continues';
  const paused = withPause(state, 'wait', state.exitsOnFailure && !isTested ? 'exits' : goesOn);
  return { ...paused, succeeded: undefined };
}

function statusOfReturn(status: string, before: State): State['succeeded'] {
  if (status === '') return before.succeeded;
  return isKnown(status) ? status === '0' : undefined;
}
