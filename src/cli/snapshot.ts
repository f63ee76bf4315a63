import { Writable } from 'node:stream';
import { Command } from 'commander';
import { InputError, reasonOf, systemCodeOf } from '../base/problem.ts';
import { count, list } from '../base/words.ts';
import type { ClusterAddress } from '../sources/cluster/address.ts';
import { withClusterAddress } from './input-options.ts';
import type { Io, Output } from './io.ts';
import { markExplained } from './standard-streams.ts';

interface Flags extends ClusterAddress {
  readonly namespace?: string;
  readonly output?: string;
}

const MAX_UNSEEN_LISTED = 30;

export function snapshotCommand(io: Io): Command {
  const command = new Command('snapshot')
    .description(
      'save a cluster for check and simulate, without Secrets or values that they do not read',
    )
    .argument('[file]', 'where to save it (default: standard output)')
    .option('-o, --output <file>', 'where to save it, instead of the argument')
    .option('-n, --namespace <name>', 'the only namespace to read (default: all)')
    .addHelpText('after', '\nExit code: 0 saved, 2 bad usage or the cluster could not be read.');
  return withClusterAddress(command).action(async (given: string | undefined, flags: Flags) => {
    if (given !== undefined && flags.output !== undefined)
      throw new InputError(`Give one file to save to, not both ${given} and ${flags.output}.`);
    const file = flags.output ?? given ?? '-';
    const { snapshot } = await import('../sources/cluster/snapshot.ts');
    const { objects, unseen } = await snapshot({
      ...flags,
      cwd: io.cwd,
      output: file === '-' ? (text) => print(text, io.stdout) : file,
    });
    const unseenNote = unseen.length > 0 ? ` Not seen: ${list(unseen, MAX_UNSEEN_LISTED)}.` : '';
    io.stderr.write(`Saved ${count(objects, 'object')}.${unseenNote}\n`);
  });
}

/** Awaits the write, so that a slow reader fills no memory and a closed one stops the snapshot. */
async function print(text: string, stdout: Output): Promise<void> {
  if (!(stdout instanceof Writable)) return void stdout.write(text);
  const error = await new Promise<Error | null | undefined>((resolve) =>
    stdout.write(text, resolve),
  );
  if (!error) return;
  markExplained(error);
  const reason = systemCodeOf(error) === 'EPIPE' ? 'it was closed' : reasonOf(error);
  throw new InputError(`The snapshot on standard output is cut short: ${reason}.`);
}
