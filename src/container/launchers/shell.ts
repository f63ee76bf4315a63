import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { concatenated } from '../../base/collections.ts';
import { Unseen } from '../../base/unseen.ts';
import type { System } from '../image.ts';
import { argumentsOf, type Launch, programOf } from '../launch.ts';
import type { ShellDialect } from '../shell-dialect.ts';
import { isUtility, withPause } from '../shell/children.ts';
import { interpret } from '../shell/interpret.ts';
import type { ParsedScript } from '../shell/parse.ts';
import { type ShellCall, shellCallOf, startOf } from '../shell/scripts.ts';
import type { Child, State } from '../shell/state.ts';
import {
  type Behaviour,
  type Chain,
  keepsWaiting,
  type Launcher,
  type Link,
  notFollowed,
  type Step,
} from './chain.ts';
import { execsLastCommand } from './last-command.ts';
import { type Reaction, reactionTo } from './trap.ts';

const DIALECTS: readonly ShellDialect[] = ['dash', 'bash', 'ash'];
const USUAL_STOP_SIGNALS = ['TERM', 'QUIT', 'INT'];
const ADD_EXEC = 'start the program with `exec`, so that it takes the place of the shell';
const STRANDS: Behaviour = {
  relay: 'strands',
  reason: 'runs in the background, where nothing signals it',
  remedy: 'give each server a container of its own, or trap the signal, pass it on and wait',
};

export const throughShell: Launcher = (chain, system) => {
  const call = shellCallOf(chain.end);
  if (!call) return undefined;
  const name = call.path === undefined ? 'its shell command' : posix.basename(call.path);
  if (!call.script) return new Unseen('unreadable', `${name} was not found`);

  // After `exec gosu app "$0" "$@"`, a script takes its other branch, which we already follow.
  const entry = { depth: chain.links.length, path: call.path, args: argumentsOf(chain.end) };
  const entered = chain.entered ?? [];
  if (chain.isAlternative && entered.some((each) => isDeepStrictEqual(each, entry))) return [];

  const { endings, script, commands, exceededLimit } = interpret(
    call.script,
    startOf(chain.end, call),
  );
  if (exceededLimit) return new Unseen('unreadable', `${name} ${exceededLimit}`);
  if (!script || endings.length === 0) return notFollowed(name);
  const shell = new Shell(call, script, endings, commands, chain, system);
  const ways = endings.map((ending) => shell.stepsAt(ending)).filter((steps) => steps.length > 0);
  if (ways.length === 0)
    return endings.some((each) => each.hasUnreadCode) ? notFollowed(name) : undefined;
  return concatenated(ways).map((step) => ({
    ...step,
    isAlternative: ways.length > 1,
    entered: [...entered, entry],
    earlier: [...(chain.earlier ?? []), ...commandsBefore(step.end, commands, endings)],
  }));
};

/** The list ends at a program that is left running, since that may already answer. */
function commandsBefore(end: Launch, commands: readonly Child[], endings: readonly State[]) {
  const running = new Set(endings.flatMap(({ background }) => background.map(({ node }) => node)));
  const own = commands.findLastIndex(({ argv }) => argv === end.argv);
  const earlier = commands.slice(0, Math.max(0, own));
  const firstRunning = earlier.findIndex((each) => running.has(each.node) && !isUtility(each));
  return (firstRunning === -1 ? earlier : earlier.slice(0, firstRunning))
    .filter(({ node }) => node.name?.value !== 'exec' && !running.has(node))
    .map(({ argv, at }) => ({ argv, at }));
}

/** A shell whose script has been followed, as the parent of what it starts. */
class Shell {
  constructor(
    private readonly call: ShellCall,
    private readonly script: ParsedScript,
    private readonly endings: readonly State[],
    private readonly commands: readonly Child[],
    private readonly chain: Chain,
    private readonly system: System,
  ) {}

  stepsAt(ending: State): Step[] {
    const { foreground, background, flow, actions } = ending;
    const awaited = () => background.map((child) => this.#toAwaited(child, ending));
    if (!foreground) return awaited();
    const main: Step =
      flow === 'exec'
        ? { end: this.#asWritten(foreground) }
        : this.#withLastCommands(this.#toForeground(foreground, ending), foreground, ending);
    if (flow !== 'exec' && foreground.isInLoop && actions.length > 0) return [main, ...awaited()];

    // Background programs share the fate of the main one, except that they never get the signal.
    const behaviours = (main.link?.behaviours ?? [STRANDS]).map((each) =>
      each.relay === 'replaced' ? STRANDS : each,
    );
    const others = background.map((child) => ({
      ...this.#step(child, behaviours),
      isIncidental: mayBeSideTask(child) || !isUtility(foreground),
    }));
    return [main, ...others];
  }

  #withLastCommands(step: Step, started: Child, { traps }: State): Step {
    const isLast = ({ node, isInLoop }: Child) =>
      execsLastCommand('ash', this.script, node) !== false && !isInLoop;
    if (!step.link || !isLast(started) || traps.size > 0) return step;
    // Branches that start the same command have been joined into one ending.
    const lastCommands = this.commands
      .filter(
        (each) =>
          isLast(each) &&
          each.node.name?.value !== 'exec' &&
          programOf(each) === programOf(started),
      )
      .map(({ at, node }) => {
        const upTo = (end = node.pos) => this.script.text.content.slice(node.pos, end);
        return { at, written: upTo(node.end), assignments: upTo(node.name?.pos) };
      });
    return { ...step, link: { ...step.link, lastCommands } };
  }

  #toAwaited(child: Child, ending: State): Step {
    // A `wait` is often guarded by a test that the program runs, which holds when it is signalled.
    const reactions = this.endings
      .filter(({ background }) => background.some(({ node }) => node === child.node))
      .flatMap((each) => this.#reactionAt(each) ?? []);
    const own = ending.actions.length === 0 ? reactions[0] : this.#reactionAt(ending);
    const reaction = own && (reactions.find(({ behaviour }) => keepsWaiting(behaviour)) ?? own);
    if (reaction) return this.#stepAfter(reaction, child);
    const signal = this.#signalAmong(ending.traps);
    if (ending.hasUnreadCode || ending.traps.has(signal))
      return this.#step(child, [{ relay: 'unknown' }]);
    const reason = `runs in the background, and no trap passes SIG${signal} on`;
    return this.#untrapped(child, ending, {
      relay: 'none',
      reason,
      remedy: `${ADD_EXEC}, or add a trap`,
    });
  }

  #toForeground(child: Child, ending: State): Step {
    const { traps, hasUnreadCode } = ending;
    const mayBeFunction = /_|::/.test(programOf(child)) && !/[/.]/.test(child.argv[0]?.value ?? '');
    if (hasUnreadCode && (child.mayHaveEnded || mayBeFunction))
      return this.#step(child, [{ relay: 'unknown' }]);

    if (traps.has(this.#signalAmong(traps))) {
      const reason = 'runs in the foreground, and a trap only runs once it has ended';
      const holds: Behaviour = { relay: 'holds', reason, remedy: ADD_EXEC };
      // A program that follows a loop which a trap can end may be the clean-up.
      const condition = 'its script has got as far as this line';
      const mayBeCleanUp = !child.isInLoop && this.#reactionAt(ending);
      return this.#step(
        child,
        mayBeCleanUp ? [{ ...holds, condition }, { relay: 'unknown' }] : [holds],
      );
    }
    if (this.call.path === undefined && traps.size === 0) return this.#toLastCommand(child);
    const stays: Behaviour = { relay: 'none', reason: 'is started without exec', remedy: ADD_EXEC };
    const waiting = withPause({ ...ending, background: [child] }, 'wait', 'exits');
    return this.#untrapped(child, waiting, stays);
  }

  /** With `-c`, some shells exec the last command. */
  #toLastCommand(child: Child): Step {
    const behaviours = this.#dialects().flatMap((dialect): Behaviour[] => {
      const isExeced = execsLastCommand(dialect, this.script, child.node);
      if (isExeced) return [{ relay: 'replaced' }];
      const reason = `${dialect} stays as its parent, and passes no signal on`;
      const stays: Behaviour = { relay: 'none', reason, remedy: ADD_EXEC };
      if (isExeced === false) return [{ ...stays, condition: this.#conditionFor(dialect) }];
      return [
        { ...stays, condition: `this version of ${dialect} stays as its parent` },
        { relay: 'replaced' },
      ];
    });
    const { shell } = this.system;
    const decides = this.call.shell === 'sh' && shell?.value === 'dash';
    return this.#step(child, this.#unlessGuessed(behaviours), {
      evidence: decides ? { value: 'its /bin/sh is dash', at: shell.at } : undefined,
    });
  }

  /** With no trap for the signal, bash still runs its EXIT trap. The other shells do not. */
  #untrapped(child: Child, ending: State, otherwise: Behaviour): Step {
    const atExit = reactionTo('EXIT', ending);
    const dialects = this.#dialects();
    if (!atExit || !dialects.includes('bash')) return this.#step(child, [otherwise]);
    if (dialects.length === 1) return this.#stepAfter(atExit, child);
    const behaviours = [{ ...otherwise, condition: '/bin/sh is not bash' }, atExit.behaviour];
    return this.#step(child, this.#unlessGuessed(behaviours));
  }

  /** In somebody else's image, what turns on an unknown /bin/sh is not seen, and is no finding. */
  #unlessGuessed(behaviours: readonly Behaviour[]): readonly Behaviour[] {
    const isGuess = !this.system.isBuiltHere && this.#dialects().length > 1;
    const differ = behaviours.some(({ relay }) => relay !== behaviours[0]?.relay);
    return isGuess && differ ? [{ relay: 'unknown' }] : behaviours;
  }

  #reactionAt(ending: State): Reaction | undefined {
    const trapped = ending.actions.flatMap((each) =>
      each.type === 'command' ? [] : [...each.traps],
    );
    return reactionTo(this.#signalAmong(new Map(trapped)), ending);
  }

  /** Returns the stop signal. If that is unknown, the script is assumed to trap the right one. */
  #signalAmong(traps: State['traps']): string {
    return this.chain.signal?.value ?? USUAL_STOP_SIGNALS.find((name) => traps.has(name)) ?? 'TERM';
  }

  #dialects(): readonly ShellDialect[] {
    const name = this.call.shell === 'sh' ? this.system.shell?.value : this.call.shell;
    const known = DIALECTS.filter((dialect) => dialect === name);
    return known.length > 0 ? known : DIALECTS;
  }

  #conditionFor(dialect: ShellDialect): string | undefined {
    return this.#dialects().length > 1 ? `/bin/sh is ${dialect}` : undefined;
  }

  /** Places a program that "$@" starts at the line where the script's arguments were written. */
  #asWritten({ argv, at, environment, folder, files, servers }: Child): Launch {
    const [program] = argv;
    const writtenAt = program && this.call.parameters.includes(program) ? program.at : at;
    // The syntax tree is left behind, or the script of every container would stay in memory.
    return { argv, at: writtenAt, environment, folder, files, servers };
  }

  #stepAfter({ behaviour, trap, signal }: Reaction, child: Child): Step {
    const step = this.#step(child, [behaviour], { at: trap.at });
    const sendsItsOwn = keepsWaiting(behaviour) || behaviour.relay === 'leaves';
    return sendsItsOwn ? { ...step, signal } : step;
  }

  #step(child: Child, behaviours: readonly Behaviour[], traits: Partial<Link> = {}): Step {
    const { path, shell } = this.call;
    const title = path === undefined ? `${shell} -c` : posix.basename(path);
    const launch = this.chain.end;
    const link: Link = { title, at: child.at, kind: 'shell', launch, behaviours, ...traits };
    return { link, end: this.#asWritten(child), isIncidental: mayBeSideTask(child) };
  }
}

function mayBeSideTask({ isInLoop, mayHaveEnded = false }: Child): boolean {
  return isInLoop || mayHaveEnded;
}
