import { rememberedBriefly } from '../base/collections.ts';
import type { Locatable } from '../base/source-file.ts';
import type { Environment } from './environment.ts';
import type { Files } from './files.ts';
import type { Argument } from './image.ts';
import { type KnownServer, serverNamed } from './known-server.ts';

/** What a process finds around it when it starts. */
export interface ProcessContext {
  readonly environment: Environment;
  readonly folder: string;
  readonly files: Files;
  /** The servers that we know, by which programs are recognised. */
  readonly servers: readonly KnownServer[];
}

/** A program being started. */
export interface Launch extends ProcessContext {
  readonly argv: readonly Argument[];
  readonly at: Locatable;
  /** The port of a launcher that passes each request on to this program. */
  readonly proxiedFrom?: string;
}

const lastPartOf = rememberedBriefly((path) => path.slice(path.lastIndexOf('/') + 1));

export function programOf({ argv }: Pick<Launch, 'argv'>): string {
  return lastPartOf(argv[0]?.value ?? '');
}

export function argumentsOf({ argv }: Pick<Launch, 'argv'>): string[] {
  return argv.slice(1).map(({ value }) => value);
}

/** Returns the server that a launch starts, if its program is one that we know. */
export function serverOf(launch: Launch): KnownServer | undefined {
  return serverNamed(programOf(launch), launch.servers);
}
