/** Why a node does not take a pod: the first of the scheduler's filters that it fails. */
export interface Obstacle {
  readonly filter:
    | 'cordon'
    | 'taint'
    | 'node-affinity'
    | 'host-port'
    | 'resources'
    | 'volume'
    | 'spread'
    | 'pod-affinity'
    | 'pod-anti-affinity';
  /** A phrase that follows the node's name, such as "has too little cpu". */
  readonly reason: string;
}

export interface NodeObstacle {
  readonly node: string;
  readonly obstacle: Obstacle;
}
