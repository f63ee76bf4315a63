import { join, parse, resolve, sep } from 'node:path';
import { compareText } from '../../base/collections.ts';
import { globMatcher } from '../../base/glob.ts';
import { isReallyInside, statOf } from '../../base/paths.ts';
import type { SourceFile } from '../../base/source-file.ts';
import { entriesOrNone } from '../best-effort.ts';
import type { LoadContext } from '../context.ts';

const WILDCARD = /[*?[]/;

/** Reads the files of one state or release, and records what it read and what could not be had. */
export class Inputs {
  readonly paths = new Set<string>();
  readonly unknown = new Set<string>();

  /** @param home The folder of the outermost state file, whose repository no path may leave. */
  constructor(
    readonly context: LoadContext,
    readonly home: string,
  ) {}

  fresh(): Inputs {
    return new Inputs(this.context, this.home);
  }

  /** @throws InputError */
  read(path: string): SourceFile {
    this.paths.add(path);
    return this.context.readConfined(path, this.home);
  }

  isWithinBounds(path: string): boolean {
    return isReallyInside(this.context.boundaryOf(this.home), path);
  }

  /** Expands a pattern as Go's `filepath.Glob` does, in which no wildcard crosses a slash. */
  matches(folder: string, pattern: string): string[] {
    const whole = resolve(folder, pattern);
    if (!WILDCARD.test(pattern)) {
      // A file that appears later changes the result too.
      this.paths.add(whole);
      return statOf(whole) ? [whole] : [];
    }
    const options = { dot: true, nobrace: true, noextglob: true, nonegate: true };
    let found = [parse(whole).root];
    for (const part of whole.slice(parse(whole).root.length).split(sep)) {
      const isMatch = globMatcher([part], options, this.context.nameOf(folder));
      found = found.flatMap((parent) => {
        if (statOf(join(parent, part))) return join(parent, part);
        if (!WILDCARD.test(part) || !this.isWithinBounds(parent)) return [];
        return entriesOrNone(parent).flatMap(({ name }) =>
          isMatch(name) ? join(parent, name) : [],
        );
      });
    }
    return found.toSorted(compareText);
  }
}

/** Whether helmfile would download a path, as it does `git::https://…` and `s3://…`. */
export function isRemote(path: string): boolean {
  return /^\w+::|:\/\//.test(path);
}
