import type { System } from '../image.ts';
import { argumentsOf, type Launch, programOf } from '../launch.ts';

const TAKES_VALUE =
  /^(-[a-zA-Z]*[ugGsdhck]|--(uid|gid|groups|ingroup|shell|home|home-dir|gecos|comment))$/;
const UID = /^(-[a-zA-Z]*u|--uid)$/;
const LOGIN = /^(-[a-zA-Z]*l|--login)$/;
const HOME = /^(-[a-zA-Z]*[dh]|--home|--home-dir)$/;

/** Returns the users' home folders after `useradd`, `adduser` or `usermod`. */
export function homesAfter(launch: Launch, system: System): System['homes'] {
  const args = argumentsOf(launch).flatMap((arg) => /^(--[\w-]+)=(.*)$/.exec(arg)?.slice(1) ?? arg);
  const program = programOf(launch);
  return program === 'usermod'
    ? homesAfterChange(args, system)
    : new Map([...system.homes, ...homeMadeBy(program, args, system)]);
}

function homeMadeBy(
  program: string,
  args: readonly string[],
  { shell }: System,
): [string, string][] {
  const has = (option: RegExp) => args.some((arg) => option.test(arg));
  const user = userIn(args);
  const chosen = valueOf(HOME, args);
  // Debian's adduser gives a system user a home only if it is told where. BusyBox's always does.
  const isHomeless = has(/^--system$/) && chosen === undefined && shell?.value !== 'ash';
  const isMade =
    program === 'useradd'
      ? has(/^(-[a-zA-Z]*m|--create-home)/)
      : !isHomeless && !has(/^(-[a-zA-Z]*H|--no-create-home)/);
  if (user === undefined || !isMade) return [];
  const home = chosen ?? `/home/${user}`;
  return [user, valueOf(UID, args) ?? user].map((key) => [key, home]);
}

/** usermod hands the home's files over to the user's new number. */
function homesAfterChange(args: readonly string[], { homes }: System): System['homes'] {
  const user = userIn(args, [TAKES_VALUE, LOGIN]) ?? '';
  const home = homes.get(user);
  if (home === undefined) return homes;
  const keys = [...homes.keys()].filter((key) => homes.get(key) === home);
  const name = valueOf(LOGIN, args) ?? user;
  const number = valueOf(UID, args) ?? keys.find((key) => key !== user) ?? name;
  return new Map([
    ...[...homes].filter(([key]) => !keys.includes(key)),
    ...[name, number].map((key) => [key, valueOf(HOME, args) ?? home] as const),
  ]);
}

function userIn(args: readonly string[], takesValue = [TAKES_VALUE]): string | undefined {
  return args.find(
    (arg, index) =>
      !arg.startsWith('-') && !takesValue.some((option) => option.test(args[index - 1] ?? '')),
  );
}

function valueOf(option: RegExp, args: readonly string[]): string | undefined {
  return args.find((_, index) => option.test(args[index - 1] ?? ''));
}
