import type { Locatable } from '../base/source-file.ts';
import type { Unseen } from '../base/unseen.ts';
import type { Files } from '../container/files.ts';
import type { Image } from '../container/image.ts';
import type { KnownServer, StockFiles } from '../container/known-server.ts';
import type { Launch } from '../container/launch.ts';
import type { Written } from '../container/text.ts';
import type { HttpProxy } from './http-proxy.ts';
import type { SignalHandler } from './signal-handler.ts';
import type { Remedy, WorkerPool } from './worker-pool.ts';

/** Recognises one server and reads its settings or source. Rules never compare its name. */
export interface ServerReader extends KnownServer {
  /**
   * An `application` is the user's own code on a runtime, so its source decides how it stops, and it
   * may be no server at all. `workers` may serve from a bounded pool, and a `proxy` passes requests on.
   */
  readonly role: 'application' | 'workers' | 'proxy';
  /** If SIGTERM stops it at once, the signal that lets it finish its requests, such as "QUIT". */
  readonly drainSignal?: string;
  /**
   * Returns the server's stock files if an unknown image has settings for it in their usual place,
   * which shows that the server runs there.
   */
  presumedFiles?(files: Files): StockFiles | undefined;
  /** @param stopSignal The signal that reaches the server, such as "TERM". */
  read(launch: Launch, image: Image, stopSignal: string): Promise<ServerFacts | Unseen>;
}

export interface ServerFacts {
  readonly shutdown: Shutdown;
  readonly pools: readonly WorkerPool[];
  readonly proxy?: HttpProxy;
  /**
   * Whether it is sure to answer HTTP on a port. Ports of its worker pools may be left out.
   * @param isOnlyPort Whether the container declares no other port.
   */
  speaksHttpOn?(port: number, isOnlyPort: boolean): boolean;
}

/** What a server does once it has been told to stop. */
export interface Shutdown {
  /** Whether it may go on accepting requests for a while. */
  readonly delays?: boolean;
  /** How long it gives its requests to finish. */
  readonly deadlineSeconds?: Written<number> | undefined;
  /** What its signal handler does. Only an `application` has one. */
  readonly handler?: SignalHandler;
  /** Present if the server waits for no request, even on the right signal. */
  readonly missingTimeout?: MissingTimeout | undefined;
}

export interface MissingTimeout {
  /** The line to report. `label` says what that line does. */
  readonly at: Locatable;
  readonly label: string;
  /** Makes the server wait that many seconds. `help` is the long form of `summary`. */
  remedy(seconds: number): Remedy & { readonly help: string };
}
