import { parse, type Script } from 'unbash';
import { mapLines, type Text } from '../text.ts';

export interface ParsedScript {
  /** The text that the positions in `syntax` refer to. */
  readonly text: Text;
  readonly syntax: Script;
}

/** Parses a shell script, and returns undefined if it has syntax errors. */
export function parseScript(written: Text): ParsedScript | undefined {
  // A script with CRLF would not run, so git must have added them at checkout, and they are removed.
  const text = written.content.includes('\r\n')
    ? mapLines(written, (line) => line.replace(/\r\n$/, '\n'))
    : written;
  const syntax = parse(text.content);
  return syntax.errors?.length ? undefined : { text, syntax };
}
