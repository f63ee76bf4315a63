import type { Locatable } from '../base/source-file.ts';

/** What the source of an application does when it is told to stop. */
export interface SignalHandler {
  /** The entry point's call of `listen`, or else its first line. */
  readonly at: Locatable;
  readonly listens: boolean;
  readonly speaksHttp: boolean;
  readonly isHandled: boolean;
  /** A handler that at most logs, where there is no other: the process then runs on. */
  readonly ignoresAt: Locatable | undefined;
  /** The `process.exit()` that a handler runs before anything can finish. */
  readonly exitsAt: Locatable | undefined;
  /** A handler's `server.close()`, where no library or unread file may be doing the rest. */
  readonly closesAt: Locatable | undefined;
  /** It tells kept-alive clients to go elsewhere, with `Connection: close` or GOAWAY. */
  readonly retiresConnections: boolean;
  /** Something ends the shutdown if requests do not, though we may not know when. */
  readonly hasDeadline: boolean;
  /** The steps of a shutdown that loses nothing, in the terms of its language. */
  readonly remedy: string;
}
