import { REDACTED } from '../../source/placeholder.ts';

const CREDENTIAL_NAME =
  /pass(word|wd|phrase)|(pass|pwd|pw|auth|authorization|key|dsn|sig|signature|cookie|salt)$|secret|token|credential|(api|access|private|license)[-_.]?key|connection[-_.]?string|webhook[-_.]?url/i;

/** `NAME=`, `"name": `, `Header: Bearer ` or `--flag `, up to where the value begins. */
const NAME_AND_SIGN =
  /(?<![\w.-])([\w.-]+)(?![\w.-])(?:\\?["'])?(?: *=|: *(?:(?:bearer|basic|token) +)?|(?<=(?:^|\s)-[\w.-]+) +(?![\s-]))/gi;
/** One word of a shell, with its quoted and substituted parts. */
const SHELL_WORD = String.raw`(?:\\?"[^"]*"|'[^']*'|\$\([^()]*\)|\$\{[^{}]*\}|[^\s"';&|()])+`;
const VALUE = new RegExp(` *${SHELL_WORD}`, 'y');

/** Clients that take a password after a flag which, to any other program, means something else. */
const SHORT_FLAGS = [
  { program: /\b(mysql\w*|mariadb[\w-]*|mongo\w*|sshpass|cqlsh)\b/, flags: ['-p'] },
  { program: /\b(redis|valkey|keydb)-cli\b/, flags: ['-a'] },
  { program: /\bsqlcmd\b/, flags: ['-P'] },
  { program: /\b(curl|etcdctl)\b/, flags: ['-u', '--user'] },
];

/**
 * Commands are kept, since they show how a container starts, but not what looks like a credential in them.
 * @param context Whatever may name the program: its image, and its command if these are its arguments.
 */
export function withoutCredentials(words: readonly string[], context: string): string[] {
  const line = [context, ...words].join(' ');
  const shortFlags = SHORT_FLAGS.flatMap(({ program, flags }) => (program.test(line) ? flags : []));
  return words.map((word, at) => {
    const previous = words[at - 1] ?? '';
    const followsFlag =
      shortFlags.includes(previous) || (/^-[\w.-]+$/.test(previous) && isCredential(previous));
    if (followsFlag && !word.startsWith('--')) return REDACTED;
    // No shell splits an argument, so its value goes on to the end.
    const [lead, name = ''] = /^(-[\w.-]+|[\w.-]+(?==\S*$))=/.exec(word) ?? [];
    if (isCredential(name)) return `${lead}${REDACTED}`;
    return shortFlags.reduce(withoutValueOf, textWithoutCredentials(word));
  });
}

/** For a script, a URL or any other text, which keeps its syntax. */
export function textWithoutCredentials(text: string): string {
  const rest = withoutUserInfo(text);
  let result = '';
  let copied = 0;
  for (const { 0: lead, 1: name = '', index } of rest.matchAll(NAME_AND_SIGN)) {
    const start = index + lead.length;
    if (start < copied || !isCredential(name)) continue;
    VALUE.lastIndex = start;
    const value = VALUE.exec(rest)?.[0];
    if (value === undefined) continue;
    result += `${rest.slice(copied, start)}${REDACTED}`;
    copied = start + value.length;
  }
  return `${result}${rest.slice(copied)}`;
}

function isCredential(name: string): boolean {
  return CREDENTIAL_NAME.test(name);
}

/** Also as Go's MySQL driver has it, with no scheme: `user:password@tcp(host)/name`. */
function withoutUserInfo(text: string): string {
  return text
    .replaceAll(/(?<=:\/\/)(?:[^\s"'/:@]*:[^\s"']*|[^\s"'/]+)@/g, () => `${REDACTED}@`)
    .replaceAll(/(?<![^\s"'=])[\w.-]+:[^\s"']*@(?=tcp\()/g, () => `${REDACTED}@`);
}

function withoutValueOf(text: string, flag: string): string {
  const pattern = new RegExp(`(?<=^|\\s)(${flag} *)(?!-)${SHELL_WORD}`, 'g');
  return text.replaceAll(pattern, (_, lead: string) => `${lead}${REDACTED}`);
}
