import type { Field } from '../base/field.ts';
import type { Locatable } from '../base/source-file.ts';
import type { Unseen } from '../base/unseen.ts';
import type { Environment } from './environment.ts';
import type { Files, Trace } from './files.ts';
import type { KnownServer } from './known-server.ts';
import type { Npm } from './npm/npm-versions.ts';
import type { ShellDialect } from './shell-dialect.ts';
import type { Text, Word, Written } from './text.ts';

/** An argument that may be a script, and so keeps the positions of its text. */
export interface Argument extends Word {
  readonly text?: Text;
}

/** What an image's system gives to whatever runs in it. */
export interface System {
  /** What `/bin/sh` is, if we know. */
  readonly shell: Written<ShellDialect | 'none'> | undefined;
  readonly npm: Npm;
  /** Whether the build has installed a yarn later than version 1. */
  readonly hasModernYarn?: boolean;
  /** Whether we know the base image, so that whatever we did not see set has its default. */
  readonly isKnown: boolean;
  /** Whether the repository builds it, so that its owner can tell and change what it holds. */
  readonly isBuiltHere?: boolean;
  /** Home folders that their users can write to, by user name and by number. */
  readonly homes: ReadonlyMap<string, string>;
  /** Paths whose owner or mode the build has changed, as it does for a user to write there. */
  readonly pathsWithChangedAccess: readonly string[];
  /** Whether the build may have installed packages whose names we have not seen. */
  readonly hasUnseenPackages: boolean;
}

/** An image, as far as it, or its Dockerfile and our table of bases, tell. `undefined` means unknown. */
export interface Image {
  readonly system: System;
  /** The reference of the published image that this one is, or is built from. */
  readonly base?: Word;
  /** The servers that we know, by which its programs are recognised. */
  readonly servers: readonly KnownServer[];
  readonly files: Files;
  readonly environment: Environment;
  /** The names of the variables that an unread Secret or ConfigMap may replace. */
  readonly replaceable?: readonly string[];
  /** Returns the `data` of a ConfigMap beside the pod, for a program that fetches one itself. */
  readonly configMapNamed?: (name: string) => Field | undefined;
  readonly folder: string;
  readonly user: Word | undefined;
  readonly entrypoint: readonly Argument[] | undefined;
  readonly command: readonly Argument[] | undefined;
  /** The name of the stop signal without SIG, such as "TERM". */
  readonly stopSignal: Word | undefined;
  /** The architecture, if the image is built for only one. */
  readonly architecture: Word | undefined;
  readonly exposedPorts: readonly string[];
  /** The paths that the image declares as volumes. */
  readonly volumes: readonly Word[];
  /** Set if the image itself was read, so that its files also tell what it lacks. */
  readonly isReal?: boolean;
  /** Why some files of a real image could not be read. */
  readonly unseen?: Unseen;
  /** The FROM of the stage that builds it, if a Dockerfile does. */
  readonly stage?: Locatable;
  /** The whole repository, with the path of the folder that the image is built from. */
  readonly repository?: Trace;
  /** Set if that Dockerfile or stage is only a guess, which proves neither a fault nor its absence. */
  readonly guess?: Unseen;
}

const SIGNAL_NUMBERS = new Map([
  ['0', 'EXIT'],
  ['1', 'HUP'],
  ['2', 'INT'],
  ['3', 'QUIT'],
  ['9', 'KILL'],
  ['10', 'USR1'],
  ['12', 'USR2'],
  ['15', 'TERM'],
  ['28', 'WINCH'],
]);

/** Normalises the name of a signal: "SIGTERM", "term" and "15" all become "TERM". */
export function signalName(written: string): string {
  return SIGNAL_NUMBERS.get(written) ?? written.toUpperCase().replace(/^SIG/, '');
}

const ALIASES = new Map([
  ['x86_64', 'amd64'],
  ['arm64v8', 'arm64'],
  ['aarch64', 'arm64'],
]);
const PINNABLE = /^(amd64|arm64|ppc64le|s390x)$/;
const OTHER = /^(arm|armv[5-7]|arm32v[5-7]|i?386|riscv64|mips64le|loong64)$/;

/** Returns the architecture in Kubernetes' spelling, if a platform or reference names just one. */
export function architectureIn({ value, at }: Word): Word | undefined {
  if (!/64|s390x/i.test(value)) return undefined;
  const words = value.toLowerCase().match(/x86_64|[a-z\d]+/g) ?? [];
  const [first = '', ...others] = words
    .map((word) => ALIASES.get(word) ?? word)
    .filter((word) => PINNABLE.test(word) || OTHER.test(word));
  const isAlone = PINNABLE.test(first) && others.every((other) => other === first);
  return isAlone ? { value: first, at } : undefined;
}

export function isKnownToHaveShell(image: Image | undefined): boolean {
  return (image?.system.shell?.value ?? 'none') !== 'none';
}
