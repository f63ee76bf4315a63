import { dirname } from 'node:path';
import {
  boundaryOf,
  isInside,
  isReallyInside,
  nameFrom,
  objectionToReading,
  repositoryOf,
  statOf,
  upFrom,
} from '../base/paths.ts';
import { InputError, type Problem, problemOf } from '../base/problem.ts';
import { readSourceFile } from '../base/read-file.ts';
import { SourceFile } from '../base/source-file.ts';
import type { Unseen } from '../base/unseen.ts';
import type { Unit } from '../inventory/unit.ts';
import type { KubeVersion } from '../kube/versions/version.ts';
import type { ClusterReading } from './cluster/address.ts';
import type { ImageSetting } from './images/build.ts';

/** How to render one chart. Paths are absolute. */
export interface Release {
  readonly values: readonly string[];
  readonly set: readonly string[];
  readonly releaseName: string | undefined;
  readonly namespace: string | undefined;
}

export interface Progress {
  readonly done: number;
  readonly total: number;
  readonly name: string;
}

/** The output of one render job. */
export interface Render {
  readonly settings?: unknown;
  /** The drafts that the job was run with. The render is reused while they stay the same. */
  readonly drafts: readonly (readonly [path: string, text: string])[];
  readonly units: readonly Unit[];
  readonly problems: readonly Problem[];
  readonly unseen: readonly Unseen[];
}

/** A git repository and its checkout, or a chart repository and a folder with its charts. */
export interface MappedSource {
  readonly url: string;
  readonly folder: string;
}

export interface LoadOptions {
  readonly cwd: string;
  readonly kubeVersion: KubeVersion;
  /** The namespace for charts, and for objects that name none. */
  readonly namespace: string;
  /** Applies to every chart, on top of the chart's own entry in `charts`. */
  readonly release: Release;
  /** Charts to render in a given way, once for each entry, in place of their defaults. */
  readonly charts: readonly (Release & { readonly path: string })[];
  /** The `images` entries of the settings. The first that matches an image counts. */
  readonly images: readonly ImageSetting[];
  readonly isExcluded: (path: string) => boolean;
  /** The first that matches a URL counts. */
  readonly sources?: readonly MappedSource[];
  /** Set if an exported commit is loaded. Its tree has no remotes, so the repository is asked for them. */
  readonly exported?: { readonly tree: string; readonly repository: string };
  /** The loads of one run share this object, so that each source is fetched once for all of them. */
  readonly run?: object;
  /** The only environment whose failed renders count. */
  readonly environment?: string | undefined;
  readonly allowRemote: boolean;
  /** Whether images may be fetched from their registries. */
  readonly pull?: boolean;
  readonly allowPlugins: boolean;
  /** Whether to render each chart under a second name, to see what two releases would share. */
  readonly secondRelease: boolean;
  /** Whether to leave out the render that shows what the next deploy of a chart generates anew. */
  readonly skipsNextRelease?: boolean;
  /** The paths that the user gave, which may lie behind a symbolic link. */
  readonly named?: readonly string[];
  /** Whether this loads the `--against` side, which may be a saved render of today's chart. */
  readonly isEarlier?: boolean;
  /** Texts that replace files, by absolute path, so that a fix is checked before it is written. */
  readonly drafts?: ReadonlyMap<string, string>;
  /** A cache shared between loads, so that only what a draft touches is rendered again. */
  readonly renders?: Map<string, Render>;
  /** A live cluster to read. */
  readonly cluster?: ClusterReading;
  readonly stdin: (() => Promise<Uint8Array>) | undefined;
  readonly onProgress: ((progress: Progress) => void) | undefined;
}

/** One load's options, and what it could not read or did not look at. */
export class LoadContext {
  readonly problems: Problem[] = [];
  readonly unseen: Unseen[] = [];

  constructor(readonly options: LoadOptions) {}

  nameOf(path: string): string {
    return nameFrom(this.options.cwd, path);
  }

  /** @throws InputError */
  read(path: string): SourceFile {
    const draft = this.options.drafts?.get(path);
    const name = this.nameOf(path);
    return draft === undefined ? readSourceFile(path, name) : new SourceFile(name, draft);
  }

  /**
   * Reads a file that the repository points to, after checking that it lies within the boundary.
   * @throws InputError
   */
  readConfined(path: string, from = dirname(path)): SourceFile {
    const objection = objectionToReading(path, this.boundaryOf(from));
    if (objection)
      throw new InputError(`This file was not read: ${objection}.`, { file: this.nameOf(path) });
    return this.read(path);
  }

  /** Returns the folder that references may not leave. A link in a path the user gave is trusted. */
  boundaryOf(folder: string, usual = this.#topOf(folder)): string {
    const leadsOut = (path: string) =>
      isInside(usual, path) && statOf(path) && !isReallyInside(usual, path);
    const link = leadsOut(folder) && [...upFrom(folder)].findLast(leadsOut);
    return link && this.options.named?.some((path) => isInside(link, path)) ? link : usual;
  }

  /** Without git, as in an unpacked archive, the siblings of a named folder are out of bounds. */
  #topOf(folder: string): string {
    const { named = [], cwd } = this.options;
    const holdsNamed = named.some((path) => isInside(folder, path));
    const repository = repositoryOf(folder);
    return (
      this.#mappedAround(folder, repository) ??
      repository ??
      [...upFrom(folder)].findLast((each) => named.includes(each)) ??
      (holdsNamed ? folder : boundaryOf(folder, cwd))
    );
  }

  /** A mapped folder is its own boundary, unless it is a part of what is checked. */
  #mappedAround(folder: string, repository: string | undefined): string | undefined {
    const { sources = [], named = [] } = this.options;
    const isChecked = (path: string) =>
      isInside(repository ?? path, folder) && isInside(repository ?? path, path);
    const around = sources
      .map((source) => source.folder)
      .filter((top) => isInside(top, folder) && (!repository || isInside(repository, top)));
    if (around.length === 0 || named.some(isChecked)) return undefined;
    return around.toSorted((a, b) => a.length - b.length)[0];
  }

  draftsAmong(isUsed: (path: string) => boolean): [path: string, text: string][] {
    return [...(this.options.drafts ?? [])].filter(([path]) => isUsed(path));
  }

  /** Runs one step, and records its bad input as a problem so that the other steps still run. */
  attempt<Result>(step: () => Result): Result | undefined {
    try {
      return step();
    } catch (error) {
      this.problems.push(problemOf(error));
      return undefined;
    }
  }
}
