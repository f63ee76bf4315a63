import { posix } from 'node:path';
import { unique } from '../base/collections.ts';
import { tokensOf } from '../base/redaction/shell-tokens.ts';
import type { Locatable } from '../base/source-file.ts';
import type { Launch } from '../container/launch.ts';
import { isShell } from '../container/program-names.ts';
import { shellCallOf } from '../container/shell/scripts.ts';
import type { InspectedContainer, InspectedContainers } from '../inventory/containers.ts';
import type { Container } from '../kube/pods/container.ts';

/** One command that a container's start may run, as it is written. */
export interface WrittenCommand {
  /** The name of the program, without its folder. */
  readonly program: string;
  readonly args: readonly string[];
  /** Whether a loop repeats it, or the script goes on with something else if it fails. */
  readonly mayFail: boolean;
  /** Whether its script has come to a test, a branch, a loop or a function, so that it may not run. */
  readonly isConditional: boolean;
  /** Whether its failure is sure to fail its script. */
  readonly isFatal: boolean;
  readonly at: Locatable;
}

const BRANCHING = /^(if|case|while|until|for|function|test|exit|trap|\[\[?|[!{])$/;
const EXIT_ON_ERROR = /^(-[a-z]*e[a-z]*|errexit)$/;
const BEFORE_PROGRAM = /^(if|then|elif|else|while|until|do|exec|time|env|[!{]|\w+=.*)$/s;

/**
 * Lists the commands of a container in the order in which they are written: those of its scripts where the
 * image was followed, and otherwise those of its manifest, which is all that we read of an init container.
 */
export function commandsWrittenIn(
  container: Container,
  images: InspectedContainers,
): WrittenCommand[] {
  const followed = launchesIn(images.of(container)).flatMap((launch) => {
    const script = shellCallOf(launch)?.script;
    const words = launch.argv.map(({ value }) => value);
    return script
      ? commandsInScript(script.content, words, (from, to) => script.at(from, to))
      : commandOf(words, false, launch.at);
  });
  if (followed.length > 0) return followed;
  const fields = ['command', 'args'].flatMap((key) => container.field.get(key).items());
  const words = fields.map((each) => each.text() ?? '');
  const flagAt = words.findIndex((word) => /^-[a-z]*c[a-z]*$/.test(word));
  const script =
    takesScript(posix.basename(words[0] ?? '')) && flagAt > 0 ? fields[flagAt + 1] : undefined;
  if (script) return commandsInScript(script.text() ?? '', words, () => script);
  return fields[0] ? commandOf(words, false, fields[0]) : [];
}

/** Whether a program's script is listed. We do not interpret zsh, but its simple commands read as those of sh. */
export function takesScript(program: string): boolean {
  return isShell(program) || program === 'zsh';
}

/** A shell that ends in `exec` is no part of a chain, so the scripts are found from the first process on. */
function launchesIn(inspected: InspectedContainer | undefined): Launch[] {
  if (!inspected || inspected.programs.length === 0) return [];
  const { entrypoint = [], command = [] } = inspected.image;
  const [first, ...started] = inspected.commandsIn([...entrypoint, ...command]);
  const chained = inspected.programs.flatMap(({ chain }) =>
    chain ? [...chain.links.map(({ launch }) => launch), chain.end] : [],
  );
  return unique([...(first ? [first] : []), ...started.filter(shellCallOf), ...chained]);
}

function commandsInScript(
  text: string,
  shellWords: readonly string[],
  placeOf: (from: number, to: number) => Locatable,
): WrittenCommand[] {
  const commands: WrittenCommand[] = [];
  let words: { text: string; start: number }[] = [];
  let loops = 0;
  let exitsOnError = shellWords.some((word) => EXIT_ON_ERROR.test(word));
  // The last list decides how a script ends, and this is where that list starts.
  let lastList = 0;
  let before = '';
  let hasBranched = false;
  const finish = (separator: string) => {
    const [first] = words;
    hasBranched ||= separator === '||' || separator === '(' || BRANCHING.test(first?.text ?? '');
    if (!first) return;
    if (/^(while|until|for)$/.test(first.text)) loops++;
    else if (first.text === 'done') loops--;
    const last = words.at(-1) ?? first;
    const mayFail = loops > 0 || separator === '||' || /^(el)?if$/.test(first.text);
    const at = placeOf(first.start, last.start + last.text.length);
    const texts = words.map((word) => word.text.replaceAll(/["']/g, ''));
    if (first.text === 'set')
      exitsOnError =
        !texts.some((each) => /^\+[a-z]*[eo]/.test(each)) &&
        (exitsOnError || texts.some((each) => EXIT_ON_ERROR.test(each)));
    if (before !== '&&') lastList = commands.length;
    before = separator;
    const isConditional = hasBranched;
    const isFatal = exitsOnError && !mayFail && /^[;\n]?$/.test(separator);
    commands.push(
      ...commandOf(texts, mayFail, at).map((each) => ({ ...each, isConditional, isFatal })),
    );
    words = [];
  };
  for (const token of tokensOf({ text, start: 0 })) {
    if (token.type === 'word') words.push(token);
    else if (token.type === 'separator') finish(token.text);
  }
  finish('');
  return before === '&'
    ? commands
    : commands.map((each, at) => (at < lastList ? each : { ...each, isFatal: true }));
}

function commandOf(words: readonly string[], mayFail: boolean, at: Locatable): WrittenCommand[] {
  const start = words.findIndex((word) => !BEFORE_PROGRAM.test(word));
  const [path, ...args] = start === -1 ? [] : words.slice(start);
  if (!path) return [];
  const program = path.slice(path.lastIndexOf('/') + 1);
  return [{ program, args, mayFail, isConditional: false, isFatal: true, at }];
}
