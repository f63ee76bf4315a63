import type { Locatable } from '../base/source-file.ts';
import type { Unseen } from '../base/unseen.ts';
import type { Files } from '../container/files.ts';
import type { Image } from '../container/image.ts';
import type { KnownServer, StockFiles } from '../container/known-server.ts';
import type { Launch } from '../container/launch.ts';
import type { Written } from '../container/text.ts';
import type { Concurrency, DatabasePool, GrpcServer } from './connections.ts';
import type { Health } from './health.ts';
import type { HttpProxy } from './http-proxy.ts';
import type { RuntimeMemory } from './memory.ts';
import type { SignalHandler } from './signal-handler.ts';
import type { Remedy, WorkerPool } from './worker-pool.ts';

/** Recognises one server and reads its settings or source. Rules never compare its name. */
export interface ServerReader extends KnownServer {
  /**
   * An `application` is the user's own code on a runtime, so its source decides how it stops, and it
   * may be no server at all. `workers` may serve from a bounded pool, and a `proxy` passes requests on.
   */
  readonly role: 'application' | 'workers' | 'proxy';
  /** Whether it runs tools as often as services, so that only its source can show which one this is. */
  readonly runsTools?: boolean;
  /** Whether its images come with npm, so that the rules about npm apply. */
  readonly usesNpm?: boolean;
  /** How it sizes its heap. This is no part of its facts, which are lacking where its source is. */
  readonly memory?: RuntimeMemory;
  /** For a compiled language, bytes that its linker puts within the first page of each program. */
  readonly programMark?: string;
  /** What to advise when a drill has shown a fault, and its settings have not been read. */
  readonly remedies?: {
    /** How it stops without losing a request. */
    readonly stopping?: string;
    /** The same for gRPC calls and for WebSockets, which `Connection: close` does not help. */
    readonly grpc?: string;
    readonly websocket?: string;
    /** How it answers probes while its workers are busy. */
    readonly probes?: string;
  };
  /** If SIGTERM stops it at once, the signal that lets it finish its requests, such as "QUIT". */
  readonly drainSignal?: string;
  /**
   * Returns the server's stock files if an unknown image has settings for it in their usual place,
   * which shows that the server runs there.
   */
  presumedFiles?(files: Files): StockFiles | undefined;
  /** Recognises the server where its interpreter would be taken for the program, as in `ruby bin/puma`. */
  claims?(launch: Launch): boolean;
  /** Recognises a compiled program, whose name says nothing, by how the image was built. */
  recognises?(launch: Launch, image: Image): boolean;
  /** @param stopSignal The signal that reaches the server, such as "TERM". */
  read(launch: Launch, image: Image, stopSignal: string): Promise<ServerFacts | Unseen>;
  /** It is asked only for a container with probes, and also if how the server stops is unseen. */
  readHealth?(launch: Launch, image: Image): Promise<Health | undefined>;
}

export interface ServerFacts {
  readonly shutdown: Shutdown;
  readonly pools: readonly WorkerPool[];
  readonly proxy?: HttpProxy;
  /** The pools of connections to a database that each of its processes makes. */
  readonly databasePools?: readonly DatabasePool[];
  /** It is left out for a server that is one process. */
  readonly concurrency?: Concurrency;
  readonly grpc?: GrpcServer | undefined;
  /** How long it keeps an idle HTTP connection open. It is left out if that is unknown or for ever. */
  readonly keepAliveSeconds?: ServerSetting | undefined;
  /**
   * Whether it is sure to answer HTTP on a port. Ports of its worker pools may be left out.
   * @param isOnlyPort Whether the container declares no other port.
   */
  speaksHttpOn?(port: number, isOnlyPort: boolean): boolean;
}

/** A number that a server has been given, or its default, which is then placed where the server starts. */
export interface ServerSetting extends Written<number> {
  /** The setting as users write it, such as "--timeout-keep-alive". */
  readonly name: string;
  readonly isDefault: boolean;
}

/** What a server does once it has been told to stop. */
export interface Shutdown {
  /** Whether it may go on accepting requests for a while. */
  readonly delays?: boolean;
  /** For how long it does so, if that is known and `delaySeconds` does not say. */
  readonly listeningSeconds?: number | undefined;
  /** How long it gives its requests to finish. */
  readonly deadlineSeconds?: Written<number> | undefined;
  /** Whether nobody chose that deadline, so that it says nothing about how long the work takes. */
  readonly isDeadlineDefault?: boolean;
  /** Present if the deadline is seatrial-runtime's, which a variable can fit to the grace period. */
  readonly runtimeDeadline?: RuntimeDeadline | undefined;
  /** How long it waits before that deadline starts to run. */
  readonly delaySeconds?: Written<number> | undefined;
  /** What its signal handler does. Only an `application` has one. */
  readonly handler?: SignalHandler;
  /** Present if the server waits for no request, even on the right signal. */
  readonly missingTimeout?: MissingTimeout | undefined;
  /** What its settings or defaults get wrong, where no handler of the user's is to blame. */
  readonly faults?: readonly ShutdownFault[];
}

export interface RuntimeDeadline {
  /** With no deadline set, this is the one by which the runtime times its clean-up. */
  readonly seconds: Written<number>;
  /** An option in code wins over the variable. */
  readonly setBy: 'code' | 'variable' | undefined;
  readonly variable: string;
  /** Whether the application has hooks, for which the runtime cuts requests. */
  readonly hasHooks: boolean;
  /** The runtime refuses to start with a deadline of this many seconds or fewer. Undefined if unknown. */
  readonly refusedSeconds: number | undefined;
}

export interface ShutdownFault {
  readonly type:
    /** The stop signal that it gets means something else to it, such as an order to reload. */
    | 'wrong-signal'
    /** It exits without waiting for its work. */
    | 'cuts-work'
    /** It waits for its requests, but closes kept-alive connections without notice. */
    | 'resets-idle'
    /** It waits for its work with no deadline, so SIGKILL may cut that work. */
    | 'outlasts-grace';
  /** What happens, as the end of "When Deployment web is stopped, …". */
  readonly outcome: string;
  /** The line to report. `label` says what that line does. */
  readonly at: Locatable;
  readonly label: string;
  /** The cure, in the server's own terms. */
  readonly help: string;
  /** The edit, if there is one. Only `wrong-signal` is fixed. */
  readonly remedy?: Remedy | undefined;
}

export interface MissingTimeout {
  /** The line to report. `label` says what that line does. */
  readonly at: Locatable;
  readonly label: string;
  /** Makes the server wait that many seconds. `help` is the long form of `summary`. */
  remedy(seconds: number): Remedy & { readonly help: string };
}

/** The fault of a server that closes kept-alive connections without notice, before its place and help are added. */
export const RESETS_IDLE = {
  type: 'resets-idle',
  outcome: 'clients that reuse a connection just then are reset',
} as const;
