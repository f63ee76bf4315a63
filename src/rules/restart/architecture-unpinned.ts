import { set } from '../../base/change.ts';
import { isEligibleNode, type NodeSet, possibleNodes } from '../../inventory/node-set.ts';
import { ARCHITECTURE_LABELS, nodeRequirementsOf } from '../../kube/nodes/node-selection.ts';
import { readTolerations } from '../../kube/nodes/taint.ts';
import { meets } from '../../kube/objects/selector.ts';
import type { Pod } from '../../kube/pods/pod.ts';
import { runsOwnImage, subjectOf } from '../containers.ts';
import { defineRule, mark } from '../rule.ts';

const ARCHITECTURES = ['amd64', 'arm64', 'ppc64le', 's390x'];
/** Labels that select a node, a machine type or a cloud's node pool, and so one architecture. */
const IMPLIES_ARCHITECTURE =
  /instance-(type|family)$|\/(hostname|machine-family|gke-nodepool|nodegroup(-name)?)$|(^|\/)agentpool$/;

export const architectureUnpinned = defineRule({
  id: 'architecture-unpinned',
  operation: 'restart',
  stake: 'uptime',
  scope: 'built',
  needs: ['image'],
  breaks: 'pod-starts',
  mightFire: runsOwnImage,
  severities: ['warning'],
  what: "An image is built for one architecture, and its pod may land on another, as far as the nodes are known. The architecture comes from the image itself if that was read, and otherwise from the last stage's `--platform`, from the platforms in a skaffold, compose or bake file, or from the name or tag of the image or its base.",
  why: 'The scheduler does not look at images. On the day that the cluster gains a node of another architecture, a pod that is moved there fails with "exec format error".',
  example: `
  kind: Deployment
+ spec:
+   template:
+     spec:
+       nodeSelector: {kubernetes.io/arch: amd64}
  # Dockerfile
  FROM --platform=linux/amd64 debian:12
  CMD ["/shop"]`,
  fix: {
    safety: 'unsafe',
    note: 'The pods then stay Pending if no node of that architecture has room. Or build the image for every architecture that the cluster has.',
  },

  *check({ images, inventory }) {
    const { nodeSet } = inventory;
    for (const inspected of images.all) {
      const { workload, object } = inspected;
      const { architecture } = inspected.image;
      if (!workload || !architecture || !inventory.hasPods(workload)) continue;
      const { pod } = workload;
      if (!allowsOtherArchitecture(pod, architecture.value)) continue;
      if (nodeSet?.isComplete && !hasOtherNode(nodeSet, pod, architecture.value)) continue;
      const help = `add kubernetes.io/arch: ${architecture.value} to nodeSelector`;
      const pin = pod.spec.get('nodeSelector', 'kubernetes.io/arch');
      yield {
        severity: 'warning',
        object,
        message: `The image of ${subjectOf(inspected)} runs only on ${architecture.value}, and its pods may be put on other nodes.`,
        marks: [
          mark(pod.spec.get('nodeSelector'), `does not hold them to ${architecture.value}`),
          mark(architecture.at, `is built for ${architecture.value} alone`),
        ],
        help,
        fix: {
          summary: help,
          changes: [set(pin, architecture.value, 'containers')],
          // Another overlay may run another image.
          exclusive: pin,
        },
        causes: [`architecture: ${object.kind}/${object.namespace}/${object.name}`],
      };
    }
  },
});

function allowsOtherArchitecture(pod: Pod, architecture: string): boolean {
  const hasPlaceholder = ['nodeSelector', 'affinity'].some((key) => pod.spec.get(key).text());
  if (pod.spec.get('nodeName').isSet || hasPlaceholder) return false;
  return nodeRequirementsOf(pod).some(
    (requirements) =>
      !requirements.some(
        ({ key, operator }) => IMPLIES_ARCHITECTURE.test(key) && operator === 'In',
      ) &&
      ARCHITECTURES.filter((other) => other !== architecture).some((other) =>
        requirements
          .filter(({ key }) => ARCHITECTURE_LABELS.includes(key))
          .every((each) => meets(each, new Map([[each.key, other]])) === 'yes'),
      ),
  );
}

function hasOtherNode(nodeSet: NodeSet, pod: Pod, architecture: string): boolean {
  const values = ARCHITECTURES.filter((each) => each !== architecture);
  const isOther = { key: 'kubernetes.io/arch', operator: 'In', values };
  const terms = nodeRequirementsOf(pod).map((term) => [...term, isOther]);
  const tolerations = readTolerations(pod.spec.get('tolerations'));
  return possibleNodes(nodeSet).some((node) => isEligibleNode(node, terms, tolerations));
}
