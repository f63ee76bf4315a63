import { splitAssignment } from '../environment.ts';
import { type Argument, signalName } from '../image.ts';
import { afterOptions, optionValues } from '../options.ts';
import { type Launch, programOf } from '../shell/state.ts';
import { UNKNOWN } from '../text.ts';
import type { Launcher, Link, Relay, Step } from './chain.ts';

type Command = readonly Argument[];

const afterDashes = (args: Command) =>
  args.slice(args.findIndex(({ value }) => value === '--') + 1 || args.length);
const afterVerb = (verb: string) => (args: Command) =>
  args[0]?.value === verb ? afterOptions(args.slice(1)) : [];

/** Programs that set something up and then become the command that they are given. */
const BECOMING = new Map<string, (args: Command) => Command>([
  ['env', (args) => afterOptions(args, /^-[uC]$/)],
  ['nice', (args) => afterOptions(args, /^-n$/)],
  ['chpst', (args) => afterOptions(args, /^-[uUebnmdop]$/)],
  ['setpriv', (args) => afterOptions(args, /^--(re[ug]id|groups|inh-caps)$/)],
  ['nohup', afterOptions],
  ['stdbuf', afterOptions],
  ['busybox', afterOptions],
  ['ddtrace-run', afterOptions],
  ['opentelemetry-instrument', (args) => afterOptions(args, /^--\w+$/)],
  ['gosu', (args) => args.slice(1)],
  ['su-exec', (args) => args.slice(1)],
  ['bundle', afterVerb('exec')],
  ['poetry', afterVerb('run')],
  ['pipenv', afterVerb('run')],
  ['newrelic-admin', afterVerb('run-program')],
  ['wait-for', afterDashes],
  ['wait-for.sh', afterDashes],
  ['wait-for-it', afterDashes],
  ['wait-for-it.sh', afterDashes],
]);

export const throughWrapper: Launcher = ({ end, signal }) => {
  const program = programOf(end);
  const args = end.argv.slice(1);
  const becoming = BECOMING.get(program)?.(args);
  if (becoming) return stepTo(becoming, end);

  const has = (option: RegExp) =>
    args.slice(0, args.length - command.length).some(({ value }) => option.test(value));
  const command = afterOptions(args, /^(-[per]|--rewrite)$/);
  const link = (kind: Link['kind'], relay: Relay) => ({
    title: program,
    at: end.at,
    kind,
    launch: end,
    behaviours: [{ relay }],
  });
  if (/^(tini(-static|-amd64|-arm64)?|docker-init|catatonit)$/.test(program)) {
    const signalsGroup = has(/^-\w*g/) || end.environment.get('TINI_KILL_PROCESS_GROUP');
    return stepTo(command, end, { link: link('init', signalsGroup ? 'group' : 'forwards') });
  }
  if (program === 'dumb-init') {
    const isSingle =
      has(/^(-c|--single-child)$/) || end.environment.get('DUMB_INIT_SETSID')?.value === '0';
    const rewrite = optionValues(args.slice(0, -command.length), '--rewrite', '-r').find(
      ({ value }) => signalName(value.replace(/:.*/, '')) === signal?.value,
    );
    return stepTo(command, end, {
      link: link('init', isSingle ? 'forwards' : 'group'),
      signal: rewrite
        ? { value: signalName(rewrite.value.replace(/.*:/, '')), at: rewrite.at }
        : signal,
    });
  }
  if (program === 'cross-env') return stepTo(args, end, { link: link('other', 'forwards') });
  if (!/^(dotenv|dotenvx|doppler|infisical|chamber|env-cmd)$/.test(program)) return undefined;
  return stepTo(
    afterDashes(args),
    { ...end, environment: end.environment.opened() },
    { link: link('other', 'unknown') },
  );
};

/** @param command It may start with assignments, as for `env`. */
function stepTo(command: Command, from: Launch, step: Omit<Step, 'end'> = {}): Step[] | undefined {
  const start = command.findIndex(({ value }) => !/^\w+=/.test(value));
  const argv = start === -1 ? [] : command.slice(start);
  const [program] = argv;
  if (!program) return undefined;
  const assigned = command
    .slice(0, start)
    .map(splitAssignment)
    .map(([name, word]) => [name, word ?? { value: UNKNOWN, at: from.at }] as const);
  return [
    {
      ...step,
      end: { ...from, argv, at: program.at, environment: from.environment.with(assigned) },
    },
  ];
}
