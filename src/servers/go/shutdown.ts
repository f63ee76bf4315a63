import { sum } from '../../base/collections.ts';
import { Unseen } from '../../base/unseen.ts';
import { recipeFor } from '../recipe.ts';
import type { Shutdown, ShutdownFault } from '../server.ts';
import type { SignalHandler } from '../signal-handler.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';
import { unknownReactionTo } from '../unseen-source.ts';
import { retiresConnections } from './keep-alive.ts';
import { frameworkIn, mayRunProgram, soundsLikeSignals, TAKES_JOBS } from './libraries.ts';
import type { ServerCall } from './servers.ts';
import { type SignalEffects, signalEffectsOf } from './signal-effects.ts';
import { type Subscription, subscriptionsIn } from './signals.ts';
import { callsOf, type GoSource } from './source/source.ts';
import { calledName, FUNCTIONS } from './source/syntax.ts';
import type { Duration } from './wakeups.ts';

/** Works out what a program does on a signal, such as "TERM". */
export function shutdownOf(
  source: GoSource,
  serverCalls: ReadonlyMap<SyntaxNode, ServerCall>,
  signal: string,
): Shutdown | Unseen {
  const serving = [...serverCalls.values()].filter(({ effect }) => effect === 'serves');
  const takesJobs = callsOf(source, TAKES_JOBS).length > 0;
  const runners = makersIn(source).filter(mayRunProgram);
  const hasOtherWork = serving.length === 0 || takesJobs || runners.length > 0;
  const all = subscriptionsIn(source, signal);
  const targets = all.flatMap((each) => (each.takesSignal ? each.targets : []));
  const effects = signalEffectsOf({ source, serverCalls, signal, hasOtherWork }, targets);
  const { blocksAt, wakesAt } = effects;
  const tooLate = all.filter(({ call }) => !wakesAt && blocksAt && comesAfter(call, blocksAt));
  const subscriptions = all.filter((each) => !tooLate.includes(each));
  const taking = subscriptions.filter(({ takesSignal }) => takesSignal);
  const framework = frameworkIn(source);
  const listening = serving.find(({ call }) => call === blocksAt) ?? serving[0];
  const listensAt = listening?.call ?? callsOf(source, /^(net|crypto\/tls)\.Listen(TCP)?$/)[0];
  const handler: SignalHandler = {
    at: (listensAt ?? source.main.child('name') ?? source.main).at,
    listens: listensAt !== undefined,
    speaksHttp: serving.length > 0 && serving.every(({ speaksHttp }) => speaksHttp),
    takesJobs,
    isHandled: true,
    runtimeExits: true,
    ignoresAt: undefined,
    exitsAt: undefined,
    closesAt: undefined,
    retiresConnections: retiresConnections(source),
    hasDeadline: effects.timeouts.length > 0,
    help: helpFor(serving, signal),
  };
  const unclear = unknownReactionTo(signal);
  const [unseen] = source.program.unseen;

  if (taking.length === 0 && !framework) {
    if (unseen) return unseen;
    if (subscriptions.some(({ takesSignal }) => takesSignal === undefined)) return unclear;
    const suspect = makersIn(source).find(soundsLikeSignals) ?? (blocksAt ? undefined : runners[0]);
    if (suspect)
      return new Unseen('not-understood', `whether ${suspect} handles SIG${signal} is not known`);
    const help = hintAbout(subscriptions, tooLate, signal) + handler.help;
    return { handler: { ...handler, isHandled: false, help } };
  }
  if (framework?.drains) return { handler };

  const cut = unseen || framework ? undefined : cutIn(effects, handler);
  if (cut) return cut;
  if (effects.drains.length > 0) return drainOf(effects, handler);

  // From here on, the signal was not seen to reach a server's drain.
  const mayDrain = source.selectors.some(
    (each) =>
      serverCalls.get(each.parent ?? each)?.effect === 'drains' ||
      each.child('field')?.text === 'GracefulStop',
  );
  const keepsSignal = taking.some((each) => each.targets.length === 0 && !each.ignores);
  const isIgnored = taking.every(({ ignores }) => ignores) || (blocksAt && !effects.hasEffect);
  if (
    isIgnored &&
    !unseen &&
    !framework &&
    !keepsSignal &&
    !mayDrain &&
    !isHandedOn(source, targets)
  )
    return { handler: { ...handler, isHandled: false, ignoresAt: taking[0]?.call.at } };
  const runsManager = callsOf(source, /controller-runtime.*\.New(Manager)?$/).length > 0;
  const isWorker = !handler.listens && (wakesAt !== undefined || isHandedOn(source, targets));
  const isLost = wakesAt !== undefined && effects.exits.length > 0;
  return runsManager || isWorker || (mayDrain && (!isLost || keepsSignal)) ? { handler } : unclear;
}

function makersIn({ calls, values }: GoSource): string[] {
  return calls.flatMap((call) => values.makerOf(call) ?? []);
}

function comesAfter(node: SyntaxNode, earlier: SyntaxNode): boolean {
  const owner = earlier.ancestor(...FUNCTIONS);
  const isInFile = node.ancestor('source_file') === owner?.ancestor('source_file');
  return owner !== undefined && isInFile && node.start > earlier.end && node.end <= owner.end;
}

/** Whether a library is given the context or the channel, and so may act on the signal. */
function isHandedOn({ calls, values }: GoSource, targets: readonly SyntaxNode[]): boolean {
  // Options count too, such as fiber's `ListenConfig{GracefulContext: ctx}`.
  const heldBy = (argument: SyntaxNode) =>
    values.of(argument).flatMap((value) => {
      const fields = value.type === 'composite_literal' ? value.find(['identifier']) : [];
      return [value, ...fields.flatMap((field) => values.of(field))];
    });
  return calls.some(
    (call) =>
      !values.makerOf(call)?.startsWith('os/signal.') &&
      values.calleesOf(call).length === 0 &&
      (calledName(call) === 'Err'
        ? values.receiversOf(call)
        : (call.child('arguments')?.children ?? []).flatMap((each) => heldBy(each))
      ).some((value) => targets.includes(value)),
  );
}

function hintAbout(
  subscriptions: readonly Subscription[],
  tooLate: readonly Subscription[],
  signal: string,
): string {
  if (tooLate.some(({ takesSignal }) => takesSignal))
    return 'its handler is set up after a call that never returns, so make that call in a goroutine. Then ';
  return subscriptions.length > 0
    ? `it subscribes to other signals only, so add syscall.SIG${signal} to them. Or `
    : '';
}

function helpFor(serving: readonly ServerCall[], signal: string): string {
  const wait = `wait for \`signal.NotifyContext(ctx, syscall.SIG${signal})\``;
  if (serving.length === 0) return `${wait}, take no more work, and let \`main\` wait for the rest`;
  const stop = serving.some(({ speaksHttp }) => !speaksHttp)
    ? 'GracefulStop()`'
    : 'Shutdown` with a fresh timeout';
  return `${wait}, keep serving for a few seconds, and let \`main\` wait for the server's \`${stop}; ${recipeFor('go')}`;
}

const EARLY_RETURNS = {
  serving: {
    label: 'returns as soon as the shutdown starts, and then the process ends',
    help: 'serve in a goroutine, pass over http.ErrServerClosed, and let `main` wait until `Shutdown` returns',
  },
  cancelled: {
    label: 'gets a context that the signal has already cancelled, and so waits for nothing',
    help: 'give `Shutdown` a fresh context, from `context.WithTimeout(context.Background(), …)`',
  },
};

/** Returns the shutdown of a program that ends before anything has waited for its work. */
function cutIn({ exits, drains }: SignalEffects, handler: SignalHandler): Shutdown | undefined {
  const hasty = exits.filter(({ hasWaited }) => !hasWaited);
  const withFault = (
    fault: Omit<ShutdownFault, 'help'>,
    help: string,
    sleeps: readonly Duration[],
  ) => ({
    handler,
    delays: sleeps.length > 0,
    listeningSeconds: written(total(sleeps), sleeps[0])?.value,
    faults: [{ ...fault, help: `${help}; ${recipeFor('go')}` }],
  });
  for (const { early, sleeps } of hasty) {
    if (!early) continue;
    const { label, help } = EARLY_RETURNS[early.cause];
    const outcome = 'it exits in the middle of its requests';
    const fault = { type: 'cuts-work', outcome, at: early.call.at, label } as const;
    return withFault(fault, help, sleeps);
  }
  const atOnce = hasty.find(({ sleeps }) => sleeps.length === 0);
  if (atOnce) {
    // The exit is the name of `main` if that returns.
    const isReturn = atOnce.node.type === 'identifier';
    if (!isReturn || !handler.listens) return { handler: { ...handler, exitsAt: atOnce.node.at } };
    const outcome = 'it exits in the middle of its requests';
    const label = 'returns as soon as the signal arrives, and waits for no server';
    const fault = { type: 'cuts-work', outcome, at: atOnce.node.at, label } as const;
    return { handler, faults: [{ ...fault, help: handler.help }] };
  }
  const sleep = drains.length === 0 && handler.listens ? hasty[0]?.sleeps[0] : undefined;
  if (!sleep) return undefined;
  const outcome = 'requests that still come over kept-alive connections are cut';
  const label = 'is all that it waits for';
  const fault = { type: 'resets-idle', outcome, at: sleep.node.at, label } as const;
  return withFault(fault, 'drain the server after the sleep', hasty[0]?.sleeps ?? []);
}

function drainOf({ drains, timeouts }: SignalEffects, handler: SignalHandler): Shutdown {
  const [slowest] = drains.toSorted((a, b) => b.sleeps.length - a.sleeps.length);
  const sleeps = slowest?.sleeps ?? [];
  const [longest] = timeouts.toSorted((a, b) => b.seconds - a.seconds);
  // A timeout that starts before a sleep runs during it.
  const overlap = sleeps.filter(({ node }) => longest && comesAfter(node, longest.node));
  const isKnown = !Number.isNaN(total(timeouts));
  return {
    handler: { ...handler, closesAt: slowest?.server.call.at },
    delays: total(sleeps) !== 0,
    delaySeconds: written(total(sleeps), sleeps[0]),
    deadlineSeconds: isKnown
      ? written((longest?.seconds ?? 0) - total(overlap), longest)
      : undefined,
  };
}

function total(durations: readonly Duration[]): number {
  return sum(durations.map(({ seconds }) => seconds));
}

function written(value: number, place: Duration | undefined) {
  return place && value > 0 ? { value, at: place.node.at } : undefined;
}
