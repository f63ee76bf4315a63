import type { Locatable } from '../base/source-file.ts';
import type { Files } from './files.ts';
import type { StockFiles } from './known-server.ts';
import { textOfWord } from './text.ts';

// The settings that the usual images and packages come with are cut down to those that we read. Some
// are kept as comments, because Dockerfiles switch them on with sed.

/** Adds stock files where nothing is yet. Their positions lead to the line that brought them in. */
export function withStock(files: Files, stock: StockFiles, at: Locatable): Files {
  return Object.entries(stock)
    .filter(([path]) => files.lookUp(path) === undefined)
    .reduce((all, [path, value]) => all.put(path, textOfWord({ value, at })), files);
}

/** The entrypoints of the official images supply the program if they get only its arguments, and end in `exec`. */
export function officialEntrypoint(program: string, argumentPatterns: string): string {
  return `#!/bin/sh\ncase "$1" in ${argumentPatterns}) set -- ${program} "$@" ;; esac\nexec "$@"\n`;
}

export function holdsAny(files: Files, patterns: readonly string[]): boolean {
  return patterns.some((pattern) => files.glob(pattern).some((path) => files.read(path)));
}
