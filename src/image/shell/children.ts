// Which of the programs that a script starts are those that the container is there to run.
import { type Child, type Launch, programOf, type State } from './state.ts';

const UTILITIES = new Set(
  `apk apt apt-get awk base64 basename cat chgrp chmod chown command cp curl cut date dig dirname echo
   envsubst find getent grep hash head hostname id install jq kill killall ln logger ls mkdir mkfifo
   mktemp mv nc nslookup openssl pgrep pidof ping pkill printenv printf ps pwd rm rmdir rsync sed seq
   shopt sleep sort stat sync tail tar tee touch tr true type ulimit umask uname unlink
   update-ca-certificates wc wget which whoami xargs yes`.split(/\s+/),
);

/** Whether it is a small tool that scripts use on their way, and has nothing to finish when it is stopped. */
export function isUtility(launch: Launch): boolean {
  return UTILITIES.has(programOf(launch));
}

/** Whether it only keeps the container alive, which shows that what came before has ended or left. */
function idles(launch: Launch): boolean {
  const line = [programOf(launch), ...launch.argv.slice(1).map(({ value }) => value)].join(' ');
  return /^tail\b.* (-\w*[fF]|--follow)|^sleep (inf|\d{4}|\d+[hd])/.test(line);
}

/** nginx and php-fpm go into the background by themselves, and a script can then go on. */
function mayDetach(launch: Launch): boolean {
  const staysOrAsks = launch.argv.some(({ value }) =>
    /^(-[tTsvVF]+|--nodaemonize|daemon\s+off.*)$/.test(value),
  );
  return /^(nginx|php-fpm[\d.]*)$/.test(programOf(launch)) && !staysOrAsks;
}

function stillRunning({ foreground, background }: State, next: Child): readonly Child[] {
  const hasDetached = foreground && foreground.node !== next.node && mayDetach(foreground);
  return hasDetached ? [...background, foreground] : background;
}

export function withForeground(state: State, child: Child): State {
  const replaces = state.flow === 'exec';
  if (!replaces && isUtility(child) && !idles(child)) return state;
  if (state.waits === 0)
    return { ...state, foreground: child, background: stillRunning(state, child) };
  // After a wait comes clean-up if a trap ended it, and otherwise the real work.
  if (state.traps.size > 0 && state.background.length > 0 && !replaces) return state;
  return { ...state, foreground: child, background: [], waits: 0 };
}

export function withBackground(state: State, child: Child | undefined): State {
  if (!child || isUtility(child)) return state;
  return { ...state, foreground: undefined, background: [...stillRunning(state, child), child] };
}
