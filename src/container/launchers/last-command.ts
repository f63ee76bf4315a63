import type * as Syntax from 'unbash';
import type { ShellDialect } from '../shell-dialect.ts';
import type { ParsedScript } from '../shell/parse.ts';

type Node = Syntax.Statement['command'];

/**
 * Whether a shell that is given a script with -c hands its place to a command, as if the script said
 * `exec`. Measured with Debian's dash, bash 5.2 and BusyBox 1.35; where it turns on a blank line at
 * the end, other versions may differ, and the answer is undefined.
 */
export function execsLastCommand(
  dialect: ShellDialect,
  { syntax: script, text: { content } }: ParsedScript,
  command: Syntax.Command,
): boolean | undefined {
  const last = script.commands.at(-1);
  if (dialect === 'dash' || !last || last.background) return false;
  const isLast =
    dialect === 'ash'
      ? endsWithInAsh(last.command, command)
      : endsWithInBash(script, content, command);
  const readsOn = (dialect === 'bash' ? /\n./s : /\n/).test(content.slice(last.end));
  return isLast && (readsOn ? undefined : true);
}

/** Bash only execs a plain command that is at most one connector deep in its line. */
function endsWithInBash({ commands }: Syntax.Script, content: string, command: object): boolean {
  const [previous, last] = [commands.at(-2), commands.at(-1)];
  const sharesLine = previous && !content.slice(previous.command.end, last?.pos).includes('\n');
  const node =
    last?.command.type === 'AndOr' && !sharesLine ? last.command.commands.at(-1) : last?.command;
  return (
    node === command &&
    node.type === 'Command' &&
    node.redirects.length === 0 &&
    !(sharesLine && previous.background)
  );
}

function endsWithInAsh(node: Node | undefined, command: object): boolean {
  const ends = (list: Syntax.CompoundList | undefined) => {
    const last = list?.commands.at(-1);
    return !last?.background && endsWithInAsh(last?.command, command);
  };
  switch (node?.type) {
    case 'AndOr':
      return endsWithInAsh(node.commands.at(-1), command);
    case 'If':
      return [node.then, node.else, ...node.elif.map(({ then }) => then)].some(ends);
    case 'Case':
      return node.items.some(({ body }) => ends(body));
    case 'BraceGroup':
    case 'Subshell':
      return ends(node.body);
    default:
      return node === command;
  }
}
