import { dirname } from 'node:path';
import type { Entry } from './pairing.ts';
import { oneSidedProblems, type Side } from './side.ts';

/** Returns a test of whether an object that `side` lacks may lie in what could not be read there. */
export function mayBeUnreadIn(side: Side, other: Side): (entry: Entry) => boolean {
  const { units, problems } = side.loaded;
  const present = new Set(units.map((unit) => side.keyOfUnit(unit)));
  const failed = new Set(side.failed.map(({ progressName = '' }) => side.nameOf(progressName)));
  const files = new Set(
    problems.flatMap(({ location }) => (location ? side.nameOf(location.file) : [])),
  );
  const folders = new Set([...files].map((file) => dirname(file)));

  const ofLeaves = new Set(
    side.failed
      .filter(({ mayDeploy }) => !mayDeploy)
      .flatMap((job) => side.load.resultOf(job)?.render.problems ?? []),
  );
  const unfollowed = ({ loaded }: Side) =>
    loaded.units.flatMap(({ notFollowed = [] }) => notFollowed);
  const known = new Set(unfollowed(other).map(({ subject }) => subject));
  const mayHaveLostDeployer =
    oneSidedProblems(side, other).some((each) => !ofLeaves.has(each)) ||
    unfollowed(side).some(({ subject }) => !known.has(subject));

  return ({ object, unit, unitKey, file, environment }) => {
    const name = other.nameOf(unit.name);
    if (failed.has(name)) return true;
    if (files.size > 0 && files.has(file ?? other.nameOf(object.field.locate().file.name)))
      return true;
    if (present.has(unitKey)) return false;
    return folders.has(name) || (environment !== undefined && mayHaveLostDeployer);
  };
}
