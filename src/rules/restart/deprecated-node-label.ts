import { groupBy } from '../../base/collections.ts';
import type { Field } from '../../base/field.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { makesPods, templateOf } from '../../kube/kinds/registry.ts';
import { deprecatedKeysIn, type DeprecatedNodeKey } from '../../kube/nodes/node-labels.ts';
import { controllerOf, isBuiltInGroup, type KubeObject } from '../../kube/objects/object.ts';
import { nodeSetMark, noSuitableNodeCause, willMakePods } from '../placement.ts';
import { defineRule, mark } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { nodeLabelFix } from './node-label-fix.ts';

const PROSE = /^(description|message|summary)$/;
/** Lists in which only one item has to match. */
const CHOICES =
  /^(tolerations|nodeSelectors|nodeSelectorTerms|preferredDuringSchedulingIgnoredDuringExecution)$/;

export const deprecatedNodeLabel = defineRule({
  id: 'deprecated-node-label',
  operation: 'restart',
  stake: 'upkeep',
  scope: 'all',
  needs: ['placement'],
  breaks: ['restart', 'upgrade'],
  severities: ['error', 'warning'],
  what: 'A selector, affinity, topology key, toleration, volume or custom resource names a deprecated node label or taint. A list that names the new key beside the old one is ready for both, and is left alone. It is an error when a pod requires the label and none of the Node objects that were given has it.',
  why: 'Nodes lose these labels in an upgrade, or get them only some time after they start. A pod that requires one then stays Pending, or is failed with NodeAffinity by its own kubelet after a reboot.',
  example: `
  kind: Deployment
  spec:
    template:
      spec:
        nodeSelector:
-         beta.kubernetes.io/os: linux
+         kubernetes.io/os: linux`,
  fix: {
    safety: 'safe',
    note: "The new keys have the same values. A PersistentVolume's node affinity cannot be edited, and a toleration should be added beside the old one until every node is upgraded. The fix is unsafe for a toleration, and where a known node differs in the two keys.",
  },

  *check(context) {
    const { inventory } = context;
    const { nodeSet } = inventory;
    const workloadFields = new Set(inventory.workloads.map(({ object }) => object.field));
    // The ReplicaSets and pods of a workload only repeat what it says.
    for (const object of inventory.objects.filter(
      (each) => !controllerOf(each) || !makesPods(each) || workloadFields.has(each.field),
    )) {
      const uses = placementFieldsOf(object)
        .filter(({ isSet }) => isSet)
        .flatMap(usesIn);
      if (uses.length === 0) continue;
      for (const [deprecated, sameKey] of groupBy(uses, (use) => use.deprecated)) {
        const { key, replacement, status } = deprecated;
        const fields = sameKey.map(({ field }) => field);
        const [first, ...others] = fields.map((field) => mark(field, 'deprecated'));
        if (!first) continue;
        const isMissing = fields.some(isRequired) && noNodeHas(key, object, inventory);
        const isToleration = fields.every(({ path }) => path.includes('tolerations'));
        yield {
          severity: isMissing ? 'error' : 'warning',
          ...(isMissing && { breaks: 'pod-starts' }),
          object,
          message: isMissing
            ? `New pods of ${nameOf(object)} cannot start: they require ${key}, which no node has.`
            : `${nameOf(object)} relies on the deprecated node ${isToleration ? 'taint' : 'label'} ${key}.`,
          marks: [
            first,
            ...others.slice(0, 3),
            ...(isMissing && nodeSet ? nodeSetMark(nodeSet) : []),
          ],
          detail: status,
          causes: isMissing ? inventory.workloadsOf(object).map(noSuitableNodeCause) : [],
          help: isToleration ? `tolerate ${replacement} as well` : `use ${replacement}`,
          fix: nodeLabelFix(fields, deprecated, context),
        };
      }
    }
  },
});

const PLACEMENT_KEYS = ['nodeSelector', 'affinity', 'tolerations', 'topologySpreadConstraints'];

function placementFieldsOf(object: KubeObject): Field[] {
  const { field, group, kind } = object;
  const podSpec = templateOf(object)?.get('spec');
  if (podSpec)
    return PLACEMENT_KEYS.filter((key) => podSpec.valueAt(key)).map((key) => podSpec.get(key));
  if (!isBuiltInGroup(group)) return [field.get('spec')];
  if (kind === 'PersistentVolume') return [field.get('spec', 'nodeAffinity')];
  if (kind === 'StorageClass') return [field.get('allowedTopologies')];
  return kind === 'RuntimeClass' ? [field.get('scheduling')] : [];
}

function usesIn(root: Field): { field: Field; deprecated: DeprecatedNodeKey }[] {
  return [...root.descendants()].flatMap((field) => {
    // Prose and scripts in custom resources mention labels without selecting by them.
    const written = field.text()?.trim() ?? '';
    const text = written.includes('\n') || PROSE.test(String(field.key)) ? '' : written;
    return deprecatedKeysIn(`${field.key} ${text}`)
      .filter(({ replacement }) => !text.split(/[^\w./-]+/).includes(replacement))
      .filter(({ replacement }) => !hasAlternative(field, replacement))
      .map((deprecated) => ({ field, deprecated }));
  });
}

/** Whether the same list of tolerations or terms also allows for the new key. */
function hasAlternative(field: Field, replacement: string): boolean {
  for (let own = field; own.parent; own = own.parent) {
    if (!CHOICES.test(String(own.parent.key))) continue;
    // Within one term every expression must hold, so the new key does not stand in for the old.
    const items = own.parent.items().filter(({ key }) => key !== own.key || excludes(field));
    return items.some(
      (item) =>
        toleratesAll(item) ||
        [...item.descendants()].some(({ key, value }) => [key, value].includes(replacement)),
    );
  }
  return false;
}

function excludes(key: Field): boolean {
  return /^(NotIn|DoesNotExist)$/.test(key.parent?.get('operator').text() ?? '');
}

function toleratesAll(toleration: Field): boolean {
  return (
    !toleration.get('key').text() &&
    toleration.get('operator').value === 'Exists' &&
    toleration.get('effect').value !== 'NoExecute'
  );
}

function isRequired(field: Field): boolean {
  if (field.parent?.key === 'nodeSelector') return true;
  const terms = field.parent?.parent?.parent?.parent;
  const needsLabel = /^(In|Exists|Gt|Lt)$/.test(field.parent?.get('operator').text() ?? '');
  return needsLabel && terms?.key === 'nodeSelectorTerms' && terms.items().length === 1;
}

function noNodeHas(key: string, object: KubeObject, inventory: Inventory): boolean {
  const { nodeSet } = inventory;
  if (!nodeSet?.isReal || !nodeSet.isComplete) return false;
  const hasPods = inventory.workloadsOf(object).some((each) => willMakePods(each, inventory));
  return hasPods && nodeSet.nodes.every(({ labels }) => !labels.has(key));
}
