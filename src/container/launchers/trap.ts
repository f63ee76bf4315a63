import { unique } from '../../base/collections.ts';
import { isUtility } from '../shell/children.ts';
import { interpretFrom } from '../shell/interpret.ts';
import { callsOwnServer, looksUpTarget, signalSentBy, signalsGroup } from '../shell/kill.ts';
import type { Action, Child, Pause, State } from '../shell/state.ts';
import { textOfWord, type Word } from '../text.ts';
import { type Behaviour, keepsWaiting } from './chain.ts';

export interface Reaction {
  readonly behaviour: Behaviour;
  readonly trap: Word;
  /** The signal that the trap sends on, if it sends only one. */
  readonly signal?: Word | undefined;
}

/**
 * Returns what a script does when a signal interrupts it, or undefined if it has no such trap.
 * @param name A signal, or EXIT for a shell that runs its EXIT trap when a signal ends it.
 */
export function reactionTo(name: string, ending: State): Reaction | undefined {
  const index = ending.actions.findIndex((each) => each.type !== 'command' && each.traps.has(name));
  const [pause, ...rest] = index === -1 ? [] : ending.actions.slice(index);
  const trap = pause?.type === 'command' ? undefined : pause?.traps.get(name);
  if (!trap || !pause || pause.type === 'command') return undefined;
  if (trap.value === '')
    return { trap, behaviour: { relay: 'holds', reason: 'ignores the signal', remedy: PASS_ON } };

  const resumed = { repeats: [pause, ...rest], continues: rest, exits: [] }[pause.afterTrap];
  const atExit = pause.traps.get('EXIT');
  const exitWays = atExit ? waysThrough(atExit, pause, ending) : [{ actions: [] }];
  const ways = waysThrough(trap, pause, ending).flatMap(({ actions, returns }) =>
    name === 'EXIT'
      ? [actions]
      : exitWays.map((exit) => [...actions, ...(returns ? resumed : []), ...exit.actions]),
  );
  // A handler's conditions only ask whether there is anything to stop, so assume its best path.
  const reactions = ways.map(effectOf);
  const best = reactions.toSorted((a, b) => rankOf(b) - rankOf(a))[0];
  return { trap, ...(best ?? { behaviour: { relay: 'unknown' } }) };
}

const PASS_ON = 'make the trap send the signal to the program, and then wait for it';

function waysThrough(trap: Word, pause: Pause, ending: State) {
  const { endings } = interpretFrom(textOfWord(trap), {
    ...ending,
    environment: pause.environment,
    flow: 'running',
    foreground: undefined,
    actions: [{ ...pause, type: 'wait' }],
  });
  return endings.map(({ actions, flow }) => ({
    actions: actions.slice(1),
    returns: flow !== 'exit' && flow !== 'exec',
  }));
}

type TrapEffect = Omit<Reaction, 'trap'>;

function rankOf({ behaviour }: TrapEffect): number {
  return keepsWaiting(behaviour) ? 3 : ['leaves', 'unknown'].indexOf(behaviour.relay) + 1;
}

/** @param actions All that the script does from the signal until it exits. */
function effectOf(actions: readonly Action[]): TrapEffect {
  const commands = actions.flatMap((action) => (action.type === 'command' ? action.child : []));
  const senders = commands.filter((child) => (signalSentBy(child)?.value ?? 'KILL') !== 'KILL');
  const isSender = (action: Action) => action.type === 'command' && senders.includes(action.child);
  const waits = actions.slice(actions.findIndex(isSender) + 1).some(takesTime);
  const signals = senders.flatMap((child) => signalSentBy(child) ?? []);
  const signal = unique(signals.map(({ value }) => value)).length === 1 ? signals[0] : undefined;

  if (senders.length > 0 && waits) return { behaviour: { relay: relayOf(senders) }, signal };
  if (!commands.every(isUtility) || commands.some(callsOwnServer))
    return { behaviour: { relay: 'unknown' } };
  if (senders.length > 0) {
    const reason = 'its trap passes the signal on, and then the script ends';
    const remedy = 'add `wait` to the trap, after the kill';
    return { behaviour: { relay: 'leaves', reason, remedy }, signal };
  }
  const holds = waits && !commands.some(signalSentBy);
  const reason = 'its trap does not pass the signal on';
  return { behaviour: { relay: holds ? 'holds' : 'strands', reason, remedy: PASS_ON } };
}

/** A recorded utility signals, calls the server or sleeps, and only sleeping takes time. */
function takesTime(action: Action): boolean {
  if (action.type !== 'command') return true;
  return isUtility(action.child) && !signalSentBy(action.child) && !callsOwnServer(action.child);
}

function relayOf(senders: readonly Child[]): Behaviour['relay'] {
  if (senders.some(looksUpTarget)) return 'direct';
  return senders.some(signalsGroup) ? 'group' : 'forwards';
}
