// Decides which of the programs that a script starts are the ones that the container exists to run.
import { argumentsOf, type Launch, programOf, serverOf } from '../launch.ts';
import { callsOwnServer, signalSentBy, stops } from './kill.ts';
import type { Action, Child, Pause, State } from './state.ts';

const UTILITIES = new Set(
  `apk apt apt-get awk base64 basename cat chgrp chmod chown command cp curl cut date dig dirname
   disown echo envsubst expr find getent grep hash head hostname id inotifywait install jobs jq kill
   killall ln logger ls mkdir mkfifo mktemp mv nc nslookup openssl pgrep pidof ping pkill printenv
   printf ps pwd readlink realpath rm rmdir rsync sed seq shopt sleep sort stat sync tail tar tee
   touch tr true type ulimit umask uname unlink update-ca-certificates wc wget which whoami xargs
   yes`.split(/\s+/),
);
const MOST_CHILDREN = 32;

export function isUtilityName(program: string): boolean {
  return UTILITIES.has(program);
}

/** Whether a program is a small tool of scripts, which has nothing to finish when it is stopped. */
export function isUtility(launch: Launch): boolean {
  return (
    isUtilityName(programOf(launch)) || hasArgument(launch, serverOf(launch)?.daemon?.choreFlag)
  );
}

/** Whether a command only keeps the container alive, which keeps the shell from running traps. */
function idles(launch: Launch): boolean {
  const program = programOf(launch);
  if (!/^(tail|sleep)/.test(program)) return false;
  const line = [program, ...argumentsOf(launch)].join(' ');
  return /^tail\b(?!.* --pid).* (-\w*[fF]|--follow)|^sleep (inf|\d{4}|\d+[hd])/.test(line);
}

function mayDetach(launch: Launch): boolean {
  const daemon = serverOf(launch)?.daemon;
  return daemon !== undefined && !hasArgument(launch, daemon.staysInForeground);
}

function hasArgument(launch: Launch, pattern: RegExp | undefined): boolean {
  return pattern !== undefined && argumentsOf(launch).some((arg) => pattern.test(arg));
}

export function withForeground(state: State, child: Child): State {
  const { foreground, background, flow } = state;
  const isWork = !isUtility(child);
  if (flow !== 'exec') {
    if (!isWork && !idles(child)) return afterUtility(withStopped(state, child), child);
    // A program after a `wait` is clean-up if a trap ended the wait, and otherwise the real work.
    if (mayBeStopping(state)) return withAction(state, { type: 'command', child });
  }
  // Of two programs in a row, the first sets up and the second serves, unless the second only
  // idles.
  const isKept = foreground && foreground.node !== child.node && (mayDetach(foreground) || !isWork);
  const running = isWork ? stillRunning(state) : background;
  const others = isKept ? [...running, ...leftBehind(foreground)] : running;
  return {
    ...withAction(state, { type: 'command', child }),
    foreground: child,
    // A program that the script stopped before its `exec` was only there for setting up.
    background: flow === 'exec' ? others.filter(({ at }) => !state.stopped.includes(at)) : others,
  };
}

function withStopped(state: State, sender: Child): State {
  if (!signalSentBy(sender)) return state;
  const { foreground, background, stopped } = state;
  const targets = [...background, foreground ?? []].flat().filter((each) => stops(sender, each));
  return { ...state, stopped: [...stopped, ...targets.map(({ at }) => at)] };
}

function afterUtility(state: State, child: Child): State {
  const sleeps = /^(sleep|inotifywait)$/.test(programOf(child));
  if (sleeps && child.isInLoop) return withPause(state, 'poll', 'repeats');
  const matters =
    sleeps ||
    signalSentBy(child) ||
    callsOwnServer(child) ||
    argumentsOf(child).some((arg) => arg.includes('--pid'));
  return matters ? withAction(state, { type: 'command', child }) : state;
}

export function withBackground(state: State, child: Child): State {
  if (isUtility(child) || state.background.length >= MOST_CHILDREN) return state;
  if (mayBeStopping(state)) return { ...state, background: [...state.background, child] };
  const { foreground } = state;
  const detached = foreground && mayDetach(foreground) ? [foreground] : [];
  return {
    ...state,
    foreground: undefined,
    background: [...stillRunning(state), ...detached, child],
    actions: [],
  };
}

/** Records a pause. From then on, the earlier foreground program no longer holds the script up. */
export function withPause(
  before: State,
  type: Pause['type'],
  afterTrap: Pause['afterTrap'],
): State {
  const { foreground, background, traps, environment } = before;
  const isPast =
    foreground &&
    !foreground.isInLoop &&
    (background.length > 0 || traps.size > 0 || type === 'poll');
  const state = isPast
    ? { ...before, foreground: undefined, background: [...background, ...leftBehind(foreground)] }
    : before;
  if (state.background.length === 0) return state;
  const pause = { type, traps, environment, afterTrap };
  return { ...state, actions: [...state.actions, pause].slice(0, MOST_CHILDREN) };
}

function withAction(state: State, action: Action): State {
  const { actions } = state;
  return actions.length > 0 && actions.length < MOST_CHILDREN
    ? { ...state, actions: [...actions, action] }
    : state;
}

function mayBeStopping({ actions }: State): boolean {
  return actions.some((action) => action.type === 'wait' && action.traps.size > 0);
}

/** Once new work starts, drops the programs left behind. Awaited ones may have been set-up too. */
function stillRunning({ background, actions }: State): Child[] {
  const running = background.filter(({ mayHaveEnded }) => !mayHaveEnded);
  return actions.some(({ type }) => type === 'wait') ? running.map(asMaybeEnded) : running;
}

function leftBehind(child: Child): Child[] {
  if (isUtility(child)) return [];
  return [mayDetach(child) ? child : asMaybeEnded(child)];
}

export function asMaybeEnded(child: Child): Child {
  return { ...child, mayHaveEnded: true };
}
