import { resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { readSourceFile } from '../base/read-file.ts';

/** A shorter value, such as "true" or a port, is no secret and occurs in any output by chance. */
const SHORTEST_SECRET = 8;

export type Variables = Readonly<Record<string, string | undefined>>;

/**
 * Reads files of NAME=value lines. A later file wins.
 * @throws InputError
 */
export function readEnvFiles(files: readonly string[], cwd: string): Variables {
  const texts = files.map((file) => readSourceFile(resolve(cwd, file), file).text);
  return Object.fromEntries(texts.flatMap((text) => Object.entries(parseEnv(text))));
}

/** Returns the values that must not be shown if the service prints them, longest first. */
export function secretsAmong(variables: Variables): string[] {
  return Object.values(variables)
    .flatMap((value) => value?.split('\n') ?? [])
    .filter(({ length }) => length >= SHORTEST_SECRET)
    .toSorted((a, b) => b.length - a.length);
}
