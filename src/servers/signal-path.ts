import { type Change, firstOf, push, remove, rewrite, set } from '../base/change.ts';
import { Field } from '../base/field.ts';
import type { Range } from '../base/source-file.ts';
import { endOfLine, insertion, startOfLine, type TextEdit } from '../base/text-edit.ts';
import { jsonListIn } from '../container/dockerfile/instructions.ts';
import { nearestJson } from '../container/json-file.ts';
import { type Launch, programOf } from '../container/launch.ts';
import {
  type Chain,
  keepsWaiting,
  type LastCommand,
  type Link,
} from '../container/launchers/chain.ts';
import { textOfWord } from '../container/text.ts';

/** Words that mean the same with a shell and without one. */
const PLAIN_COMMAND = /^[\w./][\w./:@-]*( +[\w./:@=,+%-]+)*$/;
const STARTS_NODE = /^(env( +\w+=\S+)+ +)?node /;
/** A package manager quotes the arguments that it passes on, and they are not in package.json. */
const FORWARDED_ARGUMENTS = /( '[^']*')+$/;

/**
 * Returns changes that let the stop signal reach the end of a chain. A package manager is replaced
 * by its script, and a shell is removed with the exec form or `exec`.
 * @param needsParent Whether the program has no handler, and so would ignore the signal as PID 1.
 */
export function unblockStopSignal(chain: Chain, needsParent: boolean): Change[] {
  const { links } = chain;
  // What we could not follow may drop the signal as well. `su` kills its child 2 s after it.
  if (chain.unseen || links.some(mayDropSignal)) return [];
  const suffices = (left: readonly Link[]) => !needsParent || left.some(staysAsParent);
  const script = scriptToStartDirectly(chain);
  const [manager, parent] = [links.at(-2), links.at(-3)];
  const parentBlocks = parent !== undefined && blocksSignal(parent);
  const direct = () => {
    if (script === undefined || !manager || !suffices(links.slice(0, -2))) return [];
    const starting = parentBlocks
      ? withoutShell(parent, script)
      : startInstead(manager.launch, script);
    const above = withoutShells(links.slice(0, parentBlocks ? -3 : -2));
    return above && starting.length > 0 ? [...above, ...starting] : [];
  };
  const alternatives = [direct(), suffices(links) ? (withoutShells(links) ?? []) : []];
  // Variables are best left in package.json, unless the manager is itself in the way.
  return firstOf(...(script?.startsWith('env ') ? alternatives.toReversed() : alternatives));
}

function staysAsParent({ behaviours }: Link): boolean {
  return behaviours.every(keepsWaiting);
}

function mayDropSignal({ behaviours }: Link): boolean {
  return behaviours.some(({ relay }) => relay === 'unknown');
}

function blocksSignal({ behaviours }: Link): boolean {
  return behaviours.some(({ relay }) => /^(none|holds|leaves|strands)$/.test(relay));
}

/** Returns undefined if the signal is blocked by something that `exec` does not fix. */
function withoutShells(links: readonly Link[]): Change[] | undefined {
  const changes = links.filter(blocksSignal).map((link) => withoutShell(link));
  return changes.some(({ length }) => length === 0) ? undefined : changes.flat();
}

/** Returns the last package manager's script, if it needs nothing that the manager provides. */
function scriptToStartDirectly({ links, end }: Chain): string | undefined {
  const [manager, shell] = [links.at(-2), links.at(-1)];
  const script = withoutNeedOfShell(shell?.launch.argv[2]?.value ?? '');
  if (
    !manager ||
    !(manager.kind === 'script-runner' || programOf(manager.launch) === 'npm') ||
    shell?.kind !== 'shell'
  )
    return undefined;
  // Other programs are found through the PATH that the manager sets.
  if (
    !STARTS_NODE.test(script) ||
    !PLAIN_COMMAND.test(script) ||
    end.folder !== manager.launch.folder
  )
    return undefined;
  const scripts = nearestJson(end.files, end.folder, 'package.json')?.json;
  const hasHooks = manager.launch.argv.some(({ value }) =>
    ['pre', 'post'].some((when) => scripts?.word('scripts', `${when}${value}`)),
  );
  const usesPlugAndPlay =
    end.files.has(`${end.folder}/.pnp.cjs`) || end.files.has(`${end.folder}/.pnp.js`);
  return hasHooks || usesPlugAndPlay ? undefined : script;
}

function withoutNeedOfShell(script: string): string {
  const command = script.trim().replace(/^exec +/, '');
  return /^\w+=/.test(command) ? `env ${command}` : command;
}

/** @param instead A command to run in place of the one that is written. */
function withoutShell({ launch, lastCommands = [] }: Link, instead?: string): Change[] {
  const isReplaceable = lastCommands.length === 1 && lastCommands[0]?.assignments === '';
  if (instead !== undefined && !isReplaceable) return [];
  const isDefaultShell = launch.argv.length === 3 && launch.argv[0]?.value === '/bin/sh';
  return lastCommands.map((command) =>
    rewrite(command.at, (text, range) => {
      const execForm = isDefaultShell
        ? inExecForm(text, range, command.written, instead ?? command.written)
        : undefined;
      return execForm ?? withExec(text, range, command, instead);
    }),
  );
}

/** Rewrites only CMD, since an ENTRYPOINT in exec form would start taking CMD as arguments. */
function inExecForm(
  text: string,
  { start }: Range,
  written: string,
  wanted: string,
): TextEdit | undefined {
  const isWhole =
    /^\s*CMD\s+$/i.test(text.slice(startOfLine(text, start), start)) &&
    text.slice(start, endOfLine(text, start)).trimEnd() === written;
  const words = wordsOf(wanted);
  return isWhole && words
    ? { start, end: start + written.length, text: jsonListOf(words) }
    : undefined;
}

/** Splits a command, or returns undefined if a shell would do more than split and unquote it. */
function wordsOf(command: string): string[] | undefined {
  const words = command.match(/"[^"$`\\]*"(?=\s|$)|'[^']*'(?=\s|$)|\S+/g) ?? [];
  const isLiteral = (word: string, index: number) =>
    /^("[^"$`\\]*"|'[^']*')$/.test(word) ||
    (/^[\w./:@=,+%-]+$/.test(word) && (index > 0 || !word.includes('=')));
  return words.every(isLiteral)
    ? words.map((word) => word.replace(/^(["'])(.*)\1$/, '$2'))
    : undefined;
}

function jsonListOf(words: readonly string[]): string {
  return `[${words.map((word) => JSON.stringify(word)).join(', ')}]`;
}

/** The range may be wider than the command, as in package.json, or end with its first line. */
function withExec(
  text: string,
  { start, end }: Range,
  command: LastCommand,
  instead?: string,
): TextEdit | undefined {
  const { written, assignments } = command;
  const span = text.slice(start, end);
  const jsonEscaped = (part: string) => JSON.stringify(part).slice(1, -1);
  for (const spell of [(part: string) => part, jsonEscaped]) {
    const whole = span.lastIndexOf(spell(written));
    if (instead !== undefined) {
      if (whole === -1) continue;
      const from = start + whole;
      return { start: from, end: from + spell(written).length, text: `exec ${instead}` };
    }
    const found = written.startsWith(span)
      ? 0
      : span.lastIndexOf(spell(written.replace(/\n.*/s, '').replace(FORWARDED_ARGUMENTS, '')));
    const at = found + spell(assignments).length;
    if (found !== -1 && at < span.length) return insertion(start + at, 'exec ');
  }
  return undefined;
}

/** Replaces a command whose parent, if it has one, already passes the signal on. */
function startInstead({ argv, at }: Launch, command: string): Change[] {
  const [old, words] = [argv.map(({ value }) => value), command.split(/ +/)];
  const items = argv.map((word) => word.at).filter((each) => each instanceof Field);
  const list = items[0]?.parent;
  if (list) {
    if (items.length < argv.length || items.some(({ parent }) => parent?.value !== list.value))
      return [];
    return [
      ...words.map((word, index) => (items[index] ? set(items[index], word) : push(list, word))),
      ...items.slice(words.length).toReversed().flatMap(remove),
    ];
  }
  return [
    rewrite(at, (text, { start, end }) => {
      const span = text.slice(start, end);
      const lead = /^(CMD|ENTRYPOINT)\s+(?=\[)/i.exec(span)?.[0] ?? '';
      const written = jsonListIn(textOfWord({ value: span.slice(lead.length), at }));
      if (written?.slice(-old.length).join(' ') === old.join(' '))
        return {
          start: start + lead.length,
          end,
          text: jsonListOf([...written.slice(0, -old.length), ...words]),
        };
      const oldLine = old.join(' ');
      const from = start + span.length - oldLine.length;
      const inPlace = span.endsWith(oldLine) ? { start: from, end, text: command } : undefined;
      return inExecForm(text, { start, end }, oldLine, command) ?? inPlace;
    }),
  ];
}
