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

/** Recognises one server, and reads its settings or source. Rules ask for these facts, and never for its name. */
export interface ServerReader extends KnownServer {
  /**
   * An `application` is the user's own code on a runtime, so its source decides how it stops, and it
   * may be no server at all. `workers` may serve from a bounded pool, and a `proxy` passes requests on.
   */
  readonly role: 'application' | 'workers' | 'proxy';
  /** The only signal on which it finishes its requests, without SIG, if SIGTERM makes it stop at once. */
  readonly drainSignal?: string;
  /**
   * For an image that we do not know: returns the server's stock files if settings for it have been
   * put in their usual place, which shows that it runs there.
   */
  presumedFiles?(files: Files): StockFiles | undefined;
  /** @param stopSignal The signal that reaches the server, without SIG. */
  read(launch: Launch, image: Image, stopSignal: string): Promise<ServerFacts | Unseen>;
}

export interface ServerFacts {
  readonly shutdown: Shutdown;
  readonly pools: readonly WorkerPool[];
  readonly proxy?: HttpProxy;
  /**
   * Whether it is sure to answer HTTP on a port. Its pools need not be counted.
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
  /** An `application` has this. */
  readonly handler?: SignalHandler;
  /** It is set if the server waits for no request, even on the right signal. */
  readonly missingTimeout?: MissingTimeout | undefined;
}

export interface MissingTimeout {
  /** The line to blame, and what it does. */
  readonly at: Locatable;
  readonly label: string;
  /** Gives the server that many seconds to wait. `help` says so in full, and `summary` in short. */
  remedy(seconds: number): Remedy & { readonly help: string };
}
