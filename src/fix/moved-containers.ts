import { isDeepStrictEqual } from 'node:util';
import { isFieldChange } from '../base/change.ts';
import type { Key } from '../base/field.ts';
import type { Workload } from '../kube/workloads/workload.ts';
import { nameOf } from '../rules/wording.ts';
import type { Analysed, Regression, TrackedFinding } from './indexed-analysis.ts';
import { successionsBetween } from './successions.ts';

/**
 * Finds a container that changed because another was moved. A JSON patch that counts containers then
 * finds a different one, and one that writes a list whole drops what has moved into it.
 */
export function movedContainerChangeOf(
  tried: readonly TrackedFinding[],
  before: Analysed,
  after: Analysed,
): Regression | undefined {
  const changes = tried.flatMap(({ report }) => report.fix?.changes.filter(isFieldChange) ?? []);
  if (!changes.some(({ type, field }) => type === 'move' && field.parent?.key === 'containers'))
    return undefined;
  const intended = new Set(changes.map(({ field }) => field.key));
  for (const [was, is] of successionsBetween(before, after)) {
    // A chart may print something random, so only the names of its containers are compared.
    const mayVary = was.inventory.unitOf(was.workload.object).rendering === 'may-vary';
    const isCompared = (key: Key) => !mayVary && !intended.has(key);
    const later = containersOf(is.workload, isCompared);
    for (const [name, fields] of containersOf(was.workload, isCompared)) {
      if (isDeepStrictEqual(fields, later.get(name))) continue;
      const unit = was.inventory.unit.name;
      const outcome = later.has(name) ? 'change in other ways too' : 'be lost';
      const description = `the container ${name} of ${nameOf(was.workload)} of ${unit} would ${outcome}, as a patch no longer fits.`;
      return { unit, description };
    }
  }
  return undefined;
}

function containersOf({ pod }: Workload, isCompared: (key: Key) => boolean) {
  return new Map(
    [...pod.initContainers, ...pod.containers].map(({ name, field }) => {
      const compared = field.entries().filter(([key]) => isCompared(key));
      return [name, new Map(compared.map(([key, { value }]) => [key, value]))];
    }),
  );
}
