import { list } from '../../source/words.ts';
import { resolvePath } from '../files.ts';
import { afterOptions, optionValues, splitWords } from '../options.ts';
import type { Server } from '../servers/server.ts';
import { type Launch, programOf } from '../shell/state.ts';
import { isKnown } from '../text.ts';
import { preloadedLibrary } from './libraries.ts';
import { readApplication } from './modules.ts';
import { sourceOfProgram } from './resolve.ts';
import { shutdownOf } from './shutdown.ts';

const TAKES_VALUE =
  /^(-[rCP]|--(require|import|(experimental-)?loader|conditions|env-file|title|project|tsconfig|max[-_]old[-_]space[-_]size))$/;

/** @param script The program itself, if its first line names node. */
export function readNode(
  launch: Launch,
  signal: string,
  script: string | undefined,
): Server | string {
  const { files, folder, environment } = launch;
  const args = launch.argv.slice(1);
  const operands = afterOptions(args, TAKES_VALUE);
  const written = script ?? operands[0]?.value;
  const inherited = environment.get('NODE_OPTIONS');
  const options = [
    ...(inherited ? splitWords(inherited) : []),
    ...(script ? [] : args.slice(0, args.length - operands.length)),
  ];
  if (
    written === undefined ||
    !isKnown(written) ||
    options.some(({ value }) => /^(-[ep]|--eval|--print)$/.test(value))
  )
    return `what ${programOf(launch)} runs could not be told`;
  const entry = sourceOfProgram(files, resolvePath(folder, written));
  if (!entry) return `the source of ${written} was not found`;

  const preloads = optionValues(options, '-r', '--require', '--import').map(({ value }) => value);
  const own = preloads
    .filter((name) => /^[./]/.test(name))
    .map((name) => ({ name, source: sourceOfProgram(files, resolvePath(folder, name)) }));
  const application = readApplication([entry, ...own.flatMap(({ source }) => source ?? [])]);
  const missing = [
    ...application.missing,
    ...own.flatMap(({ name, source }) => (source ? [] : name)),
  ];
  const start = entry.files.read(entry.path)?.at(0, 0) ?? launch.at;
  const shutdown = shutdownOf(
    application,
    preloads.flatMap((name) => preloadedLibrary(name) ?? []),
    signal,
    environment,
    start,
  );
  if (!shutdown.isHandled && missing.length > 0) return `${list(missing, 2)} could not be read`;
  return { type: 'node', shutdown, deadlineSeconds: shutdown.deadlineSeconds };
}
