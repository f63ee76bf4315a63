import type { Locatable } from '../base/source-file.ts';
import type { Files } from './files.ts';
import type { StockFiles } from './known-server.ts';
import { textOfWord } from './text.ts';

// Stock files are the settings that images and packages come with, cut down to those that we read.
// Some settings are kept as comments, because Dockerfiles switch them on with sed.

/** Adds stock files where nothing is yet. Their positions lead to the line that brought them in. */
export function withStock(files: Files, stock: StockFiles, at: Locatable): Files {
  return Object.entries(stock)
    .filter(([path]) => files.lookUp(path) === undefined)
    .reduce((all, [path, value]) => all.put(path, textOfWord({ value, at })), files);
}

/** Mimics an official image's entrypoint, which adds the program to bare arguments and execs. */
export function officialEntrypoint(program: string, argumentPatterns: string): string {
  return `#!/bin/sh\ncase "$1" in ${argumentPatterns}) set -- ${program} "$@" ;; esac\nexec "$@"\n`;
}

export function hasReadableFile(files: Files, patterns: readonly string[]): boolean {
  return patterns.some((pattern) => files.glob(pattern).some((path) => files.read(path)));
}
