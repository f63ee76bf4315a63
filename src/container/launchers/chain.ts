import type { Locatable } from '../../base/source-file.ts';
import { Unseen } from '../../base/unseen.ts';
import type { System } from '../image.ts';
import type { Launch } from '../launch.ts';
import type { Word } from '../text.ts';

/** What a process does with the stop signal, as far as the next one down is concerned. */
export type Relay =
  /** It has become the next process, by exec. */
  | 'replaced'
  /** It passes the signal to its child, and waits. */
  | 'forwards'
  /** It signals all of its descendants, and waits for its own child. */
  | 'group'
  /** It finds the program at the end by name or in a file, signals it, and waits. */
  | 'direct'
  /** It catches the signal, and goes on waiting without having passed it on. */
  | 'holds'
  /** It passes the signal on, and exits. */
  | 'leaves'
  /** It has no handler: as PID 1 it ignores the signal, and otherwise it dies of it. */
  | 'none'
  /** It has left the next process to itself, and will exit without it. */
  | 'strands'
  | 'unknown';

export interface Behaviour {
  readonly relay: Relay;
  /** Why, in a few words that can stand under its source line. */
  readonly reason?: string;
  readonly remedy?: string;
  /** What it hangs on, where there is more than one: "/bin/sh is dash". */
  readonly condition?: string;
}

/** Whether it passes the signal on, and stays until its child has finished. */
export function keepsWaiting({ relay }: Behaviour): boolean {
  return relay === 'forwards' || relay === 'group' || relay === 'direct';
}

/** A process between PID 1 and the server. */
export interface Link {
  readonly title: string;
  readonly at: Locatable;
  /** Several if it hangs on a shell or a version that we do not know. */
  readonly behaviours: readonly Behaviour[];
  /** The line that decides which shell or version it is. */
  readonly evidence?: Word | undefined;
  /** A `script-runner` is any package manager but npm. */
  readonly kind: 'shell' | 'init' | 'npm' | 'script-runner' | 'supervisor' | 'other';
  /** Whether it is a package manager that runs the script `start`, which by convention is a service. */
  readonly runsStartScript?: boolean;
  readonly launch: Launch;
  /** Of a shell that has nothing left to do once it has started the next process: one for each branch that starts it. */
  readonly lastCommands?: readonly LastCommand[];
}

export interface LastCommand {
  readonly at: Locatable;
  readonly written: string;
  /** The start of that, up to the name of the program. */
  readonly assignments: string;
}

/** The way from PID 1 to one program that runs in a container. */
export interface Chain {
  readonly links: readonly Link[];
  readonly end: Launch;
  /** The stop signal as it would reach the end, without SIG. */
  readonly signal: Word | undefined;
  /** Why we cannot tell what the end goes on to run. */
  readonly unseen?: Unseen | undefined;
  /** It is one branch of a script, of several that may be taken. */
  readonly isAlternative?: boolean;
  /** It runs in the background beside something else, or in a loop, so it may be a chore. */
  readonly isIncidental?: boolean;
  /** The scripts on the way, by which one that starts itself again is recognised. */
  readonly entered?: readonly string[];
}

/** One link further. What it leaves out is as before. */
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
