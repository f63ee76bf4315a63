import { type Change, push, set } from '../../base/change.ts';
import { type Field, isMapping } from '../../base/field.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import {
  formatTaint,
  readTolerations,
  type Taint,
  toleratesTaint,
} from '../../kube/nodes/taint.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { noNodeFits } from '../restart/no-node-fits.ts';
import type { Fix } from '../rule.ts';
import { titlesOf } from '../wording.ts';
import { belongsIn, type NodePoolView, roleLabelOf, viewsOpenTo } from './node-pools.ts';

export function pinningFix(
  workload: Workload,
  home: NodePoolView,
  [key, value]: readonly [string, string],
): Fix {
  const pin = workload.pod.spec.get('nodeSelector', key);
  return {
    summary: `hold it to ${home.title}`,
    changes: [set(pin, value, 'containers'), ...tolerationChanges(workload, home.taints)],
    avoids: [noNodeFits],
    exclusive: pin,
  };
}

/** Taints a node pool in the file that creates it, and adds tolerations to what belongs there. */
export function taintingFix(
  view: NodePoolView,
  outsiders: readonly Workload[],
  views: readonly NodePoolView[],
  inventory: Inventory,
): Fix | undefined {
  const { pool, sample } = view;
  const taints = pool.description?.taintsField;
  const kind = taints && rootOf(taints).get('kind').text();
  // seatrial's settings only describe a pool, so a taint there would change nothing.
  if (!taints || kind === undefined || taints === pool.description?.field) return undefined;
  const label = roleLabelOf(sample)?.replace(/=.*/, '');
  const taint = {
    key: label ?? 'dedicated',
    value: label ? (sample.labels.get(label) ?? '') : pool.name,
    effect: 'NoSchedule',
  };
  const residents = inventory.workloads.filter(
    (each) =>
      belongsIn(each, pool) ||
      (!outsiders.includes(each) &&
        viewsOpenTo(each, views).includes(view) &&
        (each.controller === 'daemon' || viewsOpenTo(each, views).length < views.length)),
  );
  const admitted = residents.filter((each) => tolerationChanges(each, [taint]).length > 0);
  return {
    summary: `taint it with ${formatTaint(taint)}${admitted.length > 0 ? `, and let ${titlesOf(admitted)} tolerate that` : ''}`,
    changes: [
      taintChange(taints, kind, taint),
      ...admitted.flatMap((each) => tolerationChanges(each, [taint])),
    ],
    effect:
      'Changing a pool replaces its nodes. Apply the tolerations first, and add one to whatever else must run there and was not checked with it, such as DaemonSets.',
  };
}

function taintChange(taints: Field, kind: string, taint: Taint): Change {
  if (isMapping(taints.value)) return set(taints.get(taint.key), `${taint.value}:${taint.effect}`);
  return push(
    taints,
    kind === 'InstanceGroup' ? formatTaint(taint) : { ...taint, value: taint.value || undefined },
  );
}

function tolerationChanges({ pod }: Workload, taints: readonly Taint[]): Change[] {
  const tolerations = pod.spec.get('tolerations');
  return taints
    .filter((taint) => !toleratesTaint(readTolerations(tolerations), taint))
    .map(({ key, value, effect }) =>
      push(
        tolerations,
        { key, ...(value === '' ? { operator: 'Exists' } : { value }), effect },
        'containers',
      ),
    );
}

function rootOf(field: Field): Field {
  return field.parent && !field.get('apiVersion').isSet ? rootOf(field.parent) : field;
}
