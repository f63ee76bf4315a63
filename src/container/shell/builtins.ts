import { assignmentsAmong, splitAssignment } from '../environment.ts';
import { resolvePath } from '../files.ts';
import { type Argument, signalName } from '../image.ts';
import { isKnown, UNKNOWN } from '../text.ts';
import { withPause } from './children.ts';
import { test } from './conditions.ts';
import type { Scope } from './run.ts';
import type { State } from './state.ts';

/** Returns the states after a builtin, or undefined if the command is not a builtin. */
export function afterBuiltin(
  [name, ...args]: readonly Argument[],
  before: State,
  scope: Scope,
): State[] | undefined {
  const state: State = before.succeeded === true ? before : { ...before, succeeded: true };
  const values = args.map(({ value }) => value);
  const [first = ''] = values;
  switch (name?.value) {
    case ':':
    case 'true':
    case 'false':
      return [{ ...state, succeeded: name.value !== 'false' }];
    case '[':
      return [{ ...state, succeeded: test(values.slice(0, -1), state) }];
    case 'test':
      return [{ ...state, succeeded: test(values, state) }];
    case 'cd':
    case 'pushd':
      return [{ ...state, folder: folderAfter(values, state) }];
    case 'popd':
      return [{ ...state, folder: `/${UNKNOWN}` }];
    case 'local': {
      const names = args.map((arg) => splitAssignment(arg)[0]);
      return [{ ...afterDeclaration(args, state), locals: [...state.locals, ...names] }];
    }
    case 'export':
    case 'readonly':
    case 'declare':
    case 'typeset':
      return [afterDeclaration(args, state)];
    case 'unset':
      return [withEach(args, '', state)];
    case 'read':
    case 'getopts':
    case 'mapfile':
    case 'let':
      return [{ ...withEach(args, UNKNOWN, state), succeeded: undefined }];
    case 'set':
      return [afterSet(args, state)];
    case 'shift':
      return [afterShift(first, state)];
    case 'trap':
      return [afterTrap(args, state)];
    case 'wait':
      return [afterWait(state, scope)];
    case 'exit':
      // Drop a path that fails before anything runs: the container is not meant to take it.
      return /^[1-9]\d*$/.test(first) && state.actions.length === 0
        ? []
        : [{ ...state, flow: 'exit' }];
    case 'return':
      return [{ ...state, flow: 'return', succeeded: statusOfReturn(first, before) }];
    case 'break':
    case 'continue':
      return [scope.isInLoop ? { ...state, flow: name.value } : state];
    default:
      return undefined;
  }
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

function afterSet(args: readonly Argument[], state: State): State {
  const values = args.map(({ value }) => value);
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
