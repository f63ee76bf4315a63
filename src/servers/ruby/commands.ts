import { posix } from 'node:path';
import type { Argument } from '../../container/image.ts';
import { type Launch, programOf } from '../../container/launch.ts';
import { afterOptions, optionValues } from '../../container/options.ts';
import { isKnown } from '../../container/text.ts';

export const RUBY = /^ruby[\d.]*$/;

/** Returns the command that a launch runs, without the interpreter in `ruby bin/rails server`. */
export function commandOf(launch: Launch): { name: string; argv: readonly Argument[] } {
  const argv = RUBY.test(programOf(launch))
    ? afterOptions(launch.argv.slice(1), /^-[IrCE]$/)
    : launch.argv;
  const name = posix.basename(argv[0]?.value ?? '');
  const started = name === 'pumactl' ? pumaStartedBy(argv) : undefined;
  return started ? { name: 'puma', argv: started } : { name, argv };
}

const PUMACTL_VALUE_FLAG =
  /^(-[SPpCTFe]|--(state|pid(file)?|control-[a-z-]+|config-file|environment))$/;

/**
 * `pumactl start` runs puma in its own process. Its flags mean other things than puma's, so this returns
 * those that it hands on and that we read. The source is lib/puma/control_cli.rb.
 */
function pumaStartedBy([program, ...args]: readonly Argument[]): Argument[] | undefined {
  if (!program || afterOptions(args, PUMACTL_VALUE_FLAG)[0]?.value !== 'start') return undefined;
  const handedOn = (flag: string, ...names: string[]) =>
    optionValues(args, ...names).flatMap((word) => [{ ...word, value: flag }, word]);
  const mayBeFlags = args.filter(
    ({ value }, at) => !isKnown(value) && !PUMACTL_VALUE_FLAG.test(args[at - 1]?.value ?? ''),
  );
  return [
    program,
    ...handedOn('-C', '-F', '--config-file'),
    ...handedOn('-e', '-e', '--environment'),
    ...mayBeFlags,
  ];
}

/** Whether a launch has Rack pick a server, as `rails server` and `rackup` do. */
export function startsRackServer(launch: Launch): boolean {
  const { name, argv } = commandOf(launch);
  return name === 'rackup' || (name === 'rails' && /^s(erver)?$/.test(argv[1]?.value ?? ''));
}
