import { groupBy } from '../base/collections.ts';
import type { Unseen } from '../base/unseen.ts';
import type { Argument, Image } from '../container/image.ts';
import type { Launch } from '../container/launch.ts';
import type { Chain } from '../container/launchers/chain.ts';
import type { ServerFacts, ServerReader } from './server.ts';
import type { WorkerPool } from './worker-pool.ts';

/** A program that a container runs. */
export interface Program {
  /** How it is started. It is undefined if we only know of the program from settings that are mounted for it. */
  readonly chain: Chain | undefined;
  /** It is set if the program is a server that we know. */
  readonly reader: ServerReader | undefined;
  /** It is set if that server's settings or source could be read. */
  readonly facts: ServerFacts | undefined;
}

/** What runs in one container. */
export interface ContainerContents {
  readonly image: Image;
  readonly programs: readonly Program[];
  /** The parts that could not be followed. */
  readonly unseen: readonly Unseen[];
  /** Works out how it may start if a Secret or ConfigMap that we have not read replaces the image's variables. */
  chainsIfReplaced(): readonly Chain[];
  /** Returns what the command of a hook or a probe runs here: the command itself, and what its script starts. */
  commandsIn(words: readonly Argument[]): readonly Launch[];
}

/** A script may start one server in several branches, and its pools are returned only once. */
export function workerPoolsOf(programs: readonly Program[]): WorkerPool[] {
  const pools = programs.flatMap(({ facts }) => facts?.pools ?? []);
  const alike = groupBy(pools, ({ title, addresses }) => `${title} ${addresses[0]}`);
  return [...alike.values()].flatMap((each) => each.slice(0, 1));
}
