import { groupBy } from '../base/collections.ts';
import type { Unseen } from '../base/unseen.ts';
import type { Argument, Image } from '../container/image.ts';
import type { Launch } from '../container/launch.ts';
import type { Chain } from '../container/launchers/chain.ts';
import type { ServerFacts, ServerReader } from './server.ts';
import type { WorkerPool } from './worker-pool.ts';

/** A program that a container runs. */
export interface Program {
  /** How it is started, or undefined if only its mounted settings show that it runs. */
  readonly chain: Chain | undefined;
  /** The server's reader, if the program is a server that we know. */
  readonly reader: ServerReader | undefined;
  /** What the reader found, if the server's settings or source could be read. */
  readonly facts: ServerFacts | undefined;
}

/** What runs in one container. */
export interface ContainerContents {
  readonly image: Image;
  readonly programs: readonly Program[];
  /** The parts that could not be followed. */
  readonly unseen: readonly Unseen[];
  /** Returns the chains as they are if an unread Secret or ConfigMap overrides the variables of the image. */
  readonly chainsIfReplaced: () => readonly Chain[];
  /** Returns the command of a hook or a probe, followed by whatever its script starts. */
  readonly commandsIn: (words: readonly Argument[]) => readonly Launch[];
}

/** Returns each worker pool once, although a script may start a server in several branches. */
export function workerPoolsOf(programs: readonly Program[]): WorkerPool[] {
  const pools = programs.flatMap(({ facts }) => facts?.pools ?? []);
  const alike = groupBy(pools, ({ title, addresses }) => `${title} ${addresses[0]}`);
  return [...alike.values()].flatMap((each) => each.slice(0, 1));
}
