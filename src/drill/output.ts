import { stripVTControlCharacters } from 'node:util';
import { lineWithoutCredentials } from '../base/credentials.ts';

const SHOWN_LINES = 20;

/** The end of what a service printed, as a result or an error may carry it. */
export function lastLinesOf(output: string): string {
  return (
    output
      .split('\n')
      .slice(-SHOWN_LINES)
      // A logger's colours come between a name and its value, and would hide the pair.
      .map((line) => lineWithoutCredentials(stripVTControlCharacters(line)))
      .join('\n')
  );
}
