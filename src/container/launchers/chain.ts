import type { Locatable } from '../../base/source-file.ts';
import { Unseen } from '../../base/unseen.ts';
import type { System } from '../image.ts';
import type { Launch } from '../launch.ts';
import type { Word } from '../text.ts';

/** What a process does with the stop signal, as it affects the next process in the chain. */
export type Relay =
  /** The process has become the next one, by exec. */
  | 'replaced'
  /** It passes the signal to its child, and waits. */
  | 'forwards'
  /** It signals all of its descendants, and waits for its own child. */
  | 'group'
  /** It finds the chain's last program by name or in a pid file, signals it, and waits. */
  | 'direct'
  /** It catches the signal, and goes on waiting without having passed it on. */
  | 'holds'
  /** It passes the signal on, and exits. */
  | 'leaves'
  /** It has no handler: as PID 1 it ignores the signal, and otherwise it dies of it. */
  | 'none'
  /** It has left the next process running in the background, and will exit without it. */
  | 'strands'
  | 'unknown';

export interface Behaviour {
  readonly relay: Relay;
  /** Why the process behaves so, in a few words that can stand under its source line. */
  readonly reason?: string;
  readonly remedy?: string;
  /** When this behaviour applies, if a link has several. An example is "/bin/sh is dash". */
  readonly condition?: string;
}

/** Whether the process passes the signal on, and stays until its child has finished. */
export function keepsWaiting({ relay }: Behaviour): boolean {
  return relay === 'forwards' || relay === 'group' || relay === 'direct';
}

/** A process between PID 1 and the server. */
export interface Link {
  readonly title: string;
  readonly at: Locatable;
  /** There are several if the behaviour depends on a shell or a version that we do not know. */
  readonly behaviours: readonly Behaviour[];
  /** The line that decides which shell or version it is. */
  readonly evidence?: Word | undefined;
  /** A `script-runner` is any package manager but npm. */
  readonly kind: 'shell' | 'init' | 'npm' | 'script-runner' | 'supervisor' | 'other';
  /** Whether it is a package manager that runs the script `start`, which by convention is a service. */
  readonly runsStartScript?: boolean;
  readonly launch: Launch;
  /** For a shell whose last act is to start the next process: that command, in each branch. */
  readonly lastCommands?: readonly LastCommand[];
}

export interface LastCommand {
  readonly at: Locatable;
  readonly written: string;
  /** The part of `written` that comes before the name of the program. */
  readonly assignments: string;
}

/** The way from PID 1 to one program that runs in a container. */
export interface Chain {
  readonly links: readonly Link[];
  readonly end: Launch;
  /** The stop signal as it would reach the last program, without SIG. */
  readonly signal: Word | undefined;
  /** Why we cannot tell what the last program goes on to run. */
  readonly unseen?: Unseen | undefined;
  /** Whether the chain follows one of several branches that a script may take. */
  readonly isAlternative?: boolean;
  /** Whether the program may be a side task: it runs in a loop, or in the background of another. */
  readonly isIncidental?: boolean;
  /** The commands that scripts may run to their end before they start the last program. */
  readonly earlier?: readonly Pick<Launch, 'argv' | 'at'>[];
  /** The scripts entered so far, which lets us recognise one that starts itself again. */
  readonly entered?: readonly { depth: number; path: string | undefined; args: string[] }[];
}

/** Extends a chain by one launch. Members that it leaves out keep the chain's values. */
export interface Step extends Partial<Omit<Chain, 'links'>> {
  readonly link?: Link;
  readonly end: Launch;
}

/**
 * Says what a launcher starts. It returns undefined if the end of the chain is not its kind of
 * launcher, and an `Unseen` if it is and we cannot tell.
 */
export type Launcher = (chain: Chain, system: System) => readonly Step[] | Unseen | undefined;

export function notFollowed(launcher: string): Unseen {
  return new Unseen('not-understood', `${launcher} could not be followed`);
}
