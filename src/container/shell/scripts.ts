import { posix } from 'node:path';
import { resolvePath } from '../files.ts';
import type { Argument } from '../image.ts';
import { argumentsOf, type Launch, type ProcessContext, programOf } from '../launch.ts';
import { isShell } from '../program-names.ts';
import { isKnown, type Text, textOfWord } from '../text.ts';
import { exitsOnFailureAfter } from './builtins.ts';
import { pathsOfLaunch } from './paths.ts';
import type { Start } from './state.ts';

/** Returns the path and text of the program, if it is a script that we have. */
export function textOfProgram(launch: Launch): { path: string; text: Text } | undefined {
  for (const path of pathsOfLaunch(launch)) {
    const text = launch.files.read(path);
    if (text) return isBinary(text) ? undefined : { path, text };
  }
  return undefined;
}

function isBinary({ content }: Text): boolean {
  return !content.startsWith('#!') && /[\0\ufffd]/.test(content.slice(0, 1024));
}

/** Returns the command that a script's first line names, or `sh` if it has no such line. */
export function shebangOf({ content }: Text): string[] {
  const words = /^#!(.*)/.exec(content)?.[1]?.trim().split(/\s+/) ?? ['sh'];
  const start = words.findIndex((word) => !/^-|(^|\/)(env|busybox|with-contenv)$/.test(word));
  return start === -1 ? [] : words.slice(start);
}

export function interpreterOf(text: Text): string {
  return posix.basename(shebangOf(text)[0] ?? '');
}

export interface ShellCall {
  /** The name of the shell: "sh", "bash", "dash" or "ash". */
  readonly shell: string;
  /** The path of the script, or undefined for a script that is given with -c. */
  readonly path: string | undefined;
  /** The text of the script, or undefined if we do not have it. */
  readonly script: Text | undefined;
  readonly parameters: readonly Argument[];
  readonly exitsOnFailure: boolean;
}

/** Describes how the shell is called, if the program is a shell or a shell script. */
export function shellCallOf(launch: Launch): ShellCall | undefined {
  return isShell(programOf(launch)) ? callByName(launch) : callByShebang(launch);
}

export function startOf(
  { environment, folder, files, servers }: ProcessContext,
  { path, parameters, exitsOnFailure }: ShellCall,
): Start {
  return { environment, folder, files, servers, path, parameters, exitsOnFailure };
}

function callByShebang(launch: Launch): ShellCall | undefined {
  const { path, text } = textOfProgram(launch) ?? {};
  if (!text || !isShell(interpreterOf(text))) return undefined;
  return {
    shell: interpreterOf(text),
    path,
    script: text,
    parameters: launch.argv.slice(1),
    exitsOnFailure: exitsOnFailureAfter(shebangOf(text), false),
  };
}

function callByName(launch: Launch): ShellCall | undefined {
  const args = argumentsOf(launch);
  const operandAt = args.findIndex(
    (arg, index) => !/^[-+]\S*$/.test(arg) && !/^[-+]\w*[oO]$/.test(args[index - 1] ?? ''),
  );
  const [operand, ...rest] = operandAt === -1 ? [] : launch.argv.slice(1 + operandAt);
  if (!operand) return undefined;
  const options = args.slice(0, operandAt);
  const shell = programOf(launch);
  const exitsOnFailure = exitsOnFailureAfter(options, false);
  if (options.some((option) => /^-[a-zA-Z]*c[a-zA-Z]*$/.test(option))) {
    const script = operand.text?.content === operand.value ? operand.text : textOfWord(operand);
    return { shell, path: undefined, script, parameters: rest.slice(1), exitsOnFailure };
  }
  const path = resolvePath(launch.folder, operand.value);
  const script = isKnown(path) ? launch.files.read(path) : undefined;
  return { shell, path, script, parameters: rest, exitsOnFailure };
}
