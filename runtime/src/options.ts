import { type Log, logJson } from './log.ts';

/** A readiness check. It passes unless it throws, rejects, returns false or takes too long. */
export type Check = (signal: AbortSignal) => unknown;

/**
 * Every option that is not a function can also be set by an environment variable, such as
 * SEATRIAL_DELAY_MS for `delayMs`. A value in code wins.
 */
export interface Options {
  /** How long the server keeps accepting after SIGTERM. Default: 5000 in Kubernetes, else 0. */
  readonly delayMs?: number;
  /** How long idle connections are given to bring one more request. Default: 2000. */
  readonly idleMs?: number;
  /** When the process exits, finished or not. Keep it below the grace period. Default: none. */
  readonly deadlineMs?: number;
  /** The last part of `deadlineMs`, which is reserved for the hooks. Default: a fifth of it, or 5000. */
  readonly cleanupMs?: number;
  /** When the application's own signal handlers are called: after the drain and the hooks, or at once. Default: "after". */
  readonly appHandlers?: 'after' | 'now';

  /** Where /livez, /readyz, /startupz and /metrics are answered, off the main thread. Default: 9810. */
  readonly probePort?: number | false;
  /** Answer probes although a parent process, or the main thread, may yet listen. Default: false. */
  readonly mainProcess?: boolean;
  /** Also answer the three probes on the application's own port. Default: false. */
  readonly probesOnAppPort?: boolean;
  /** How long the event loop may stall before liveness fails. Default: 10000. */
  readonly stallMs?: number;
  /** What readiness depends on, by name. Liveness never looks at them. */
  readonly checks?: Readonly<Record<string, Check>>;
  /** The pause between runs of each check. Default: 2000. */
  readonly checkEveryMs?: number;
  /** How long a check may take before it fails. Default: 1000. */
  readonly checkTimeoutMs?: number;

  /** How many requests are handled at once. Default: any number. */
  readonly concurrency?: number;
  /** How many more requests may wait for a slot. Default: as many as `concurrency`. */
  readonly queue?: number;
  /** How long a request may wait for a slot. Default: 5000. */
  readonly queueWaitMs?: number;

  /** Receives each log entry, or false for no logs. Default: JSON lines on standard error. */
  readonly log?: Log | false;
}

export interface Settings extends Required<Omit<Options, 'deadlineMs'>> {
  readonly deadlineMs?: number;
  /** Whether requests are cut `cleanupMs` before the deadline even if there is no hook. */
  readonly isCleanupReserved: boolean;
  readonly isInKubernetes: boolean;
  readonly isProbePortChosen: boolean;
}

export const POD_DELAY_MS = 5000;
export const DEFAULT_PROBE_PORT = 9810;
/** With no deadline, clean-up is timed to fit Kubernetes' default grace period of 30 s. */
export const ASSUMED_DEADLINE_MS = 25_000;

type Rule = readonly [expected: string, holds: (value: unknown) => boolean];

/** A timer that is set to much more than this fires at once. */
const LONGEST_MS = 2e9;
const isIntegerIn = (value: unknown, least: number, most: number) =>
  Number.isInteger(value) && Number(value) >= least && Number(value) <= most;
const isObject = (value: unknown) => typeof value === 'object' && value !== null;
const milliseconds = (least: number): Rule => [
  `a whole number of milliseconds from ${least} to ${LONGEST_MS}`,
  (value) => isIntegerIn(value, least, LONGEST_MS),
];
const amount = (least: number): Rule => [
  `a whole number, at least ${least}`,
  (value) => value === Infinity || isIntegerIn(value, least, Infinity),
];

const RULES: Readonly<Record<keyof Options, Rule>> = {
  delayMs: milliseconds(0),
  idleMs: milliseconds(0),
  deadlineMs: milliseconds(1),
  cleanupMs: milliseconds(0),
  appHandlers: ['"after" or "now"', (value) => value === 'after' || value === 'now'],
  probePort: ['a port, or false', (value) => value === false || isIntegerIn(value, 0, 65_535)],
  mainProcess: ['true or false', (value) => typeof value === 'boolean'],
  probesOnAppPort: ['true or false', (value) => typeof value === 'boolean'],
  stallMs: milliseconds(500),
  checks: [
    'an object of functions',
    (value) => isObject(value) && Object.values(value).every((each) => typeof each === 'function'),
  ],
  checkEveryMs: milliseconds(1),
  checkTimeoutMs: milliseconds(1),
  concurrency: amount(1),
  queue: amount(0),
  queueWaitMs: milliseconds(1),
  log: ['a function, or false', (value) => value === false || typeof value === 'function'],
};

/**
 * @param calls The options of each call. A later one wins.
 * @throws TypeError For the first option or variable that is wrong.
 */
export function settingsOf(calls: readonly Options[], env: NodeJS.ProcessEnv): Settings {
  const given: Options = Object.fromEntries([...fromVariables(env), ...calls.flatMap(fromCode)]);
  const isInKubernetes = Boolean(env['KUBERNETES_SERVICE_HOST']);
  const { deadlineMs, concurrency = Infinity } = given;
  const settings: Settings = {
    isInKubernetes,
    delayMs: isInKubernetes ? POD_DELAY_MS : 0,
    idleMs: 2000,
    cleanupMs: Math.floor((deadlineMs ?? ASSUMED_DEADLINE_MS) / 5),
    isCleanupReserved: deadlineMs !== undefined && given.cleanupMs !== undefined,
    appHandlers: 'after',
    probePort: DEFAULT_PROBE_PORT,
    mainProcess: false,
    isProbePortChosen: given.probePort !== undefined,
    probesOnAppPort: false,
    stallMs: 10_000,
    checks: {},
    checkEveryMs: 2000,
    checkTimeoutMs: 1000,
    concurrency,
    queue: concurrency,
    queueWaitMs: 5000,
    log: logJson,
    ...given,
  };
  const { delayMs, cleanupMs } = settings;
  if (deadlineMs !== undefined && delayMs + cleanupMs >= deadlineMs)
    throw usageError(
      `deadlineMs (${deadlineMs}) must be more than delayMs (${delayMs}) and cleanupMs (${cleanupMs}) together, or requests get no time to finish.`,
    );
  if (concurrency === Infinity && (given.queue ?? given.queueWaitMs) !== undefined)
    throw usageError('queue and queueWaitMs do nothing without concurrency.');
  return settings;
}

function fromCode(options: Options): [string, unknown][] {
  assertHolds(['an object', isObject], 'the options', options);
  const rules = new Map(Object.entries(RULES));
  const entries = Object.entries(options).filter(([, value]) => value !== undefined);
  for (const [name, value] of entries) {
    const rule = rules.get(name);
    if (!rule)
      throw usageError(`there is no option ${name}. There are ${[...rules.keys()].join(', ')}.`);
    assertHolds(rule, name, value);
  }
  return entries;
}

function fromVariables(env: NodeJS.ProcessEnv): [string, unknown][] {
  return Object.entries(RULES).flatMap(([name, rule]) => {
    const variable = `SEATRIAL_${name.replaceAll(/[A-Z]/g, '_$&').toUpperCase()}`;
    const text = env[variable]?.trim();
    if (!text) return [];
    const value = /^\d+$/.test(text)
      ? Number(text)
      : /^(true|false)$/.test(text)
        ? text === 'true'
        : text;
    assertHolds(rule, variable, value);
    return [[name, value]];
  });
}

function assertHolds([expected, holds]: Rule, name: string, value: unknown): void {
  if (!holds(value))
    throw usageError(
      `${name} must be ${expected}, and is ${typeof value === 'string' ? `"${value}"` : String(value)}.`,
    );
}

export function usageError(message: string): TypeError {
  return new TypeError(`seatrial-runtime: ${message}`);
}
