import { willMakePods } from '../placement.ts';
import { defineRule, mark } from '../rule.ts';
import { nameOf, titlesOf } from '../wording.ts';
import { taintingFix } from './node-pool-fixes.ts';
import {
  belongsIn,
  type NodePoolView,
  nodePoolViewsOf,
  poolObjectOf,
  roleLabelOf,
  viewsOpenTo,
} from './node-pools.ts';

export const poolNotTainted = defineRule({
  id: 'pool-not-tainted',
  operation: 'peak',
  stake: 'upkeep',
  scope: 'placed',
  needs: ['nodes', 'placement'],
  severities: ['warning'],
  what: 'A pool that is meant for one role has no taint. It is meant for one if the settings give it the role frontend or system or list its workloads, or if a label such as `node-role/ingress` or `dedicated` says so.',
  why: 'A label draws the right pods to a pool and keeps no others out. Any pod without a node selector may land there, and at a peak takes the CPU that was set aside for ingress or monitoring.',
  example: `
  kind: Deployment
  # seatrial.yaml
  pools:
    - name: general
    - name: edge
      role: frontend
+     taints: [frontend:NoSchedule]`,
  fix: {
    safety: 'unsafe',
    note: 'Give the workloads that belong there, and DaemonSets, a toleration first.',
  },

  *check({ inventory }) {
    const views = nodePoolViewsOf(inventory.nodeSet);
    for (const view of views.length > 1 ? views : []) {
      const role = view.taints.length === 0 ? purposeOf(view) : undefined;
      if (role === undefined) continue;
      const { pool, sample, title } = view;
      const outsiders = inventory.workloads.filter((each) => {
        if (!willMakePods(each, inventory) || belongsIn(each, pool)) return false;
        const open = viewsOpenTo(each, views);
        // A workload limited to pools of this role, such as one per zone, is there on purpose.
        return open.includes(view) && open.some((other) => purposeOf(other) !== role);
      });
      const field = pool.description?.taintsField ?? sample.field.get('spec', 'taints');
      const [outsider] = outsiders;
      yield {
        severity: 'warning',
        object: poolObjectOf(pool.description?.address ?? (pool.name || sample.name), field),
        workloads: outsiders,
        message: `Any pod may be put on ${title}, meant for ${role}.`,
        marks: [mark(field, 'has no taint')],
        ...(outsider && {
          detail: `Nothing keeps ${outsiders.length > 1 ? titlesOf(outsiders) : nameOf(outsider)} off it.`,
        }),
        help: `taint it, as with dedicated=${pool.name || 'NAME'}:NoSchedule, and let what belongs there tolerate that`,
        fix: taintingFix(view, outsiders, views, inventory),
      };
    }
  },
});

function purposeOf({ pool: { description }, sample }: NodePoolView): string | undefined {
  if (description?.role)
    return description.role === 'application' ? undefined : `the role ${description.role}`;
  if (description?.workloads?.length) return 'certain workloads';
  return roleLabelOf(sample);
}
