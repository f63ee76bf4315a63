import { constants } from 'node:os';
import { InputError } from '../base/problem.ts';
import { anyOf } from '../base/words.ts';
import { signalName } from '../container/image.ts';
import type { InputOptions } from '../workspace/options.ts';
import { BOUNDS, FRONT_NAMES, type FrontName, type ProtocolName, PROTOCOLS } from './limits.ts';
import type { DrillProgress, DrillResult } from './result.ts';
import type { EngineName } from './runners/engine.ts';

export interface DrillOptions extends Pick<
  InputOptions,
  | 'cwd'
  | 'config'
  | 'namespace'
  | 'values'
  | 'set'
  | 'releaseName'
  | 'kubeVersion'
  | 'stdin'
  | 'context'
  | 'kubeconfig'
> {
  readonly drill: DrillResult['drill'];
  /** Starts the service. Without this, `image` or `cluster`, the project's own command is offered. */
  readonly command?: readonly string[];
  readonly image?: string;
  /** Default: Docker if it answers, else Podman. */
  readonly engine?: EngineName;
  /** For a deploy: restart the real workload, with traffic to `url`. */
  readonly cluster?: boolean;
  readonly url?: string;
  /** Called before a cluster is touched, or a command is run that was not given. Default: the answer is no. */
  readonly confirm?: (question: string) => Promise<boolean>;

  /** Files, a chart or an overlay with the workload. Default: Kubernetes' own defaults. */
  readonly manifest?: string | readonly string[];
  /** The workload as KIND/NAME. It can be left out if there is only one. */
  readonly workload?: string;
  readonly replicas?: number;
  /** The manifest's port that takes the traffic. Default: its Service's target. */
  readonly port?: number;
  /** The signal that stops a `command`. Default: "SIGTERM". */
  readonly stopSignal?: string;
  /** The variables that a `command` inherits. Default: this process's environment. */
  readonly env?: Readonly<Record<string, string | undefined>>;

  /** Files of NAME=value lines. They win over the manifest, and `env` wins over them. */
  readonly envFile?: string | readonly string[];

  /** What stands in front of the pods. Default: what the manifests show, or kube-proxy. */
  readonly front?: FrontName;
  /** How long a pod still gets new connections after it is deleted or unready. Default: the front's. */
  readonly lagSeconds?: number;
  /** The network delay in each direction. Default: 2. */
  readonly latencyMs?: number;
  /** How long a pod may take to start. Default: 30, or what its probes allow. */
  readonly startSeconds?: number;

  /** Default: what the manifest's ports and probes show, or else what the server answers. */
  readonly protocol?: ProtocolName;
  /** Default: "GET", or "POST" with a body. */
  readonly method?: string;
  /** Default: "/", or for gRPC the health check. */
  readonly path?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
  /** The number of concurrent clients. Default: 16. A peak rises to it, by default to 512. */
  readonly concurrency?: number;
  /** Requests a second. Default: about 120; for a peak, at most 2000. */
  readonly rate?: number;
  /** A request that takes longer counts as lost. Default: 30. */
  readonly timeoutSeconds?: number;

  /** Aborts the drill, and stops everything that it has started. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: DrillProgress) => void;
}

export const SAY_WHAT_TO_DRILL =
  'Say what to drill, in one way: a command after --, --image, or --cluster.';

/** @throws InputError */
export function assertUsable(options: DrillOptions): void {
  assertValidValues(options);
  assertCompatible(options);
}

function assertValidValues(options: DrillOptions): void {
  const { command = [], stopSignal } = options;
  const given: Readonly<Record<string, unknown>> = { ...options };
  for (const [name, [least, most]] of Object.entries(BOUNDS)) {
    const value = given[name] ?? least;
    if (typeof value !== 'number' || !(value >= least && value <= most))
      throw new InputError(
        `${name.replace(/Seconds|Ms/, '').replace('start', 'start-timeout')} must be from ${least} to ${most}.`,
      );
  }
  for (const name of ['replicas', 'port', 'concurrency'] as const)
    if (!Number.isInteger(options[name] ?? 1))
      throw new InputError(`${name} must be a whole number.`);
  if (stopSignal !== undefined && !(`SIG${signalName(stopSignal)}` in constants.signals))
    throw new InputError(`"${stopSignal}" is not a signal. Write one such as SIGTERM or SIGQUIT.`);
  if (command[0] === '') throw new InputError('The command after -- is empty.');
  for (const [name, known] of [
    ['protocol', PROTOCOLS],
    ['front', FRONT_NAMES],
  ] as const)
    if (given[name] !== undefined && !known.some((each) => each === given[name]))
      throw new InputError(`${name} must be ${anyOf(known)}.`);
}

/** An option that the chosen way of drilling would ignore is refused, so that no result misleads. */
function assertCompatible(options: DrillOptions): void {
  const { command = [], image, cluster, url, drill, workload, stopSignal } = options;
  if ([command.length > 0, image !== undefined, cluster === true].filter(Boolean).length > 1)
    throw new InputError(SAY_WHAT_TO_DRILL);
  if (options.protocol === 'none' && (cluster || drill === 'peak'))
    throw new InputError(
      `--protocol none sends no traffic, which ${cluster ? '--cluster' : 'a peak'} needs.`,
    );
  if (cluster && (options.front !== undefined || [options.envFile ?? []].flat().length > 0))
    throw new InputError(
      '--front and --env-file are for a command or an image, and not for --cluster.',
    );
  if (cluster && (drill !== 'deploy' || url === undefined || workload === undefined))
    throw new InputError('--cluster is for `drill deploy`, and needs --url and --workload.');
  if (!cluster && (url ?? options.context ?? options.kubeconfig) !== undefined)
    throw new InputError(
      '--url, --context and --kubeconfig are for --cluster, which was not given.',
    );
  if (image === undefined && options.engine !== undefined)
    throw new InputError('--engine is for --image, which was not given.');
  if ((cluster || image !== undefined) && stopSignal !== undefined)
    throw new InputError('--stop-signal is for a command. An image and a pod name their own.');
  if (cluster && (options.replicas ?? options.lagSeconds ?? options.latencyMs) !== undefined)
    throw new InputError(
      '--replicas, --lag and --latency set the stage, and a cluster has its own.',
    );
  if (url !== undefined && !(URL.canParse(url) && /^https?:/.test(url)))
    throw new InputError(`"${url}" is not an http or https URL.`);
  if (!cluster && workload !== undefined && [options.manifest ?? []].flat().length === 0)
    throw new InputError('--workload needs --manifest, to find it in.');
  if (!cluster && process.platform === 'win32')
    throw new InputError('Windows has no stop signal to send. Run the drill in WSL.');
}
