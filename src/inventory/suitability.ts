import { getOrCreate } from '../base/collections.ts';
import { withoutNodeName } from '../kube/nodes/node-selection.ts';
import type { Node } from '../kube/nodes/node.ts';
import { lackingResource, lastingObstacle } from '../kube/scheduling/node-filters.ts';
import type { Obstacle } from '../kube/scheduling/obstacle.ts';
import { Host } from '../kube/scheduling/occupancy.ts';
import type { PodRequirements } from '../kube/scheduling/pod-requirements.ts';
import { type NodeSet, possibleNodes, withoutTransientState } from './node-set.ts';

/** Returns why a node would not take a pod even if the node were empty and healthy. */
export function obstacleWhenEmpty(requirements: PodRequirements, node: Node): Obstacle | undefined {
  const fresh = withoutTransientState(node);
  // Nobody knows what a described node will be called.
  const nodeTerms = node.described
    ? withoutNodeName(requirements.nodeTerms)
    : requirements.nodeTerms;
  const obstacle = lastingObstacle({ ...requirements, nodeTerms }, fresh);
  if (obstacle) return obstacle;
  const resource = lackingResource(requirements, new Host(fresh));
  if (resource === undefined) return undefined;
  return { filter: 'resources', reason: `has too little ${resource}, even when empty` };
}

const kindsOfNode = new WeakMap<NodeSet, Node[]>();

export function fitsSomewhere(requirements: PodRequirements, nodeSet: NodeSet): boolean {
  return getOrCreate(kindsOfNode, nodeSet, () => possibleNodes(nodeSet)).some(
    (node) => obstacleWhenEmpty(requirements, node) === undefined,
  );
}
