import type { Gap } from '../inventory/unit.ts';
import type { KubeVersion } from '../kube/version.ts';
import { type Problem, problemOf } from '../source/problem.ts';
import { readSourceFile } from '../source/read-file.ts';
import type { SourceFile } from '../source/source-file.ts';
import type { ImageSetting } from './images/build.ts';
import { nameFrom } from './paths.ts';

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

export interface LoadOptions {
  readonly cwd: string;
  readonly kubeVersion: KubeVersion;
  /** For objects that name none, and for charts. */
  readonly namespace: string;
  /** Applies to every chart, after what `charts` says of it. */
  readonly release: Release;
  /** Charts to render in a given way, once for each entry, in place of their defaults. */
  readonly charts: readonly (Release & { readonly path: string })[];
  /** What the settings say of images. The first that matches counts. */
  readonly images: readonly ImageSetting[];
  readonly isExcluded: (path: string) => boolean;
  readonly allowRemote: boolean;
  readonly allowPlugins: boolean;
  /** Render each chart again under another name, to see what two releases would share. */
  readonly secondRelease: boolean;
  /** This is what `--against` compares with, which may be a saved render of today's chart. */
  readonly isEarlier?: boolean;
  readonly stdin: (() => Promise<Uint8Array>) | undefined;
  readonly onProgress: ((progress: Progress) => void) | undefined;
}

/** One load's options, and what it could not read or did not look at. */
export class LoadContext {
  readonly problems: Problem[] = [];
  readonly gaps: Gap[] = [];

  constructor(readonly options: LoadOptions) {}

  nameOf(path: string): string {
    return nameFrom(this.options.cwd, path);
  }

  /** @throws InputError */
  read(path: string): SourceFile {
    return readSourceFile(path, this.nameOf(path));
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
