import { unique } from '../../base/collections.ts';
import type { Problem } from '../../base/problem.ts';
import type { Unseen } from '../../base/unseen.ts';
import type { Comparison } from '../../workspace/against.ts';
import { oneSidedProblems } from '../../workspace/earlier/side.ts';
import type { Analysis } from '../analyse.ts';
import type { CheckResult, UnseenEntry } from '../result.ts';
import type { Counterparts } from './counterparts.ts';

const NOTHING_IN_COMMON =
  'Changes, because no object has the same kind, namespace and name in the earlier version';

type Input = Pick<CheckResult, 'problems' | 'unseen'>;

/** Adds what could not be read or was not seen in the earlier version. */
export function inputOfBoth(
  result: Input,
  { current, earlier, pairs }: Comparison,
  unexported: readonly Unseen[],
  against: string,
): Input {
  const { problems, unseen } = earlier.side.loaded;
  const known = new Set(current.side.loaded.unseen.map(({ reason }) => reason));
  const hasNothingInCommon = current.entries.length > 0 && !pairs.some(({ isSure }) => isSure);
  return {
    problems: [
      ...result.problems,
      ...problems.map(({ message, location }) => ({
        message: `In ${against}${location ? `, ${location.file}` : ''}: ${message}`,
      })),
    ],
    unseen: [
      ...result.unseen,
      ...distinct(
        [...unseen, ...unexported]
          .filter(({ reason }) => !known.has(reason))
          .map(({ reason, subject }) => ({ reason: `In ${against}: ${reason}`, subject })),
      ),
      ...(hasNothingInCommon ? [{ reason: NOTHING_IN_COMMON, subject: against }] : []),
    ],
  };
}

/** Keeps only the new problems. The others become things that were not seen. */
export function newInputOf(
  result: Input,
  { current, earlier, untouched }: Comparison,
  before: Analysis,
  counterparts: Counterparts,
  against: string,
): Input {
  const earlierProblems = [before.workspace, before.inspection, ...before.units].flatMap(
    ({ problems }) => problems,
  );
  const keys = new Set(earlierProblems.map((each) => earlier.side.keyOfProblem(each)));
  const hasHadWorkloads = before.units.some(({ inventory }) => inventory.workloads.length > 0);
  // A problem with a code or with no file is one of the run, such as a missing program.
  const isOld = (problem: Problem) =>
    !problem.code && problem.location && keys.has(current.side.keyOfProblem(problem));
  const isExpectedlyEmpty = ({ code }: Problem) =>
    code === 'nothing-checked' && (untouched > 0 || hasHadWorkloads);
  const fileOf = ({ location }: Problem) => location?.file ?? against;
  const entries = (reason: string, subjects: readonly string[]) =>
    unique(subjects).map((subject) => ({ reason, subject }));
  return {
    problems: result.problems.filter((each) => !isOld(each) && !isExpectedlyEmpty(each)),
    unseen: [
      ...entries(
        `Input that cannot be read, here or in ${against}; a run without --new-only says why`,
        result.problems.filter(isOld).map(fileOf),
      ),
      ...entries(
        `Input that could not be read in ${against}`,
        oneSidedProblems(earlier.side, current.side).map(fileOf),
      ),
      ...entries(
        `What these were in ${against}, so all their findings count as new`,
        counterparts.uncompared.map(
          ({ unit, object }) => object.field.origin.writtenIn?.name ?? unit.name,
        ),
      ),
      ...result.unseen,
    ],
  };
}

function distinct(entries: readonly UnseenEntry[]): UnseenEntry[] {
  return [...new Map(entries.map((entry) => [JSON.stringify(entry), entry])).values()];
}
