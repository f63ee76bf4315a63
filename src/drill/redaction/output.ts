import { stripVTControlCharacters } from 'node:util';
import { lineWithoutCredentials } from './credentials.ts';

const SHOWN_LINES = 20;

/** Returns the end of a service's output, without credentials, for a result or an error. */
export function lastLinesOf(output: string): string {
  const lines = output.split('\n').slice(-SHOWN_LINES);
  // A logger's colour codes come between a name and its value, and would hide a credential.
  return lines.map((line) => lineWithoutCredentials(stripVTControlCharacters(line))).join('\n');
}
