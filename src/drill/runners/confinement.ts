import { runProgram } from '../../base/program.ts';
import type { DrilledWorkload } from '../inputs/drilled-workload.ts';
import type { Isolation } from './isolation.ts';
import { hasReadOnlyRoot, userOf } from './variables.ts';

const READ_ONLY_HERE =
  'mount --bind "$PWD" "$PWD" && mount -o remount,bind,ro "$PWD" && cd "$PWD" && exec "$@"';
const CAN_START = 'test -r "$PWD" && test -x "$(command -v "$1")"';

/** Root can write anywhere unless it drops CAP_DAC_OVERRIDE. */
const WITHOUT_OVERRIDE = ['setpriv', '--bounding-set=-dac_override', '--inh-caps=-dac_override'];

/** Returns a prefix that runs a command with the manifest's user and write access. */
export async function confinementOf(
  workload: DrilledWorkload,
  program: string,
  isolation: Isolation | undefined,
  cwd: string,
): Promise<{ prefix: string[]; notes: string[] }> {
  const works = async ([first = '', ...rest]: readonly string[]) =>
    (await runProgram(first, rest, { cwd })).type === 'done';
  const isRoot = process.getuid?.() === 0;
  const notes: string[] = [];

  const readOnly = ['sh', '-c', READ_ONLY_HERE, 'sh'];
  const wantsReadOnly = hasReadOnlyRoot(workload.container);
  const isReadOnly =
    wantsReadOnly &&
    isolation?.ownsMounts === true &&
    (await works([...isolation.prefix, ...readOnly, 'true']));
  if (wantsReadOnly)
    notes.push(
      isReadOnly
        ? 'The working folder stood for the read-only root.'
        : 'The working folder could not be made read-only.',
    );

  const user = userOf(workload.container, workload);
  const asUser = user &&
    user.uid !== 0 && ['setpriv', `--reuid=${user.uid}`, `--regid=${user.gid}`, '--clear-groups'];
  const canSwitch =
    isRoot && asUser && (await works([...asUser, 'sh', '-c', CAN_START, 'sh', program]));
  if (asUser && !canSwitch)
    notes.push(
      `It ran as you, not as user ${user.uid}, which ${isRoot ? 'cannot read the command or its folder' : 'needs root'}.`,
    );
  let identity: readonly string[] = [];
  if (canSwitch) identity = asUser;
  else if (isRoot && (await works([...WITHOUT_OVERRIDE, 'true']))) identity = WITHOUT_OVERRIDE;
  if (isRoot && identity.length === 0)
    notes.push('It ran as root, which can write to any home folder.');
  return { prefix: [...(isReadOnly ? readOnly : []), ...identity], notes };
}
