import { splitAssignment } from '../environment.ts';
import { resolvePath } from '../files.ts';
import { type Argument, signalName } from '../image.ts';
import { UNKNOWN } from '../text.ts';
import { test } from './conditions.ts';
import type { State } from './state.ts';

/** The states after a command that the shell carries out itself; nothing if it is no such command. */
export function afterBuiltin(
  [name, ...args]: readonly Argument[],
  before: State,
  isInLoop: boolean,
): State[] | undefined {
  const state: State = { ...before, succeeded: true };
  const values = args.map(({ value }) => value);
  const [first = ''] = values;
  switch (name?.value) {
    case ':':
    case 'true':
    case 'false':
      return [{ ...state, succeeded: name.value !== 'false' }];
    case '[':
    case 'test':
      return [
        { ...state, succeeded: test(name.value === '[' ? values.slice(0, -1) : values, state) },
      ];
    case 'cd':
      return [{ ...state, folder: resolvePath(state.folder, first) }];
    case 'export':
    case 'local':
    case 'readonly':
    case 'declare': {
      const assigned = args
        .map(splitAssignment)
        .flatMap(([key, word]) => (word ? [[key, word] as const] : []));
      return [{ ...state, environment: state.environment.with(assigned) }];
    }
    case 'unset':
    case 'read':
    case 'getopts': {
      const value = name.value === 'unset' ? '' : UNKNOWN;
      const environment = state.environment.with(
        args.map((arg) => [arg.value, { value, at: arg.at }]),
      );
      return [{ ...state, environment, succeeded: name.value === 'unset' || undefined }];
    }
    case 'set': {
      const start = values.includes('--')
        ? values.indexOf('--') + 1
        : /^[^-+]/.test(first)
          ? 0
          : -1;
      return [start === -1 ? state : { ...state, parameters: args.slice(start) }];
    }
    case 'shift':
      return [
        {
          ...state,
          parameters: /^\d*$/.test(first) ? state.parameters?.slice(Number(first || 1)) : undefined,
        },
      ];
    case 'trap':
      return [
        {
          ...state,
          traps: withTrap(
            state.traps,
            args.filter(({ value }) => value !== '--'),
          ),
        },
      ];
    case 'wait':
      return [
        { ...state, waits: Math.min(2, state.waits + (isInLoop ? 2 : 1)), succeeded: undefined },
      ];
    case 'exit':
      // A way that ends in a stated failure is not how the container is meant to run.
      return /^[1-9]\d*$/.test(first) && state.waits === 0 && !state.traps.size
        ? []
        : [{ ...state, flow: 'exit' }];
    case 'return':
      return [
        {
          ...state,
          flow: 'return',
          succeeded:
            first === '' ? before.succeeded : first === UNKNOWN ? undefined : first === '0',
        },
      ];
    case 'break':
    case 'continue':
      return [{ ...state, flow: name.value }];
    default:
      return undefined;
  }
}

function withTrap(
  traps: State['traps'],
  [action, ...signals]: readonly Argument[],
): State['traps'] {
  const changed = new Map(traps);
  for (const { value } of signals) {
    if (action && action.value !== '-') changed.set(signalName(value), action);
    else changed.delete(signalName(value));
  }
  return changed;
}
