import { unique } from '../../source/collections.ts';
import { signalName } from '../image.ts';
import { isUtility } from '../shell/children.ts';
import { interpretFrom } from '../shell/interpret.ts';
import { type Launch, programOf, type State } from '../shell/state.ts';
import { textOfWord, type Word } from '../text.ts';
import type { Behaviour } from './chain.ts';

export interface Reaction {
  readonly behaviour: Behaviour;
  /** What it sends on, if that is one signal. */
  readonly signal?: Word | undefined;
}

/** What a script that is waiting for its background programs does when a trap catches the signal. */
export function reactionOf(trap: Word, ending: State): Reaction {
  const waiting: State = { ...ending, flow: 'running', waits: 0 };
  const { commands, endings } = interpretFrom(textOfWord(trap), waiting);
  const sent = commands.flatMap((launch) => signalSentBy(launch) ?? []);
  if (
    endings.length === 0 ||
    commands.some((launch) => !isUtility(launch) && !signalSentBy(launch))
  )
    return { behaviour: { relay: 'unknown' } };
  if (sent.length === 0) {
    const remedy = 'make the trap send the signal to the program, and then wait for it';
    return { behaviour: { relay: 'strands', reason: 'its trap sends no signal on', remedy } };
  }

  const signal = unique(sent.map(({ value }) => value)).length === 1 ? sent[0] : undefined;
  // The signal ends the first `wait` at once, so it takes a second to wait for the program.
  const waitsAgain = ending.waits !== 1 && endings.some(({ flow }) => flow === 'running');
  const waitsInTrap =
    endings.some(({ waits }) => waits > 0) ||
    commands.slice(commands.findIndex(signalSentBy)).some((each) => programOf(each) === 'sleep');
  if (waitsAgain || waitsInTrap) return { behaviour: { relay: 'forwards' }, signal };
  const reason = 'its trap passes the signal on, and then the script ends';
  return {
    behaviour: { relay: 'leaves', reason, remedy: 'add `wait` to the trap, after the kill' },
    signal,
  };
}

/** The signal that a command sends, if it is one that stops another process. */
export function signalSentBy(launch: Launch): Word | undefined {
  const program = programOf(launch);
  const args = launch.argv
    .slice(1)
    .map(({ value }) => value)
    .join(' ');
  const named =
    program === 'nginx'
      ? { quit: 'QUIT', stop: 'TERM' }[/-s (\w+)/.exec(args)?.[1] ?? '']
      : undefined;
  if (!/^(kill|pkill|killall)$/.test(program))
    return named ? { value: named, at: launch.at } : undefined;
  const written = /^(?:-s |--signal[ =]|-(?=[A-Z\d]))(\w+)/.exec(args)?.[1] ?? 'TERM';
  return written === '0' ? undefined : { value: signalName(written), at: launch.at };
}
