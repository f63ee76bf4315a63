import { requiredNodeTerms } from '../../kube/node-selection.ts';
import type { Pod } from '../../kube/pod.ts';
import { refusedAtRestart } from '../../simulate/readmission.ts';
import { groupBy, unique } from '../../source/collections.ts';
import { list } from '../../source/words.ts';
import { livePlacementOf } from '../placement.ts';
import { mark, type Rule } from '../rule.ts';
import { nameOf } from '../wording.ts';

export const nodeNoLongerMatches: Rule = {
  id: 'node-no-longer-matches',
  operation: 'restart',
  severities: ['error'],
  what: "A running pod would be refused by its own node's kubelet at the next restart. The node has lost a label that the pod requires, or no longer has the resources for all of its pods.",
  why: 'A kubelet checks its pods again each time it starts. Until then the pod runs as if nothing were wrong; then it is Failed for good, with NodeAffinity or OutOfcpu, along with every other pod that relied on the same label.',
  example: `
  kind: Pod
  spec:
    nodeName: node-1
    nodeSelector: {pool: web}
  status: {phase: Running}
  ---
  kind: Node
  metadata:
    name: node-1
-   labels: {pool: general}
+   labels: {pool: web}`,
  fix: {
    note: '`seatrial simulate restart --node NAME` shows whether the pod can come back elsewhere.',
  },

  *check({ inventory }) {
    const placement = inventory.fleet?.isReal ? livePlacementOf(inventory) : undefined;
    if (!placement) return;
    const { pods, fleet } = placement.scene;
    const byNode = groupBy(
      pods.filter(({ phase, isTerminating }) => phase === 'Running' && !isTerminating),
      ({ node }) => node,
    );
    const refused = fleet.nodes.flatMap((node) =>
      [...refusedAtRestart(node, byNode.get(node.name) ?? [])].map(([pod, refusal]) => ({
        node,
        pod,
        refusal,
      })),
    );
    for (const [workload, all] of groupBy(refused, ({ pod }) => pod.subject.workload)) {
      const [first] = all;
      if (!workload || !first) continue;
      const { node, pod, refusal } = first;
      const isAboutLabels = refusal.reason === 'NodeAffinity';
      yield {
        severity: 'error',
        object: workload.object,
        message: `When ${list(unique(all.map((each) => each.node.name)), 3)} next restarts, its kubelet will fail the pod ${pod.name} of ${nameOf(workload)} with ${refusal.reason}.`,
        marks: [
          mark(
            isAboutLabels ? requirementOf(workload.pod) : workload.pod.spec,
            isAboutLabels ? 'was true when the pod was scheduled' : 'was admitted once',
          ),
          mark(
            node.field.get(
              isAboutLabels ? 'metadata' : 'status',
              isAboutLabels ? 'labels' : 'allocatable',
            ),
            refusal.explanation,
          ),
        ],
        help: isAboutLabels
          ? 'put the label back on the node, or change what the workload requires and roll it'
          : 'move pods off the node before it restarts',
      };
    }
  },
};

function requirementOf(pod: Pod) {
  const selector = pod.spec.get('nodeSelector');
  return selector.isSet ? selector : requiredNodeTerms(pod);
}
