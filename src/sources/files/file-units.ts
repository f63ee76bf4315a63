import { concatenated, groupBy } from '../../base/collections.ts';
import { Unseen } from '../../base/unseen.ts';
import type { Unit } from '../../inventory/unit.ts';
import { ObjectTable } from '../../kube/objects/object-table.ts';
import { unseenObject } from '../../kube/objects/object.ts';
import type { LoadContext } from '../context.ts';
import { suggestedBy } from '../environment-name.ts';
import { objectsLinkedTo } from './gather.ts';
import { type LinkedObject, linkObjects } from './links.ts';
import { differ, type Rivalry } from './rivals.ts';
import { type ManifestFile, type SetUp, setUpsOf } from './set-ups.ts';

const ALTERNATIVES = new Unseen(
  'guessed',
  'Taken as alternatives and not compared, since they define the same thing differently; name the files that go together',
);
const REPLACED = new Unseen('left-out', 'Objects that a later one in the same file replaces');

/**
 * Groups plain files into what gets applied together. They are one unit unless two of them define the
 * same thing differently. Each such set-up is then a unit, with what it is linked to in other files.
 */
export function unitsOfFiles(
  root: string,
  found: readonly ManifestFile[],
  context: LoadContext,
): Unit[] {
  const files = found
    .filter(({ objects }) => objects.length > 0)
    .map((file) => asApplied(file, context));
  if (files.length === 0) return [];
  const setUps = setUpsOf(root, files, context.options.drafts ? mayComeToDiffer : differ);
  if (setUps.length === 1)
    return [
      { name: context.nameOf(root), objects: concatenated(files.map(({ objects }) => objects)) },
    ];

  const units = unitsOfSetUps(setUps, files, context);
  for (const setUp of setUps.slice(1)) {
    const name = context.nameOf(setUp.path);
    const isEnvironment =
      !setUp.isFile &&
      (setUp.hasRivalWorkload || suggestedBy(name) !== undefined) &&
      !units.get(setUp)?.pairedByGuess?.length;
    if (!isEnvironment) context.unseen.push(ALTERNATIVES.about(name, { file: name }));
  }
  return setUps.flatMap((setUp) => units.get(setUp) ?? []);
}

/** `fix` must edit every copy of an object, and needs the same units before and after each edit. */
const mayComeToDiffer: Rivalry = (a, b) =>
  a.field.get('spec').isSet || a.field.get('data').isSet || differ(a, b);

/** A file or stream is applied from top to bottom, so the last manifest of an object stays. */
function asApplied({ path, objects }: ManifestFile, context: LoadContext): ManifestFile {
  const latest = new ObjectTable().apply(objects, (earlier, later) => {
    if (later.kind !== 'Namespace' && differ(earlier, later))
      context.unseen.push(unseenObject(earlier, REPLACED));
  });
  return { path, objects: latest };
}

function unitsOfSetUps(
  setUps: readonly SetUp[],
  files: readonly ManifestFile[],
  context: LoadContext,
): Map<SetUp, Unit> {
  const bySetUp = groupBy(linkObjects(setUps), ({ setUp }) => setUp);
  const position = new Map(files.flatMap(({ objects }) => objects).map((each, at) => [each, at]));
  const outer = new Set(setUps.flatMap(({ above }) => above));
  const isWhole = (setUp: SetUp) =>
    !outer.has(setUp) && bySetUp.get(setUp)?.some(({ isWorkload }) => isWorkload) === true;
  const covered = new Set<LinkedObject>();
  const units = new Map<SetUp, Unit>();

  // The set-ups that stand alone go first. The others, innermost first, check what is then left over.
  const rest = setUps.filter((setUp) => !isWhole(setUp));
  for (const setUp of [
    ...setUps.filter(isWhole),
    ...rest.toSorted((a, b) => b.above.length - a.above.length),
  ]) {
    const seeds = (bySetUp.get(setUp) ?? []).filter((each) => isWhole(setUp) || !covered.has(each));
    if (seeds.length === 0) continue;
    const members = [...objectsLinkedTo(seeds, setUp)];
    const pairedByGuess = members
      .filter((member) => isPairedByGuess(member, setUp))
      .map(({ object }) => object);
    const isGuessed = pairedByGuess.length > 0;
    // A guessed unit proves no error across files, so a workload that it borrows is checked again.
    for (const member of members) if (!isGuessed || !member.isWorkload) covered.add(member);
    const objects = members
      .map(({ object }) => object)
      .toSorted((a, b) => (position.get(a) ?? 0) - (position.get(b) ?? 0));
    units.set(setUp, { name: context.nameOf(setUp.path), objects, pairedByGuess });
  }
  return units;
}

/** Whether an object that a set-up has borrowed may be meant for one of its rivals only. */
function isPairedByGuess(member: LinkedObject, setUp: SetUp): boolean {
  if (member.setUp === setUp) return false;
  // What lies outside rival folders is common to them, but a file beside rival files may suit just one.
  if (setUp.above.includes(member.setUp)) return setUp.isFile && setUp.hasRivalWorkload;
  const partners = [
    ...member.outgoing.map(({ to }) => to.setUp),
    ...member.incoming.map(({ from }) => from.setUp),
  ];
  return member.setUp.isFile || partners.some((each) => each !== setUp && each !== member.setUp);
}
