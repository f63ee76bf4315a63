// `check` counts identical copies of a manifest once. `fix` keeps them in units of their own, since it
// must edit each. This file leads from the findings of the one back to those of the other.
import { groupBy } from '../base/collections.ts';
import { faultOf } from '../check/fault.ts';
import { identityOf } from '../kube/objects/object.ts';
import { nameOf } from '../rules/wording.ts';
import { differ } from '../sources/files/rivals.ts';
import type { RunConfig } from '../workspace/options.ts';
import type { Analysed, TrackedFinding } from './indexed-analysis.ts';

/** For a finding of `fix`, the one that `check` shows in its place. */
export type Counterparts = ReadonlyMap<TrackedFinding, TrackedFinding>;

/** Whether plain files define an object twice, so that `check` and `fix` may have different units. */
export function mayHaveCopies({ units }: Pick<Analysed, 'units'>): boolean {
  const plain = new Set(
    units.flatMap(({ inventory }) =>
      inventory.unit.objects.filter((object) => !inventory.unitOf(object).rendering),
    ),
  );
  const identities = [...plain].flatMap((object) => identityOf(object) ?? []);
  return new Set(identities).size < identities.length;
}

/** Forgets how plain files were split into units, and keeps what programs have rendered. */
export function withoutPlainRenders(config: RunConfig): RunConfig {
  const kept = [...(config.load.renders ?? [])].filter(([, { units }]) =>
    units.every(({ rendering }) => rendering),
  );
  return { ...config, load: { ...config.load, renders: new Map(kept) } };
}

/** Pairs each finding in a plain file with the checked one in the same file, or else in a copy of its object. */
export function counterpartsAmong(
  checked: readonly TrackedFinding[],
  findings: readonly TrackedFinding[],
): Counterparts {
  const candidates = checked.filter(isInPlainFile);
  const [byFault, byPlace] = [groupBy(candidates, faultKeyOf), groupBy(candidates, placeKeyOf)];
  const counterparts = new Map<TrackedFinding, TrackedFinding>();
  for (const finding of findings.filter(isInPlainFile)) {
    const isCopy = ({ report }: TrackedFinding) => !differ(report.object, finding.report.object);
    const counterpart =
      byPlace.get(placeKeyOf(finding))?.[0] ?? byFault.get(faultKeyOf(finding))?.find(isCopy);
    if (counterpart) counterparts.set(finding, counterpart);
  }
  return counterparts;
}

function isInPlainFile({ inventory, report }: TrackedFinding): boolean {
  return !inventory.unitOf(report.object).rendering;
}

function faultKeyOf({ rule, report }: TrackedFinding): string {
  return JSON.stringify([rule.id, nameOf(report.object), faultOf(report), report.message]);
}

function placeKeyOf(finding: TrackedFinding): string {
  return `${finding.report.object.field.locate().file.name} ${faultKeyOf(finding)}`;
}
