import { totalSecondsIn } from '../../base/duration.ts';

/** What one command of a hook does to the time that the hook takes. */
export type HookStep =
  | { readonly type: 'sleep'; readonly seconds: number }
  /** It takes no time, and leaves the other processes alone. */
  | { readonly type: 'instant' }
  /** It signals a process, and does not wait for the outcome. */
  | { readonly type: 'signal' }
  | { readonly type: 'unknown' };

const SLEEP = /^(?:exec )?(?:\S*\/)?(?:busybox )?sleep (["']?)((?:\d+|\d*\.\d+)[smh]?)\1$/;
const INSTANT = /^(?:\S*\/)?(echo|printf|touch|rm|true|exit|set)( |$)/;
const SIGNAL = /^(?:\S*\/)?(kill|killall|pkill|nginx -s)( |$)/;

/** Reads one simple command, whether it comes from a hook's text or from a script in the image. */
export function hookStepOf(words: readonly string[]): HookStep {
  const command = words.join(' ');
  const duration = SLEEP.exec(command)?.[2];
  if (duration !== undefined) return { type: 'sleep', seconds: totalSecondsIn(duration) };
  if (INSTANT.test(command)) return { type: 'instant' };
  return { type: SIGNAL.test(command) ? 'signal' : 'unknown' };
}
