import { resolve } from 'node:path';
import { InputError } from '../../base/problem.ts';
import { readSourceFile } from '../../base/read-file.ts';

/** Matches a value in double quotes, single quotes or backticks, which are written as \x60 here. */
const QUOTED = String.raw`"(?<double>(?:\\[^]|[^"\\])*)"|'(?<single>[^']*)'|\x60(?<ticked>[^\x60]*)\x60`;
const COMMENT = String.raw`[ \t]*(?:#.*)?`;
const NAME = String.raw`[ \t]*(?:export[ \t]+)?(?<name>[\w.-]+)`;
const BARE = String.raw`(?![ \t]*["'\x60])(?<bare>[^\n]*)`;
const VALUE = String.raw`[ \t]*=(?:[ \t]*(?:${QUOTED})${COMMENT}|${BARE})`;
/** Matches an assignment with all of its lines, a name alone, a comment or an empty line. */
const ENTRY = new RegExp(String.raw`${NAME}(?:${VALUE}|${COMMENT})\n|${COMMENT}\n`, 'y');

export type Variables = Readonly<Record<string, string | undefined>>;

/**
 * Reads files of NAME=value lines. A later file wins.
 * @throws InputError
 */
export function readEnvFiles(files: readonly string[], cwd: string): Variables {
  return Object.fromEntries(
    files.flatMap((file) => assignmentsIn(readSourceFile(resolve(cwd, file), file).text, file)),
  );
}

/**
 * The usual parsers misread a malformed line without a word: Node's `parseEnv` joins it to the next
 * name, and dotenv skips it. A drill would then blame the service for a variable that it never got.
 */
function assignmentsIn(written: string, file: string): [string, string][] {
  const text = `${written.replaceAll(/\r\n?/g, '\n')}\n`;
  const assignments: [string, string][] = [];
  for (let at = 0; at < text.length; at = ENTRY.lastIndex) {
    ENTRY.lastIndex = at;
    const entry = ENTRY.exec(text);
    // The message does not quote the line, which may hold a secret.
    if (!entry || entry[0].includes('\0'))
      throw new InputError(
        `Line ${text.slice(0, at).split('\n').length} is not NAME=value. A value that begins with a quote must end with it.`,
        { file },
      );
    const { name, double, single, ticked, bare } = entry.groups ?? {};
    const value =
      double?.replaceAll(/\\([n"\\])/g, (_, escaped: string) =>
        escaped === 'n' ? '\n' : escaped,
      ) ??
      single ??
      ticked ??
      bare?.replace(/[ \t]#.*/, '').trim();
    // To Docker, a name alone means the user's own variable, which a command inherits anyway.
    if (name !== undefined && value !== undefined) assignments.push([name, value]);
  }
  return assignments;
}
