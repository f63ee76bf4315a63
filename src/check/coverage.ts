import { sum } from '../base/collections.ts';
import { partsOf } from '../inventory/unit.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import { hasKnownOperator } from '../kube/workloads/workload.ts';
import type { Analysis } from './analyse.ts';
import { lackInContainer } from './evidence/containers.ts';
import type { Coverage } from './result.ts';
import { deployedWorkloads } from './workload-results.ts';

export function coverageOf({ workspace, units }: Analysis): Coverage {
  const rendered = workspace.units
    .flatMap(partsOf)
    .filter(
      ({ rendering, environment, objects }) => rendering ?? (environment && objects.length > 0),
    ).length;
  const notFollowed = sum(workspace.units.map((unit) => unit.notFollowed?.length ?? 0));
  const containers = { read: 0, total: 0 };
  const counted = new Set<KubeObject>();
  for (const { inventory, images } of units) {
    for (const workload of deployedWorkloads(inventory)) {
      if (!inventory.hasPods(workload) || counted.has(workload.object)) continue;
      if (hasKnownOperator(workload)) continue;
      counted.add(workload.object);
      containers.total += workload.pod.containers.length;
      containers.read += workload.pod.containers.filter(
        (each) => !lackInContainer(each, workload, images),
      ).length;
    }
  }
  return {
    releases: { rendered, total: rendered + workspace.failedRenders + notFollowed },
    containers,
  };
}

/** Adds up the coverage of several results. Returns undefined if one of them has none. */
export function totalCoverage(all: readonly (Coverage | undefined)[]): Coverage | undefined {
  if (!all.every((each) => each !== undefined)) return undefined;
  const total = (pick: (coverage: Coverage) => number) => sum(all.map(pick));
  return {
    releases: {
      rendered: total(({ releases }) => releases.rendered),
      total: total(({ releases }) => releases.total),
    },
    containers: {
      read: total(({ containers }) => containers.read),
      total: total(({ containers }) => containers.total),
    },
  };
}
