import { posix } from 'node:path';
import type { Dialect, System } from '../image.ts';
import { isUtility } from '../shell/children.ts';
import { interpret, type Outcome } from '../shell/interpret.ts';
import { type ShellCall, shellCallOf } from '../shell/scripts.ts';
import type { Child, State } from '../shell/state.ts';
import type { Behaviour, Chain, Launcher, Link, Step } from './chain.ts';
import { handsOver } from './last-command.ts';
import { reactionOf } from './trap.ts';

const DIALECTS: readonly Dialect[] = ['dash', 'bash', 'ash'];
const ADD_EXEC = 'start the program with `exec`, so that it takes the place of the shell';

export const throughShell: Launcher = (chain, system) => {
  const call = shellCallOf(chain.end);
  if (!call) return undefined;
  const name = call.path === undefined ? 'its shell command' : posix.basename(call.path);
  if (!call.script) return `${name} was not found`;
  const outcome = interpret(call.script, { ...chain.end, parameters: call.parameters });
  if (outcome.endings.length === 0) return `${name} could not be followed`;
  const script = new Script(call, outcome, chain, system);
  const ways = outcome.endings
    .map((ending) => script.stepsAt(ending))
    .filter((steps) => steps.length > 0);
  return ways.length === 0
    ? undefined
    : ways.flat().map((step) => ({ ...step, isAlternative: ways.length > 1 }));
};

/** A shell script that has been followed, as the parent of what it starts. */
class Script {
  constructor(
    private readonly call: ShellCall,
    private readonly outcome: Outcome,
    private readonly chain: Chain,
    private readonly system: System,
  ) {}

  stepsAt(ending: State): Step[] {
    const { foreground, background, flow } = ending;
    if (!foreground) return background.map((child) => this.#toAwaited(child, ending));
    const reason = 'runs in the background, where nothing signals it';
    const remedy =
      'give each server a container of its own, or trap the signal, pass it on and wait';
    return [
      flow === 'exec'
        ? { end: this.#asWritten(foreground) }
        : this.#toForeground(foreground, ending),
      ...background.map((child) => ({
        ...this.#step(child, [{ relay: 'strands', reason, remedy }]),
        isIncidental: !isUtility(foreground),
      })),
    ];
  }

  #toAwaited(child: Child, ending: State): Step {
    const trap = ending.traps.get(this.chain.signal?.value ?? 'TERM');
    if (trap) {
      const { behaviour, signal } = reactionOf(trap, ending);
      return { ...this.#step(child, [behaviour], { at: trap.at }), signal };
    }
    // bash runs an EXIT trap when it is signalled, and the other shells do not.
    if (ending.traps.has('EXIT')) return this.#step(child, [{ relay: 'unknown' }]);
    const reason = 'runs in the background, and no trap passes the signal on';
    return this.#step(child, [{ relay: 'none', reason, remedy: `${ADD_EXEC}, or add a trap` }]);
  }

  #toForeground(child: Child, { traps }: State): Step {
    const stays = (reason: string): Behaviour => ({ relay: 'none', reason, remedy: ADD_EXEC });
    if (traps.size > 0)
      return this.#step(child, [
        stays('runs in the foreground, and a trap only runs once it has ended'),
      ]);
    const { path, script } = this.call;
    if (path !== undefined) return this.#step(child, [stays('is started without exec')]);

    const dialects = this.#dialects();
    const behaviours = dialects.flatMap((dialect): Behaviour[] => {
      const isHandedOver = handsOver(
        dialect,
        this.outcome.syntax,
        script?.content ?? '',
        child.node,
      );
      if (isHandedOver) return [{ relay: 'replaced' }];
      const kept = stays(`${dialect} stays as its parent, and passes no signal on`);
      const condition = dialects.length > 1 ? `/bin/sh is ${dialect}` : undefined;
      if (isHandedOver === false) return [{ ...kept, condition }];
      return [
        { ...kept, condition: `this ${dialect} reads on past the last line end` },
        { relay: 'replaced' },
      ];
    });
    const { shell } = this.system;
    const decides = this.call.shell === 'sh' && shell?.value === 'dash';
    return this.#step(child, behaviours, {
      evidence: decides ? { value: 'its /bin/sh is dash', at: shell.at } : undefined,
    });
  }

  /** What "$@" starts was written where the script's own arguments were. */
  #asWritten(child: Child): Child {
    const [program] = child.argv;
    return program && this.call.parameters.includes(program) ? { ...child, at: program.at } : child;
  }

  #dialects(): readonly Dialect[] {
    const name = this.call.shell === 'sh' ? this.system.shell?.value : this.call.shell;
    const known = DIALECTS.filter((dialect) => dialect === name);
    return known.length > 0 ? known : DIALECTS;
  }

  #step(child: Child, behaviours: readonly Behaviour[], traits: Partial<Link> = {}): Step {
    const { path, shell } = this.call;
    const title = path === undefined ? `${shell} -c` : posix.basename(path);
    const link: Link = {
      title,
      at: child.at,
      kind: 'shell',
      launch: this.chain.end,
      behaviours,
      ...traits,
    };
    return { link, end: this.#asWritten(child), isIncidental: child.isInLoop };
  }
}
