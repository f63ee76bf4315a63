import type { Npm } from './npm/npm-versions.ts';
import type { ShellDialect } from './shell-dialect.ts';

/** Contents by path. */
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
}

export interface BaseImageName {
  /** The repository, without the registry or `library/` of an official image. */
  readonly name: string;
  /** It may hold UNKNOWN. */
  readonly tag: string;
  /** Whether a digest pins it, so that it stays what the tag once was. */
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
  /** The name by which findings call it. */
  readonly name: string;
  /** Matches the names under which its program is installed. */
  readonly programs: RegExp;
  /** Whether its name is also a usual value of a flag, as in `--user nginx`. */
  readonly isAlsoFlagValue?: boolean;
  /** For a server that goes into the background unless it is told not to. */
  readonly daemon?: {
    /** Matches the argument that keeps it in the foreground. */
    readonly staysInForeground: RegExp;
    /** Matches an argument with which it does a chore and exits, such as checking its settings. */
    readonly choreFlag: RegExp;
    /** For a program that can stop its running self: returns the signal that these arguments send. */
    readonly signalSentBy?: (args: string) => string | undefined;
  };
  /** Describes the server's own images, and returns undefined for any other. */
  baseImage?(image: BaseImageName): BaseImage | undefined;
  /** Describes the server's own system packages, and returns undefined for any other. */
  systemPackage?(name: string, manager: 'apt' | 'apk'): PackageContents | undefined;
}

export function serverNamed<Server extends KnownServer>(
  program: string,
  servers: readonly Server[],
): Server | undefined {
  return servers.find(({ programs }) => programs.test(program));
}
