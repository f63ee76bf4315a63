import { unique } from '../../base/collections.ts';
import { list } from '../../base/words.ts';
import { readTolerations, toleratesTaint } from '../../kube/nodes/taint.ts';
import { requiredTerms } from '../../kube/pods/pod-affinity.ts';
import {
  isExtendedResource,
  NO_DEFAULTS,
  podResourceRequirements,
} from '../../kube/pods/resources.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { resolvePlainScalar } from '../../yaml/scalar.ts';
import { willMakePods } from '../placement.ts';
import { defineRule, mark } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { pinningFix } from './pool-fixes.ts';
import { belongsIn, ownLabelOf, type PoolView, poolViewsOf, viewsOpenTo } from './pools.ts';

export const poolNotPinned = defineRule({
  id: 'pool-not-pinned',
  operation: 'peak',
  scope: 'placed',
  needs: ['nodes'],
  severities: ['warning'],
  what: 'A workload belongs in a dedicated pool, and nothing holds it there. It belongs there if the settings say so, or if that is the only pool whose taint it tolerates by name.',
  why: 'A toleration lets a pod into a pool and does not ask for it. The scheduler is as likely to put the pod anywhere else, where it competes with the very applications that the pool was made to keep it from.',
  example: `
  kind: Deployment
  spec:
    template:
      spec:
        tolerations: [{key: frontend, operator: Exists}]
+       nodeSelector: {pool: frontend}
  # seatrial.yaml
  pools:
    - name: general
    - name: frontend
      labels: {pool: frontend}
      taints: [frontend:NoSchedule]`,
  fix: {
    safety: 'unsafe',
    note: 'Its pods then stay Pending when that pool is full, and move at the next rollout.',
  },

  *check({ inventory }) {
    const views = inventory.nodeSet ? poolViewsOf(inventory.nodeSet) : [];
    for (const workload of views.length > 1 ? inventory.workloads : []) {
      if (!willMakePods(workload, inventory) || isHeldOtherwise(workload)) continue;
      const listed = views.filter(({ pool }) => belongsIn(workload, pool));
      const homes = listed.length > 0 ? listed : soughtBy(workload, views);
      const open = viewsOpenTo(workload, views);
      const strays = open.filter((view) => !homes.includes(view));
      const [home] = homes;
      // One that is held somewhere else on purpose only has a toleration to spare.
      if (!home || strays.length === 0 || (listed.length === 0 && !open.includes(home))) continue;
      const label = ownLabelOf(home, strays);
      const needsToleration = !open.includes(home) && home.taints.length > 0;
      const titles = unique(strays.map(({ title }) => title));
      const { spec } = workload.pod;
      yield {
        severity: 'warning',
        object: workload.object,
        message: `${nameOf(workload)} belongs in ${home.title}, and its pods may be put in ${list(titles, 3)}.`,
        marks: [
          listed.length > 0
            ? mark(spec.get('nodeSelector'), 'nothing holds it to its pool')
            : mark(spec.get('tolerations'), 'lets it into that pool, and does not hold it there'),
          mark(
            home.pool.description?.field ?? home.sample.field,
            listed.length > 0 ? 'is meant for it' : 'has the taint',
          ),
        ],
        help: `${label ? `add ${asSelector(label)} to nodeSelector` : 'label the nodes of the pool, and select that label'}${needsToleration ? ", and tolerate the pool's taint" : ''}`,
        fix: label && pinningFix(workload, home, label),
      };
    }
  },
});

function asSelector([key, value]: readonly [string, string]): string {
  return `${key}: ${resolvePlainScalar(value) === value ? value : `"${value}"`}`;
}

/** A node's name, a device such as a GPU, or another pod that it must be near can hold it as a selector does. */
function isHeldOtherwise({ pod }: Workload): boolean {
  const resources = [...podResourceRequirements(pod, NO_DEFAULTS).requests.keys()];
  return (
    pod.spec.get('nodeName').isSet ||
    resources.some(isExtendedResource) ||
    requiredTerms(pod, 'podAffinity').length > 0
  );
}

/** Taints that Kubernetes' own add-ons and cheap capacity carry, which many pods tolerate without wanting those nodes. */
const MERELY_ALLOWED =
  /^CriticalAddonsOnly$|spot|preemptible|scalesetpriority|^kubernetes\.io\/arch$/i;

function soughtBy({ pod }: Workload, views: readonly PoolView[]): PoolView[] {
  const byName = readTolerations(pod.spec.get('tolerations')).filter(
    ({ key }) => key !== '' && !MERELY_ALLOWED.test(key),
  );
  const sought = views.filter(
    ({ taints }) => taints.length > 0 && taints.every((taint) => toleratesTaint(byName, taint)),
  );
  return new Set(sought.map(({ taints }) => JSON.stringify(taints))).size === 1 ? sought : [];
}
