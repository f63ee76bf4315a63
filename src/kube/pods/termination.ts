import type { Field } from '../../base/field.ts';
import { hookStepOf } from './hook-step.ts';

export const DEFAULT_GRACE_SECONDS = 30;
const SHORTEST_SIGNAL_SECONDS = 2;

export interface PreStop {
  readonly field: Field;
  readonly type: 'sleep' | 'exec' | 'request';
  readonly command: readonly string[];
  /** The time that the hook is sure to sleep. */
  readonly sleepSeconds: number;
  /** Whether the hook also does something of unknown duration, such as running a script. */
  readonly mayTakeLonger: boolean;
}

export function readPreStop(field: Field): PreStop | undefined {
  const sleep = field.get('sleep');
  if (sleep.isSet) {
    const seconds = sleep.get('seconds').count(0);
    const mayTakeLonger = seconds === undefined;
    return { field, type: 'sleep', command: [], sleepSeconds: seconds ?? 0, mayTakeLonger };
  }
  const exec = field.get('exec');
  if (exec.isSet) {
    const command = exec.get('command').texts();
    // A command that we cannot read is a placeholder, which could take any time.
    const duration =
      command.length > 0 ? durationOf(command) : { sleepSeconds: 0, mayTakeLonger: true };
    return { field, type: 'exec', command, ...duration };
  }
  if (!field.get('httpGet').isSet && field.text() === undefined) return undefined;
  return { field, type: 'request', command: [], sleepSeconds: 0, mayTakeLonger: true };
}

/** A pipe or a command substitution runs further commands, whatever its step begins with. */
const RUNS_MORE = /[|`]|\$\(/;
const COMMENT = /(?<!\S)#[^\n'"]*$|^[ \t]*#.*/gm;
const BRANCHES = /\b(?<=(?:^|[;&|\n({])\s*)(if|while|until|for|case)\b|\|\||(?<![&>])&(?![&>])/;

function durationOf(command: readonly string[]): Pick<PreStop, 'sleepSeconds' | 'mayTakeLonger'> {
  const scriptAt = /(^|\/)(ba|da|a|z)?sh$/.test(command[0] ?? '')
    ? command.findIndex((word) => /^-[a-z]*c[a-z]*$/.test(word)) + 1
    : 0;
  const script = scriptAt > 0 ? (command[scriptAt] ?? '').replace(COMMENT, '') : command.join(' ');
  // A sleep inside a loop or a branch says nothing of the whole, but one ahead of it still counts.
  const branchAt = script.search(BRANCHES);
  const steps = script.slice(0, branchAt === -1 ? undefined : branchAt).split(/;|&&|\n/);
  if (script[branchAt] === '&') steps.pop();

  let sleepSeconds = 0;
  let mayTakeLonger = branchAt !== -1;
  for (const text of steps.map((each) => each.trim()).filter((each) => each !== '')) {
    const step = hookStepOf(text.split(/\s+/));
    if (step.type === 'unknown' || RUNS_MORE.test(text)) mayTakeLonger = true;
    else if (step.type === 'sleep') sleepSeconds += step.seconds;
  }
  return { sleepSeconds, mayTakeLonger };
}

export function mayDelay(preStop: PreStop | undefined): boolean {
  return preStop !== undefined && (preStop.sleepSeconds > 0 || preStop.mayTakeLonger);
}

/** Returns when the kubelet sends the stop signal and SIGKILL, in seconds after deletion. */
export function terminationTimes(
  graceSeconds: number,
  preStopSeconds: number,
): { signalAt: number; killAt: number } {
  const grace = Math.max(1, graceSeconds);
  const signalAt = Math.min(preStopSeconds, grace);
  const remaining = Math.max(SHORTEST_SIGNAL_SECONDS, grace - Math.floor(signalAt));
  return { signalAt, killAt: signalAt + remaining };
}

/** The kubelet's first restart is immediate. Then it waits 10 s, doubling up to five minutes. */
export function backOffSeconds(restarts: number): number {
  return restarts === 0 ? 0 : Math.min(300, 10 * 2 ** (restarts - 1));
}
