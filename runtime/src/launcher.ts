// Tells a launcher, which will never serve, from an application that has yet to listen.
import { realpathSync } from 'node:fs';
import { BEAT_MS } from './heartbeat.ts';
import { runningChildren } from './leftovers.ts';

const INSTALLED = /[\\/]node_modules[\\/]/;
/** The handles that watch children, threads, the terminal and files. None is a step of a start. */
const WATCHERS = /^(ProcessWrap|PipeWrap|TTYWrap|SignalWrap|FSEventWrap|StatWatcher|MessagePort)$/;
const QUIET_BEATS = 3;

/** Whether the program is an installed package, and none of the user's code led to this call. */
export function isCalledByTool(callee: (...args: never[]) => unknown): boolean {
  const trace: { stack?: unknown } = {};
  Error.captureStackTrace(trace, callee);
  // The application may have given stack traces another form.
  const frames = String(trace.stack)
    .split('\n')
    .filter((line) => /[\\/]/.test(line));
  try {
    return (
      INSTALLED.test(realpathSync(process.argv[1] ?? '.')) &&
      frames.every((frame) => INSTALLED.test(frame) || /[( ]node:/.test(frame))
    );
  } catch {
    return false;
  }
}

/** Calls back once this thread has no timer, connection or awaited message that could make it listen. */
export function whenOnlyWaiting(callback: () => void, isMoot: () => boolean): void {
  let quietBeats = 0;
  const timer = setInterval(() => {
    const isQuiet =
      process.getActiveResourcesInfo().every((type) => WATCHERS.test(type)) &&
      runningChildren().every((child) => child.listenerCount('message') === 0);
    quietBeats = isQuiet ? quietBeats + 1 : 0;
    if (isMoot() || quietBeats === QUIET_BEATS) clearInterval(timer);
    if (quietBeats === QUIET_BEATS) callback();
  }, BEAT_MS).unref();
}
