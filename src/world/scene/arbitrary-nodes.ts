import { unique } from '../../base/collections.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { NodeSet } from '../../inventory/node-set.ts';
import { nodeLike } from '../../kube/nodes/node-pool.ts';
import type { Node } from '../../kube/nodes/node.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { MAX_SIMULATED_REPLICAS } from './assumed.ts';

const SPARE_NODES = 3;

/**
 * Stands in for nodes that were not seen: those that the pods name, and enough others for a rollout.
 * Each has room for anything, and whatever labels a pod asks for.
 */
export function arbitraryNodeSet(
  inventory: Inventory,
  rolled?: Workload,
  replicas?: number,
): NodeSet {
  const named = unique(
    inventory.ofType('Pod').flatMap(({ field }) => field.get('spec', 'nodeName').text() ?? []),
  );
  const size = rolled?.isScalable
    ? Math.min(
        MAX_SIMULATED_REPLICAS,
        replicas ?? Math.max(rolled.replicas ?? 1, inventory.scaleOf(rolled).floor ?? 1),
      )
    : 0;
  const spare =
    rolled?.controller === 'daemon' && named.length > 0 ? 0 : Math.max(SPARE_NODES, 2 * size);
  const field = (rolled ?? inventory.workloads[0])?.spec;
  const template: Node[] = field
    ? [
        {
          name: '',
          field,
          labels: new Map(),
          taints: [],
          allocatable: new Map(),
          isCordoned: false,
          version: undefined,
          described: { choices: [], isArbitrary: true },
        },
      ]
    : [];
  const names = [...named, ...Array.from({ length: spare }, (_, at) => `any-node-${at + 1}`)];
  const nodes = template.flatMap((each) => names.map((name) => nodeLike(each, name)));
  const inPool = nodes.slice(0, named.length);
  const pool = { name: '', description: undefined, nodes: inPool, templates: template, room: 0 };
  return { nodes, pools: [pool], isReal: false, isComplete: false };
}
