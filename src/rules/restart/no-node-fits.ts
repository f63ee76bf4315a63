import { type Fleet, possibleNodes } from '../../inventory/fleet.ts';
import type { Demands } from '../../kube/scheduling/demands.ts';
import { isDormant, type Workload } from '../../kube/workload.ts';
import { decisiveFilter } from '../../simulate/aftermath.ts';
import { demandsOfTemplate } from '../../simulate/scene/demands.ts';
import {
  explainNoRoom,
  fitsSomewhere,
  hasOwnScheduler,
  noSuitableNode,
  obstacleMark,
  unsuitability,
} from '../placement.ts';
import { mark, type Rule } from '../rule.ts';
import { nameOf } from '../wording.ts';

const HELP = new Map([
  ['taint', 'add a toleration for the nodes that it is meant for'],
  ['resources', 'lower its requests, or add a pool of larger nodes'],
]);

export const noNodeFits: Rule = {
  id: 'no-node-fits',
  operation: 'restart',
  severities: ['error', 'warning'],
  what: "With nodes or pools known, none satisfies a pod's selector, affinity, tolerations and size, even when empty. It is a warning where the cluster may have other nodes: if only Karpenter's pools were found, or the pools were found in a file that was not named.",
  why: 'Pods that are running are never checked again, so a label or a pool can go without anything happening. The next pod, after a restart, a drain or a deploy, stays Pending for good.',
  example: `
  kind: Deployment
  spec:
    template:
      spec:
-       nodeSelector: {pool: frontend}
+       nodeSelector: {pool: web}
  # seatrial.yaml
  pools:
    - name: web
      labels: {pool: web}`,
  fix: { note: 'Only you know whether the pod or the pool is wrong.' },

  *check({ inventory }) {
    const { fleet } = inventory;
    if (!fleet) return;
    for (const workload of inventory.workloads) {
      if (!needsScheduling(workload) || !inventory.hasPods(workload)) continue;
      const demands = demandsOfTemplate(workload, 'next', inventory);
      if (fitsSomewhere(demands, fleet)) continue;
      const nodes = possibleNodes(fleet);
      const obstacles = nodes.flatMap((node) =>
        [unsuitability(demands, node) ?? []]
          .flat()
          .map((obstacle) => ({ node: node.name, obstacle })),
      );
      const [first] = nodes;
      if (!first) continue;
      const isCertain = isProof(fleet, demands);
      yield {
        severity: isCertain ? 'error' : 'warning',
        object: workload.object,
        message: `A new pod of ${nameOf(workload)} will stay Pending${isCertain ? ': no node suits it' : ', unless the cluster has other nodes than those found'}.`,
        marks: [
          obstacleMark(workload, { obstacles }, demands),
          mark(
            first.field,
            first.described ? 'a pool that does not suit it' : 'a node that does not suit it',
          ),
        ],
        detail: explainNoRoom({ obstacles }),
        help:
          HELP.get(decisiveFilter(obstacles)) ??
          'correct its node selector or affinity, or label the nodes',
        causes: [noSuitableNode(workload)],
      };
    }
  },
};

/** A DaemonSet that matches no node simply has no pods, and a pod that names its node is never scheduled. */
function needsScheduling(workload: Workload): boolean {
  const { kind, pod } = workload;
  const hasFinished = workload.object.field.get('status', 'completionTime').isSet;
  return (
    kind !== 'DaemonSet' &&
    !pod.spec.get('nodeName').isSet &&
    !hasOwnScheduler(workload) &&
    !isDormant(workload) &&
    !hasFinished
  );
}

/** Whatever other nodes there are, they are not Karpenter's. */
function isProof({ isWhole, isReal }: Fleet, { nodeTerms }: Demands): boolean {
  const needsKarpenter = nodeTerms.every((term) =>
    term.some(({ key, operator }) => key.startsWith('karpenter.sh/') && operator === 'In'),
  );
  return isWhole || (needsKarpenter && !isReal);
}
