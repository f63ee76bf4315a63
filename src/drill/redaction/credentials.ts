// A service's log is free text of which nothing is read, and a failed drill is explained by it alone.
// So this is the one place where credentials are recognised by their looks, which cannot find all.
import { REDACTED } from '../../base/placeholder.ts';

const CREDENTIAL_NAME =
  /pass(word|wd|phrase)|(pass|pwd|pw|auth|authorization|key|dsn|sig|signature|cookie|salt)$|secret|token|credential|(api|access|private|license)[-_.]?key|connection[-_.]?string|webhook[-_.]?url/i;

/** Matches `NAME=`, `"name": `, `Header: Bearer ` or `--flag `, up to where the value begins. */
const NAME_BEFORE_VALUE =
  /(?<![\w.-])([\w.-]+)(?![\w.-])(?:\\?["'])?(?: *=|: *(?:(?:bearer|basic|token) +)?|(?<=(?:^|\s)-[\w.-]+) +(?![\s-]))/gi;
/** Matches one shell word, with its quoted and substituted parts. */
const SHELL_WORD = String.raw`(?:\\?"[^"]*"|'[^']*'|\$\([^()]*\)|\$\{[^{}]*\}|[^\s"';&|()])+`;
const VALUE = new RegExp(` *${SHELL_WORD}`, 'y');

/** Clients that take a password after a flag which, to any other program, means something else. */
const SHORT_FLAGS = [
  { program: /\b(mysql\w*|mariadb[\w-]*|mongo\w*|sshpass|cqlsh)\b/, flags: ['-p'] },
  { program: /\b(redis|valkey|keydb)-cli\b/, flags: ['-a'] },
  { program: /\bsqlcmd\b/, flags: ['-P'] },
  { program: /\b(curl|etcdctl)\b/, flags: ['-u', '--user'] },
];

/** Redacts the credentials in a script, a URL or any other text, and leaves its syntax intact. */
function textWithoutCredentials(text: string, harmless?: RegExp): string {
  const rest = withoutUserInfo(text);
  let result = '';
  let copied = 0;
  for (const { 0: lead, 1: name = '', index } of rest.matchAll(NAME_BEFORE_VALUE)) {
    const start = index + lead.length;
    if (start < copied || !isCredential(name) || harmless?.test(name)) continue;
    VALUE.lastIndex = start;
    const value = VALUE.exec(rest)?.[0];
    if (value === undefined) continue;
    result += `${rest.slice(copied, start)}${REDACTED}`;
    copied = start + value.length;
  }
  return `${result}${rest.slice(copied)}`;
}

export function isCredential(name: string): boolean {
  return CREDENTIAL_NAME.test(name);
}

function passwordFlagsFor(line: string): string[] {
  return SHORT_FLAGS.flatMap(({ program, flags }) => (program.test(line) ? flags : []));
}

/** Redacts `user:password@` in URLs, and in Go's MySQL form `user:password@tcp(host)/name`. */
function withoutUserInfo(text: string): string {
  return text
    .replaceAll(/(?<=:\/\/)(?:[^\s"'/:@]*:[^\s"']*|[^\s"'/]+)@/g, () => `${REDACTED}@`)
    .replaceAll(/(?<![^\s"'=])[\w.-]+:[^\s"']*@(?=tcp\()/g, () => `${REDACTED}@`);
}

function withoutValueOf(text: string, flag: string): string {
  const pattern = new RegExp(`(?<=^|\\s)(${flag} *)(?!-)${SHELL_WORD}`, 'g');
  return text.replaceAll(pattern, (_, lead: string) => `${lead}${REDACTED}`);
}

/** Matches a flow or JSON mapping, which may hold `name: DB_PASSWORD` and its `value:`. */
const NAMED_VALUE = /\{(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^{}])*?(?:\}|$|(?=\{))/g;
const VALUE_ENTRY =
  /(?<=(?<![\w-])["']?value["']?\s*:\s*)(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^\s,}][^,}]*)/;
/** Matches `ENV TOKEN the value`, and a flag whose value is the next item of a list. */
const SEPARATED_VALUE =
  /(^\s*(?:ENV|ARG)\s+|["']-+|[[,]\s*-+)([\w.-]+)((?<=^\s*(?:ENV|ARG)\s+[\w.-]+)\s+|["']?\s*,\s*)(?!\s*["']?-)("[^"]*"|'[^']*'|[^,\]]+)/gi;
const MAY_HOLD_CREDENTIAL = new RegExp(
  `${CREDENTIAL_NAME.source.replace('$', '\\b')}|@|value| -[paPu]`,
  'i',
);

/** In a manifest these keys name a label, a taint or a Secret, and hold no secret themselves. */
const HARMLESS_KEY =
  /^(key|topologyKey|secretName|secret(Key)?Ref|automountServiceAccountToken|(fastcgi|proxy|uwsgi|scgi|grpc)_pass)$/;

/** Redacts a line of a program's output, for use in a report. */
export function lineWithoutCredentials(line: string): string {
  // In an image's name, what follows the colon is its tag.
  if (!MAY_HOLD_CREDENTIAL.test(line) || /^[\s-]*(image:|FROM) *\S+( AS \S+)?$/i.test(line))
    return line;
  const masked = line
    .replaceAll(NAMED_VALUE, (entry) => {
      const name = /(?<![\w-])["']?name["']?\s*:\s*["']?([\w.-]+)/.exec(entry)?.[1];
      // A line that is cut short may have lost the name.
      return (name === undefined ? !entry.endsWith('}') : isCredential(name))
        ? entry.replace(VALUE_ENTRY, () => REDACTED)
        : entry;
    })
    .replaceAll(SEPARATED_VALUE, (whole, lead: string, name: string, gap: string) =>
      isCredential(name) ? `${lead}${name}${gap}${REDACTED}` : whole,
    );
  return passwordFlagsFor(line).reduce(
    withoutValueOf,
    textWithoutCredentials(masked, HARMLESS_KEY),
  );
}
