import { posix } from 'node:path';
import { resolvePath } from '../files.ts';
import type { Argument } from '../image.ts';
import { isKnown, type Text, textOfWord } from '../text.ts';
import { pathsOfProgram } from './paths.ts';
import { type Launch, programOf } from './state.ts';

const SHELL = /^(sh|bash|dash|ash)$/;

/** The text of the program itself, if it is a script that we have. */
export function textOfProgram(launch: Launch): { path: string; text: Text } | undefined {
  for (const path of pathsOfProgram(launch.argv[0]?.value ?? '', launch)) {
    const text = launch.files.read(path);
    if (text) return { path, text };
  }
  return undefined;
}

/** The program that a script's first line names. Without one, a shell runs it. */
export function interpreterOf({ content }: Text): string {
  const words = /^#!(.*)/.exec(content)?.[1]?.trim().split(/\s+/) ?? ['sh'];
  return (
    words
      .map((word) => posix.basename(word))
      .find((word) => !/^(env|-.*|with-contenv)$/.test(word)) ?? ''
  );
}

export interface ShellCall {
  /** "sh", "bash", "dash" or "ash". */
  readonly shell: string;
  /** The path of the script, or nothing for one given with -c. */
  readonly path: string | undefined;
  /** Nothing if we do not have it. */
  readonly script: Text | undefined;
  readonly parameters: readonly Argument[];
}

/** How a shell comes to run, if the program is one or is a shell script. */
export function shellCallOf(launch: Launch): ShellCall | undefined {
  const args = launch.argv.slice(1);
  const shell = programOf(launch);
  if (!SHELL.test(shell)) {
    const { path, text } = textOfProgram(launch) ?? {};
    return text && SHELL.test(interpreterOf(text))
      ? { shell: interpreterOf(text), path, script: text, parameters: args }
      : undefined;
  }
  const operandAt = args.findIndex(
    ({ value }, index) =>
      !/^[-+]\S*$/.test(value) && !/^[-+]\w*o$/.test(args[index - 1]?.value ?? ''),
  );
  const [operand, ...rest] = operandAt === -1 ? [] : args.slice(operandAt);
  if (!operand) return undefined;
  if (args.slice(0, operandAt).some(({ value }) => /^-[a-z]*c[a-z]*$/.test(value))) {
    const script = operand.text?.content === operand.value ? operand.text : textOfWord(operand);
    return { shell, path: undefined, script, parameters: rest.slice(1) };
  }
  const path = resolvePath(launch.folder, operand.value);
  return {
    shell,
    path,
    script: isKnown(path) ? launch.files.read(path) : undefined,
    parameters: rest,
  };
}
