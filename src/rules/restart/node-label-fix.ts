import { type Change, push, remove, rename, set } from '../../base/change.ts';
import type { Field } from '../../base/field.ts';
import { type NodeSet, possibleNodes } from '../../inventory/node-set.ts';
import type { DeprecatedNodeKey } from '../../kube/nodes/node-labels.ts';
import type { Fix, RuleContext } from '../rule.ts';

/** Uses the new name of a label, and tolerates the new name of a taint beside the old. */
export function nodeLabelFix(
  fields: readonly Field[],
  deprecated: DeprecatedNodeKey,
  { kubeVersion, inventory }: RuleContext,
): Fix | undefined {
  const { replacement, since } = deprecated;
  const areTolerations = fields.every(isToleration);
  const changes = fields.map((field) => changesAt(field, deprecated));
  if ((kubeVersion < since && !areTolerations) || changes.some(({ length }) => length === 0))
    return undefined;
  const effect = fields.some(isToleration)
    ? `Its pods can then run on, and stay on, nodes with the taint ${replacement}.`
    : effectOfRenaming(deprecated, inventory.nodeSet);
  return {
    summary: areTolerations ? `tolerate ${replacement} as well` : `use ${replacement}`,
    changes: changes.flat(),
    isUnsafe: effect !== undefined,
    effect,
  };
}

function effectOfRenaming(
  { key, replacement, isAlwaysBeside }: DeprecatedNodeKey,
  nodeSet: NodeSet | undefined,
): string | undefined {
  if (!isAlwaysBeside)
    return `Not every cluster gives ${replacement} to the nodes that have ${key}, or with the same value. Look before you apply it.`;
  const nodes = nodeSet ? possibleNodes(nodeSet) : [];
  return nodes.some(({ labels }) => labels.get(key) !== labels.get(replacement))
    ? `Some nodes differ in ${key} and ${replacement}, so pods may then run on other nodes.`
    : undefined;
}

function changesAt(field: Field, { key, replacement }: DeprecatedNodeKey): Change[] {
  const { parent } = field;
  if (parent?.parent && isToleration(field))
    return [push(parent.parent, { ...Object.fromEntries(parent.entries()), key: replacement })];
  if (field.key === key) {
    const successor = parent?.get(replacement);
    if (!successor?.isSet) return rename(field, replacement);
    return successor.value === field.value ? remove(field) : [];
  }
  const written = field.text() ?? '';
  const renamed = written.replaceAll(/[\w./-]+/g, (word) => (word === key ? replacement : word));
  return renamed === written ? [] : [set(field, renamed)];
}

function isToleration({ key, parent }: Field): boolean {
  return key === 'key' && parent?.parent?.key === 'tolerations';
}
