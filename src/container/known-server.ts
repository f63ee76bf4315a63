import { getOrCreate, rememberedBriefly } from '../base/collections.ts';
import type { Npm } from './npm/npm-versions.ts';
import type { ShellDialect } from './shell-dialect.ts';

/** The files that an image or a package comes with, as contents by path. */
export type StockFiles = Readonly<Record<string, string>>;

/** What a well-known base image provides. */
export interface BaseImage {
  readonly shell: ShellDialect | 'none' | undefined;
  readonly entrypoint?: readonly string[];
  readonly command?: readonly string[];
  readonly stopSignal?: string;
  readonly folder?: string;
  readonly user?: string;
  readonly npm?: Npm;
  readonly homes?: Readonly<Record<string, string>>;
  readonly variables?: Readonly<Record<string, string>>;
  readonly files?: StockFiles;
  readonly links?: PackageContents['links'];
}

export interface BaseImageName {
  /** The repository, without the registry or `library/` of an official image. */
  readonly name: string;
  /** The tag, which may hold UNKNOWN. */
  readonly tag: string;
  /** Whether a digest pins the image, so that it stays what the tag once was. */
  readonly isPinned: boolean;
  /** The shell that the tag suggests, if the image is built like Docker's official ones. */
  readonly shell: BaseImage['shell'];
}

export interface PackageContents {
  readonly files: StockFiles;
  /** Symbolic links, each with its target. */
  readonly links?: Readonly<Record<string, string>>;
}

/**
 * What Dockerfiles and scripts need to know about a server. This folder knows no server by name:
 * `servers/` passes its list in with each image.
 */
export interface KnownServer {
  /** The name that findings use for the server. */
  readonly name: string;
  /** Matches the names under which its program is installed. A compiled language has none. */
  readonly programs?: RegExp;
  /** Whether its name is also a usual value of a flag, as in `--user nginx`. */
  readonly isAlsoFlagValue?: boolean;
  /** Only set for a server that goes into the background unless it is told not to. */
  readonly daemon?: {
    /** Matches the argument that keeps it in the foreground. */
    readonly staysInForeground: RegExp;
    /** Matches an argument that makes it do one task and exit, such as checking its settings. */
    readonly choreFlag: RegExp;
    /** Returns the signal that these arguments make the program send to its running instance. */
    readonly signalSentBy?: (args: string) => string | undefined;
    /** Returns a command that drains the instance that was started with these arguments, if a plain one does. */
    readonly drainCommandFor?: (args: string) => string | undefined;
  };
  /** Describes the server's own images, and returns undefined for any other. */
  baseImage?(image: BaseImageName): BaseImage | undefined;
  /** For a start-up script of the server's own images, returns a short one that does the same. */
  summaryOfScript?(path: string, content: string): string | undefined;
  /** Describes the server's own system packages, and returns undefined for any other. */
  systemPackage?(name: string, manager: 'apt' | 'apk'): PackageContents | undefined;
}

/** Every command of every script is looked up, and the same few programs come up again and again. */
const indexFinders = new WeakMap<readonly KnownServer[], (program: string) => number>();

export function serverNamed<Server extends KnownServer>(
  program: string,
  servers: readonly Server[],
): Server | undefined {
  const indexOf = getOrCreate(indexFinders, servers, () =>
    rememberedBriefly((name) => servers.findIndex(({ programs }) => programs?.test(name))),
  );
  const index = indexOf(program);
  return index === -1 ? undefined : servers[index];
}
