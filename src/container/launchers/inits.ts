import { type Argument, signalName } from '../image.ts';
import { type Launch, programOf } from '../launch.ts';
import { afterOptions, optionValues } from '../options.ts';
import { interpreterOf, shebangOf, textOfProgram } from '../shell/scripts.ts';
import type { Word } from '../text.ts';
import type { Launcher, Step } from './chain.ts';
import { linkOf, stepTo } from './wrappers.ts';

const TINI = /^(tini(-static)?(-amd64|-arm64)?|docker-init|catatonit)$/;
const DUMB_INIT = /^dumb-init$/;

export function isInit(program: string): boolean {
  return TINI.test(program) || DUMB_INIT.test(program);
}

export const throughInit: Launcher = ({ end, signal }) => {
  const program = programOf(end);
  if (!isInit(program)) return throughShebang(end);
  const args = end.argv.slice(1);
  const command = afterOptions(args, /^(-[per]|--rewrite)$/);
  const options = args.slice(0, args.length - command.length);
  const has = (option: RegExp) => options.some(({ value }) => option.test(value));
  const signalsGroup = TINI.test(program)
    ? has(/^-\w*g/) || end.environment.get('TINI_KILL_PROCESS_GROUP') !== undefined
    : !has(/^(-c|--single-child)$/) && end.environment.get('DUMB_INIT_SETSID')?.value !== '0';
  return stepTo(command, end, {
    link: linkOf(end, 'init', signalsGroup ? 'group' : 'forwards'),
    signal: rewritten(signal, options),
  });
};

/** Follows a script whose first line names an init, as in `#!/usr/bin/dumb-init /bin/sh`. */
function throughShebang(launch: Launch): Step[] | undefined {
  const { path, text } = textOfProgram(launch) ?? {};
  if (!path || !text || !isInit(interpreterOf(text))) return undefined;
  const words = [...shebangOf(text), path].map((value) => ({ value, at: launch.at }));
  return stepTo([...words, ...launch.argv.slice(1)], launch);
}

/** Returns the signal after dumb-init has applied an option such as `--rewrite 15:3`. */
function rewritten(signal: Word | undefined, options: readonly Argument[]): Word | undefined {
  const rewrite = optionValues(options, '--rewrite', '-r').find(
    ({ value }) => signalName(value.replace(/:.*/, '')) === signal?.value,
  );
  return rewrite ? { value: signalName(rewrite.value.replace(/.*:/, '')), at: rewrite.at } : signal;
}
