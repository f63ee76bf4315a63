import { resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { REDACTED } from '../../base/placeholder.ts';
import { InputError } from '../../base/problem.ts';
import { readSourceFile } from '../../base/read-file.ts';
import { isCredential } from '../redaction/credentials.ts';

/** A shorter value, such as "true" or a port, occurs in any output by chance. */
const SHORTEST_SECRET = 8;
/** A value that is known for a credential is hidden even at that risk. */
const SHORTEST_CREDENTIAL = 4;

const QUOTED = String.raw`"(?<double>(?:\\[^]|[^"\\])*)"|'(?<single>[^']*)'|\x60(?<ticked>[^\x60]*)\x60`;
const REMARK = String.raw`[ \t]*(?:#.*)?`;
/** Matches an assignment with all of its lines, a remark or an empty line. */
const ENTRY = new RegExp(
  String.raw`[ \t]*(?:export[ \t]+)?(?<name>[\w.-]+)(?:[ \t]*=(?:[ \t]*(?:${QUOTED})${REMARK}|(?![ \t]*["'\x60])(?<bare>[^\n]*))|${REMARK})\n|${REMARK}\n`,
  'y',
);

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

/** Node's `parseEnv` will not do: it joins a stray or blank line to the next name, and says nothing. */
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

/** Returns the texts that must not be shown if the service prints them, longest first. */
export function secretsAmong(variables: Variables): string[] {
  const secrets = Object.entries(variables).flatMap(([name, value = '']) => {
    const lines = value.split('\n');
    // A driver takes its address apart, and may print the password alone.
    const password = /:\/\/[^/:@]*:(.+)@/.exec(value)?.[1] ?? '';
    const credentials = [password, unescape(password), ...(isCredential(name) ? lines : [])];
    return [
      ...lines.filter(({ length }) => length >= SHORTEST_SECRET),
      ...credentials.filter(
        (each) => each.length >= SHORTEST_CREDENTIAL && !/^(true|false)$/i.test(each),
      ),
    ];
  });
  return [...new Set(secrets.flatMap(spellingsOf))]
    .filter((secret) => !REDACTED.includes(secret))
    .toSorted((a, b) => b.length - a.length);
}

/** Returns a text as it stands in a plain log, in one of JSON, and in a URL. */
function spellingsOf(text: string): string[] {
  return [text, JSON.stringify(text).slice(1, -1), encodeURIComponent(text)];
}
