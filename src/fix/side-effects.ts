import { isDeepStrictEqual } from 'node:util';
import { type FieldChange, isFieldChange } from '../base/change.ts';
import { append, groupBy } from '../base/collections.ts';
import type { Key } from '../base/field.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import { nameOf } from '../rules/wording.ts';
import { valueAt } from '../yaml/edit/path-edit.ts';
import { footprintChange } from './footprint.ts';
import type { Analysed, Regression, TrackedFinding } from './indexed-analysis.ts';
import { movedContainerChangeOf } from './moved-containers.ts';
import { changedValue, objectAround } from './objects.ts';
import { sharedVariableChangeOf } from './shared-variables.ts';
import { successionsBetween } from './successions.ts';

/** Finds something that a batch of fixes changed, and that none of them says it would. */
export function sideEffectOf(
  tried: readonly TrackedFinding[],
  before: Analysed,
  after: Analysed,
): Regression | undefined {
  return (
    sharedChangeOf(tried, before, after) ??
    sharedVariableChangeOf(tried, before, after) ??
    movedContainerChangeOf(tried, before, after) ??
    footprintChangeOf(tried, before, after)
  );
}

/** A safe fix changes no workload's size, placement or availability, whatever its rule claims. */
function footprintChangeOf(
  tried: readonly TrackedFinding[],
  before: Analysed,
  after: Analysed,
): Regression | undefined {
  const unsafe = tried.filter(({ safety }) => safety !== 'safe');
  if (unsafe.length === tried.length) return undefined;
  const mayChange = new Set(unsafe.flatMap(({ workloads }) => workloads));
  for (const [was, is] of successionsBetween(before, after)) {
    const aspect = mayChange.has(was.workload) ? undefined : footprintChange(was, is);
    if (aspect === undefined) continue;
    const unit = was.inventory.unit.name;
    const description = `${nameOf(was.workload)} of ${unit} would change ${aspect}, which a safe fix must not do.`;
    return { unit, description };
  }
  return undefined;
}

/**
 * Finds an object that fixes with an `exclusive` field changed by accident, because it shares
 * their lines or because a patch no longer matches it.
 */
function sharedChangeOf(
  tried: readonly TrackedFinding[],
  before: Analysed,
  after: Analysed,
): Regression | undefined {
  const watched = groupBy(
    new Map(tried.flatMap(exclusivePathOf).map((each) => [each.join(), each])).values(),
    ([kind]) => kind,
  );
  if (watched.size === 0) return undefined;
  const intended = changesByObject(tried);
  for (const [index, { inventory }] of before.units.entries()) {
    const { name: unit, rendering } = inventory.unit;
    if (!rendering) continue;
    const successors = groupBy(after.units[index]?.inventory.objects ?? [], nameOf);
    for (const object of inventory.objects) {
      const paths = watched.get(object.kind)?.map(([, path]) => path);
      const successor = successors.get(nameOf(object))?.shift();
      if (!paths || !successor) continue;
      const changes = intended.get(object) ?? [];
      const expected = changedValue(object, changes);
      // A chart may print something random, so only the field itself is compared.
      const compared = rendering === 'may-vary' ? paths : [[]];
      const isAsExpected = (path: Key[]) =>
        isDeepStrictEqual(valueAt(expected, path), valueAt(successor.field.value, path));
      if (compared.every(isAsExpected)) continue;
      const outcome =
        changes.length > 0
          ? 'would change in other ways too, as when a patch or a replacement no longer finds it'
          : 'would change too, as it shares those lines';
      return { unit, description: `${nameOf(object)} of ${unit} ${outcome}.` };
    }
  }
  return undefined;
}

function exclusivePathOf({
  report: { object, fix },
}: TrackedFinding): [kind: string, path: Key[]][] {
  return fix?.exclusive ? [[object.kind, fix.exclusive.path.slice(object.field.path.length)]] : [];
}

function changesByObject(
  tried: readonly TrackedFinding[],
): Map<KubeObject | undefined, FieldChange[]> {
  const changes = new Map<KubeObject | undefined, FieldChange[]>();
  for (const { report, inventory } of tried) {
    for (const change of report.fix?.changes.filter(isFieldChange) ?? [])
      append(changes, objectAround(change.field, inventory), change);
  }
  return changes;
}
