import { getOrCreate } from '../../base/collections.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';
import { isStandard } from './libraries.ts';
import type { ServerCall } from './servers.ts';
import { signalNamedBy } from './signals.ts';
import { isCommand } from './source/commands.ts';
import { secondsOf } from './source/constants.ts';
import type { GoSource } from './source/source.ts';
import { argumentsIn, calledName, FUNCTIONS, isFunction, partsOf } from './source/syntax.ts';
import { rightOf } from './source/values.ts';
import { type Duration, type Progress, timeoutOf, Wakeups } from './wakeups.ts';

/** What the stop signal sets off in a Go program's goroutines. */
export interface SignalEffects {
  /** The points at which the process or a server's connections surely end. */
  readonly exits: (Progress & { readonly node: SyntaxNode })[];
  readonly drains: (Progress & { readonly server: ServerCall })[];
  readonly timeouts: Duration[];
  /** The first point at which a goroutine gets the signal. */
  wakesAt?: SyntaxNode;
  /** Whether the signal leads to anything but calls that only log. */
  hasEffect: boolean;
  /** The call or empty `select` that `main` never gets past. */
  blocksAt?: SyntaxNode | undefined;
}

export interface SignalledProgram {
  readonly source: GoSource;
  readonly serverCalls: ReadonlyMap<SyntaxNode, ServerCall>;
  readonly signal: string;
  /** Whether the work is not just the requests of servers that we know. */
  readonly hasOtherWork: boolean;
}

interface Goroutine {
  /** It is undefined until the signal has reached this goroutine. */
  progress: Progress | undefined;
  /** Whether the code at hand runs only under a condition that we cannot decide. */
  isConditional: boolean;
  /** Whether the latest call has surely returned an error. */
  hasFailed: boolean;
  hasReturned: boolean;
  endsAt: SyntaxNode | undefined;
  deferred: { call: SyntaxNode; isConditional: boolean }[];
}

const EXITS = /^((os|syscall)\.Exit|.*\.Fatal(f|ln|w)?)$/;
const LOGS = /^((Print|Fprint|Sprint|Info|Warn|Debug|Error|Msg|Log|With)\w*|String)$/;
const STOPS = /Stop|Shutdown|Close|Drain|Wait/;
const MOST_ROUNDS = 8;
const MOST_CALLS = 50_000;
const MAX_DEPTH = 24;

/** Follows every goroutine, round after round, until the signal reaches nothing new. */
export function signalEffectsOf(
  program: SignalledProgram,
  targets: readonly SyntaxNode[],
): SignalEffects {
  const wakeups = new Wakeups(program.source.values);
  wakeups.add(targets, { sleeps: [], hasWaited: false });
  for (let round = 1; ; round++) {
    const before = wakeups.size;
    const effects = new Round(program, wakeups).play();
    if (wakeups.size === before || round === MOST_ROUNDS) return effects;
  }
}

/** One pass over all goroutines. What it adds to `wakeups` may let the next pass get further. */
class Round {
  readonly #found: SignalEffects = { exits: [], drains: [], timeouts: [], hasEffect: false };
  /**
   * The state in which each function leaves a goroutine, by the state in which it was entered. Without
   * this cache, a function would be followed again for each chain of calls that leads to it.
   */
  readonly #followed = new Map<SyntaxNode, Map<string, Partial<Goroutine>>>();
  readonly #started = new Set<SyntaxNode>();
  readonly #stack: SyntaxNode[] = [];
  #calls = 0;

  constructor(
    private readonly program: SignalledProgram,
    private readonly wakeups: Wakeups,
  ) {}

  get #values() {
    return this.program.source.values;
  }

  play(): SignalEffects {
    const { main, inits } = this.program.source;
    const goroutine = newGoroutine(undefined);
    for (const each of [...inits, main]) this.#enter(each, goroutine);
    this.#found.blocksAt = goroutine.endsAt;
    if (!goroutine.endsAt) this.#exit(main.child('name') ?? main, goroutine);
    // A server that is closed while another drains is there for metrics or debugging.
    const { exits, drains } = this.#found;
    const counts = (node: SyntaxNode) => drains.length === 0 || !this.program.serverCalls.has(node);
    return { ...this.#found, exits: exits.filter(({ node }) => counts(node)) };
  }

  #enter(callee: SyntaxNode, self: Goroutine): void {
    if (this.#stack.includes(callee)) return;
    const outcomes = getOrCreate(
      this.#followed,
      callee,
      () => new Map<string, Partial<Goroutine>>(),
    );
    const state = stateOf(self);
    if (outcomes.has(state)) return void Object.assign(self, outcomes.get(state));
    if (this.#stack.length > MAX_DEPTH || this.#calls++ > MOST_CALLS)
      return this.#notePossibleWait(self);
    const { deferred } = self;
    self.deferred = [];
    this.#stack.push(callee);
    this.#follow(callee.child('body'), self);
    self.hasReturned = false;
    const { hasFailed } = self;
    for (const { call, isConditional } of self.endsAt ? [] : self.deferred.toReversed())
      this.#followIfTaken(isConditional, self, () => this.#call(call, self));
    this.#stack.pop();
    Object.assign(self, { deferred, hasFailed });
    const { progress, isConditional, endsAt } = self;
    outcomes.set(state, { progress, isConditional, endsAt, hasFailed });
  }

  #follow(node: SyntaxNode | undefined, self: Goroutine): void {
    if (!node || self.hasReturned || self.endsAt) return;
    const all = (parts: readonly SyntaxNode[]) => parts.forEach((each) => this.#follow(each, self));
    const [first] = node.children;
    switch (node.type) {
      case 'func_literal':
        return;
      case 'go_statement':
        return first && this.#start(first, self, (other) => this.#call(first, other));
      case 'defer_statement':
        if (first) self.deferred.push({ call: first, isConditional: self.isConditional });
        return;
      case 'if_statement':
        return this.#if(node, self);
      case 'select_statement':
        return this.#select(node, self);
      case 'expression_switch_statement':
      case 'type_switch_statement':
        return this.#switch(node, self);
      case 'for_statement':
        return this.#loop(node, self);
    }
    all(node.children);
    if (self.endsAt) return;
    if (node.type === 'call_expression') this.#call(node, self);
    else if (node.type === 'return_statement') self.hasReturned = !self.isConditional;
    else if (node.type === 'send_statement') this.#wakeWaitersOf(this.#values.of(first), self);
    else if (node.child('operator')?.text === '<-') this.#receive(node.child('operand'), self);
    else if (node.type === 'assignment_statement' && self.progress) this.#found.hasEffect = true;
  }

  /**
   * Follows code that may not run. If that code waits for the signal, it is taken to run, and so what
   * comes after the wait is no longer conditional.
   */
  #followIfTaken(isConditional: boolean, self: Goroutine, follow: () => void): void {
    const before = { ...self };
    self.isConditional ||= isConditional;
    follow();
    if (!isConditional) return;
    const hasWoken = !before.progress && self.progress !== undefined;
    self.isConditional = before.isConditional && !hasWoken;
    // The other branch may be the one that runs, so what comes next still counts.
    if (self.endsAt && !before.endsAt)
      this.#notePossibleWait(Object.assign(self, { endsAt: undefined }));
  }

  #if(node: SyntaxNode, self: Goroutine): void {
    const condition = node.child('condition');
    this.#follow(node.child('initializer'), self);
    this.#follow(condition, self);
    const isTrue =
      self.hasFailed &&
      condition?.child('operator')?.text === '!=' &&
      condition.child('right')?.type === 'nil';
    // Any test but `err != nil` is taken to deal with the error, as one for ErrServerClosed does.
    self.hasFailed &&= isTrue;
    const consequence = node.child('consequence');
    // The test for ErrServerClosed may also be nested in the branch of `err != nil`.
    const isSure = isTrue && !consequence?.text.includes('ErrServerClosed');
    this.#followIfTaken(!isSure, self, () => this.#follow(consequence, self));
    if (!isSure)
      this.#followIfTaken(true, self, () => this.#follow(node.child('alternative'), self));
  }

  #switch(node: SyntaxNode, self: Goroutine): void {
    const cases = node.children.filter(({ type }) => type.endsWith('_case'));
    for (const part of node.children) if (!cases.includes(part)) this.#follow(part, self);
    self.hasFailed = false;
    const taken = cases.find((each) =>
      each
        .child('value')
        ?.children.some((value) => signalNamedBy(this.#values, value) === this.program.signal),
    );
    const isSure = taken !== undefined && taken.find(['fallthrough_statement']).length === 0;
    for (const each of isSure ? [taken] : cases)
      this.#followIfTaken(!isSure, self, () => this.#follow(each, self));
  }

  #loop(node: SyntaxNode, self: Goroutine): void {
    const wasAwake = self.progress !== undefined;
    const range = node.children.find(({ type }) => type === 'range_clause')?.child('right');
    if (this.wakeups.of(this.#values.of(range))) this.#receive(range, self);
    this.#followIfTaken(wasAwake && node.children.length > 1, self, () =>
      node.children.forEach((part) => this.#follow(part, self)),
    );
    // Only a loop over a list is known to end soon.
    if (self.progress && !self.hasReturned && !(range && wasAwake))
      self.progress = { ...self.progress, hasWaited: true };
  }

  #select(node: SyntaxNode, self: Goroutine): void {
    if (node.children.length === 0) self.endsAt = node;
    const cases = node.children.map((each) => {
      const [receive] = each.child('communication')?.find(['unary_expression']) ?? [];
      const channel = receive?.child('operand');
      return {
        channel,
        body: partsOf(each).filter(({ field }) => field !== 'communication'),
        order: this.wakeups.of(this.#values.of(channel))?.order ?? Infinity,
        timeout: timeoutOf(this.#values, channel),
      };
    });
    const timeouts = cases.flatMap(({ timeout }) => timeout ?? []);
    const [first] = cases.filter(({ order }) => order < Infinity).toSorted(byOrder);
    // A wait with a timer, such as one between retries, is not where the signal finds a server.
    const isBriefWait = !self.progress && timeouts.length > 0 && !this.program.hasOtherWork;
    if (self.progress) this.#found.timeouts.push(...timeouts);
    // Once the signal has come, a case for it waits for a second one.
    const [taken] = self.progress
      ? cases.filter((each) => each.order < Infinity && !this.#isSignal(each.channel))
      : [isBriefWait ? undefined : first];
    if (!taken) {
      this.#notePossibleWait(self);
      for (const { body } of cases)
        this.#followIfTaken(true, self, () => body.forEach((each) => this.#follow(each, self)));
      return;
    }
    this.#receive(taken.channel, self);
    // A loop that works between its looks at the signal has finished its job by then.
    const isBetweenJobs = node.ancestor('for_statement', ...FUNCTIONS)?.type === 'for_statement';
    if (isBetweenJobs && cases.length > 1 && this.program.hasOtherWork)
      this.#notePossibleWait(self);
    for (const each of taken.body) this.#follow(each, self);
  }

  #isSignal(channel: SyntaxNode | undefined): boolean {
    return this.#values
      .of(channel)
      .some((value) => this.#values.makerOf(elementOf(value) ?? value) === 'os.Signal');
  }

  #receive(channel: SyntaxNode | undefined, self: Goroutine): void {
    const wakeup = this.wakeups.of(this.#values.of(channel));
    const timeout = timeoutOf(this.#values, channel);
    if (self.progress && timeout && !wakeup) this.#sleep(timeout, self);
    else if (!wakeup || (self.progress && this.#isSignal(channel))) this.#notePossibleWait(self);
    else if (channel) this.#wake(wakeup, channel, self);
  }

  #wake(wakeup: Progress, node: SyntaxNode, self: Goroutine): void {
    const own = self.progress;
    this.#found.wakesAt ??= node;
    if (!own) self.isConditional = false;
    self.progress = {
      ...own,
      ...wakeup,
      sleeps: own && own.sleeps.length > wakeup.sleeps.length ? own.sleeps : wakeup.sleeps,
      hasWaited: wakeup.hasWaited || own?.hasWaited === true,
    };
  }

  #wakeWaitersOf(targets: readonly SyntaxNode[], { progress }: Goroutine): void {
    if (!progress) return;
    this.wakeups.add(targets, progress);
    this.#found.hasEffect = true;
  }

  #sleep(length: Duration, self: Goroutine): void {
    const { progress } = self;
    if (progress?.early) this.#notePossibleWait(self);
    else if (progress) self.progress = { ...progress, sleeps: [...progress.sleeps, length] };
  }

  #notePossibleWait(self: Goroutine): void {
    if (self.progress) self.progress = { ...self.progress, hasWaited: true };
  }

  #exit(node: SyntaxNode, { progress, isConditional }: Goroutine): void {
    if (progress) this.#found.hasEffect = true;
    if (progress && !isConditional) this.#found.exits.push({ ...progress, node });
  }

  #start(node: SyntaxNode, { progress, isConditional }: Goroutine, run: (it: Goroutine) => void) {
    if (!progress && this.#started.has(node)) return;
    this.#started.add(node);
    run({ ...newGoroutine(progress), isConditional: progress !== undefined && isConditional });
  }

  #call(call: SyntaxNode, self: Goroutine): void {
    if (self.endsAt) return;
    const values = this.#values;
    const server = this.program.serverCalls.get(call);
    if (server) return this.#useServer(server, self);
    const name = calledName(call);
    const runsCommand =
      /^(Execute|Run)/.test(name) && values.receiversOf(call).some((it) => isCommand(values, it));
    const callees = runsCommand
      ? this.program.source.actions.flatMap((action) => values.of(action).filter(isFunction))
      : values.calleesOf(call);
    for (const callee of callees)
      this.#followIfTaken(callees.length > 1, self, () => this.#enter(callee, self));
    if (callees.length > 0) return;

    // A library may run the functions that it is given, as errgroup does, at any time.
    for (const given of argumentsIn(call).flatMap((each) => values.of(each).filter(isFunction))) {
      const starter = { ...self, isConditional: true };
      this.#start(given, starter, (other) => this.#enter(given, other));
    }
    if (self.progress) this.#callLibrary(call, self);
  }

  #callLibrary(call: SyntaxNode, self: Goroutine): void {
    const values = this.#values;
    const [name, maker, args] = [calledName(call), values.makerOf(call), argumentsIn(call)];
    const callee = call.child('function');
    const cancelled = values.madeBy(callee).flatMap((value) => {
      const origin = rightOf(value)?.node;
      return origin && /^(context|os\/signal)\./.test(values.makerOf(origin) ?? '') ? origin : [];
    });
    const isLog = LOGS.test(name) || EXITS.test(`.${name}`);
    self.hasFailed &&= isLog;
    if (EXITS.test(maker ?? `.${name}`) || name === 'panic') {
      this.#exit(call, self);
      if (!self.isConditional) self.endsAt = call;
    } else if (maker === 'time.Sleep')
      this.#sleep({ seconds: secondsOf(values, args[0]) ?? NaN, node: call }, self);
    else if (name === 'close') this.#wakeWaitersOf(values.of(args[0]), self);
    else if (cancelled.length > 0) this.#wakeWaitersOf(cancelled, self);
    else if (!isLog) {
      this.#found.hasEffect = true;
      if (this.#mayWaitForWork(call, maker)) this.#notePossibleWait(self);
    }
  }

  /** Closing a database or a tracer waits for no request, but a call that we cannot place may. */
  #mayWaitForWork(call: SyntaxNode, maker: string | undefined): boolean {
    const values = this.#values;
    const name = calledName(call);
    const callee = call.child('function');
    if (name.includes('Wait') || name === 'Lock') return true;
    if (maker !== undefined && isStandard(maker)) return false;
    if (callee?.type === 'identifier') return values.program.declarationOf(callee) !== undefined;
    const { serverCalls, hasOtherWork } = this.program;
    const given = argumentsIn(call).flatMap((each) => values.of(each.child('operand') ?? each));
    const getsServer = [...serverCalls.values()].some(({ servers }) =>
      servers.some((server) => given.includes(server)),
    );
    const isPlaced = values.receiversOf(call).some((each) => values.makerOf(each) !== undefined);
    return getsServer || (STOPS.test(name) && (hasOtherWork || !isPlaced));
  }

  #useServer(server: ServerCall, self: Goroutine): void {
    const { call, effect, servers, whileDraining } = server;
    const { progress } = self;
    if (effect === 'serves') {
      const stopped = this.wakeups.of(servers);
      if (!stopped) {
        self.endsAt = call;
        return;
      }
      const early = { call, cause: 'serving' } as const;
      const returned = whileDraining === 'waits' ? { hasWaited: true } : { early };
      this.#wake({ ...stopped, ...returned }, call, self);
      self.hasFailed = whileDraining === 'fails';
    } else if (progress && effect === 'cuts') {
      this.#exit(call, self);
      this.#wakeWaitersOf(servers, self);
    } else if (progress) {
      const [context] = argumentsIn(call);
      const timeout = timeoutOf(this.#values, context);
      this.#wakeWaitersOf(servers, self);
      this.#found.drains.push({ ...progress, server });
      self.hasFailed = false;
      if (this.wakeups.hasEnded(context))
        self.progress = { ...progress, early: { call, cause: 'cancelled' } };
      else this.#notePossibleWait(self);
      const own = calledName(call).endsWith('Timeout') && (secondsOf(this.#values, context) ?? NaN);
      if (timeout) this.#found.timeouts.push(timeout);
      else if (own !== false) this.#found.timeouts.push({ seconds: own, node: call });
    }
  }
}

function newGoroutine(progress: Progress | undefined): Goroutine {
  const flags = { isConditional: false, hasFailed: false, hasReturned: false };
  return { ...flags, progress, endsAt: undefined, deferred: [] };
}

function stateOf({ progress, isConditional, hasFailed }: Goroutine): string {
  const sinceSignal = progress && [
    progress.sleeps.map(({ node }) => node.start),
    progress.hasWaited,
    progress.early?.call.start,
  ];
  return JSON.stringify([sinceSignal, isConditional, hasFailed]);
}

function byOrder(a: { order: number }, b: { order: number }): number {
  return a.order - b.order;
}

/** Returns the type of the elements of a channel that `make` creates. */
function elementOf(value: SyntaxNode): SyntaxNode | undefined {
  return argumentsIn(value)[0]?.child('value');
}
