import { Command } from 'commander';
import type { ClusterAddress } from '../load/cluster/kubectl.ts';
import { count, list } from '../source/words.ts';
import { withClusterAddress } from './input-options.ts';
import type { Io } from './io.ts';

interface Flags extends ClusterAddress {
  readonly namespace?: string;
  readonly output?: string;
}

export function snapshotCommand(io: Io): Command {
  const command = new Command('snapshot')
    .description(
      'save a cluster for check and simulate, without Secrets or the values of variables',
    )
    .argument('[file]', 'where to save it (default: standard output)')
    .option('-o, --output <file>', 'the same')
    .option('-n, --namespace <name>', 'the only namespace to read (default: all)');
  return withClusterAddress(command).action(async (given: string | undefined, flags: Flags) => {
    const { snapshot } = await import('../load/cluster/snapshot.ts');
    const file = flags.output ?? given ?? '-';
    const { objects, unseen } = await snapshot({
      ...flags,
      cwd: io.cwd,
      output: file === '-' ? (text) => io.stdout.write(text) : file,
    });
    io.stderr.write(
      `Saved ${count(objects, 'object')}.${unseen.length > 0 ? ` Not seen: ${list(unseen, 30)}.` : ''}\n`,
    );
  });
}
