import { posix } from 'node:path';
import type { Image, System } from '../image.ts';
import { npmOfSpecifier } from '../npm-versions.ts';
import { interpret } from '../shell/interpret.ts';
import type { Launch } from '../shell/state.ts';
import { joinTexts, type Text, textOfWord } from '../text.ts';
import { withHome } from '../users.ts';
import type { Instruction } from './instructions.ts';

/** Follows a RUN as far as it changes settings, packages and users. */
export function run(instruction: Instruction, image: Image): Pick<Image, 'files' | 'system'> {
  const { files, folder } = image;
  const outcome = interpret(scriptOf(instruction), {
    files,
    folder,
    environment: withHome(image),
    parameters: [],
  });
  return { files: outcome.files, system: outcome.commands.reduce(afterCommand, image.system) };
}

function scriptOf({ rest, heredocs, at }: Instruction): Text {
  const [first] = heredocs;
  if (!first) return rest;
  if (/^<<\S*\s*\S*$/.test(rest.content)) return first.body;
  const lineEnd = textOfWord({ value: '\n', at });
  return joinTexts(rest, lineEnd, ...heredocs.map(({ written }) => written));
}

function afterCommand(system: System, { argv, at }: Launch): System {
  const [program = '', ...args] = argv.map(({ value }) => value);
  const name = posix.basename(program);
  if (name === 'npm' && args.some((arg) => /^(-g|--global|--location=global)$/.test(arg))) {
    const specifier = args.find((arg) => /^npm(@|$)/.test(arg));
    return specifier ? { ...system, npm: npmOfSpecifier(specifier.slice('npm@'.length)) } : system;
  }
  if (name === 'dpkg-reconfigure' && args.includes('dash')) return { ...system, shell: undefined };
  if (/^(ln|cp|mv)$/.test(name) && /^(\/usr)?\/bin\/sh$/.test(args.at(-1) ?? '')) {
    const isBash = posix.basename(args.at(-2) ?? '') === 'bash';
    return { ...system, shell: isBash ? { value: 'bash', at } : undefined };
  }
  if (name === 'useradd' || name === 'adduser')
    return { ...system, homes: new Map([...system.homes, ...homeMadeBy(name, args)]) };
  return system;
}

const USER_OPTION_WITH_VALUE =
  /^(-[a-zA-Z]*[ugGsdhck]|--(uid|gid|groups|ingroup|shell|home|home-dir|gecos|comment))$/;

function homeMadeBy(program: string, args: readonly string[]): [string, string][] {
  const given = (option: RegExp) => args.find((_, index) => option.test(args[index - 1] ?? ''));
  const has = (option: RegExp) => args.some((arg) => option.test(arg));
  const user = args.find(
    (arg, index) => !arg.startsWith('-') && !USER_OPTION_WITH_VALUE.test(args[index - 1] ?? ''),
  );
  const isMade =
    program === 'useradd'
      ? has(/^(-[a-zA-Z]*m|--create-home)/)
      : !has(/^(-[a-zA-Z]*H|--no-create-home|--system)/);
  if (user === undefined || !isMade) return [];
  const home = given(/^(-d|-h|--home|--home-dir)$/) ?? `/home/${user}`;
  return [user, given(/^(-u|--uid)$/) ?? user].map((key) => [key, home]);
}
