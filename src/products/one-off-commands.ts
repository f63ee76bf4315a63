import { posix } from 'node:path';
import { isPlaceholder } from '../base/placeholder.ts';

/** A command that fails if what it makes is already there. */
interface OneOff {
  readonly name: string;
  /** Matches an option with which it can run again. */
  readonly repeatsWith?: RegExp;
  /** Matches the options whose value is the next word. */
  readonly takesValue: RegExp;
  readonly pathsIn: (operands: readonly string[]) => readonly string[];
  readonly refusal: string;
  readonly help: string;
  /** The option that makes it leave alone what is there, if it has one. */
  readonly keepsWith?: string;
}

const EXISTS = 'exits with "File exists"';

/** The rows follow git-clone(1) and the manual of GNU coreutils. */
const ONE_OFFS: readonly OneOff[] = [
  {
    name: 'git clone',
    takesValue:
      /^(-[bcjou]|--(branch|config|depth|filter|jobs|origin|reference|separate-git-dir|template))$/,
    pathsIn: ([address = '', folder]) => [folder ?? posix.basename(address, '.git')],
    refusal: 'refuses a directory that is not empty',
    help: 'clone only if the directory has no .git, and otherwise pull',
  },
  {
    name: 'mkdir',
    repeatsWith: /^(-[a-z]*p|--parents)/,
    takesValue: /^(-m|--mode)$/,
    pathsIn: (operands) => operands,
    refusal: EXISTS,
    help: 'use mkdir -p',
    keepsWith: '-p',
  },
  {
    name: 'ln',
    repeatsWith: /^(-[a-zA-Z]*[fbt]|--(force|backup|target))/,
    takesValue: /^-S$/,
    pathsIn: (operands) => operands.slice(1).slice(-1),
    refusal: EXISTS,
    help: 'use ln -sfn',
  },
  {
    name: 'mkfifo',
    takesValue: /^(-m|--mode)$/,
    pathsIn: (operands) => operands,
    refusal: EXISTS,
    help: 'remove the pipe with rm -f first',
  },
];

/** Returns what a command makes, if it cannot run twice. */
export function oneOffOf(program: string, args: readonly string[]) {
  const row = ONE_OFFS.find(({ name }) => name === program || name === `${program} ${args[0]}`);
  if (!row) return undefined;
  const words = row.name === program ? args : args.slice(1);
  if (words.some((word) => row.repeatsWith?.test(word))) return undefined;
  // A word that is decided later may be the option that lets it run again.
  const isOpen = row.repeatsWith && words.some((word) => isPlaceholder(word) || word[0] === '$');
  const operands = words.filter(
    (word, at) => !word.startsWith('-') && !row.takesValue.test(words[at - 1] ?? ''),
  );
  return { ...row, paths: isOpen ? [] : row.pathsIn(operands) };
}
