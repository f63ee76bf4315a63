// Why a workload loses pods in an outage, and the least that would prevent it.
import { nodeLike } from '../kube/nodes/node-pool.ts';
import type { Node } from '../kube/nodes/node.ts';
import { obstaclesOn } from '../kube/scheduling/filters.ts';
import { lastingObstacle, volumeObstacle } from '../kube/scheduling/node-filters.ts';
import type { Host } from '../kube/scheduling/occupancy.ts';
import type { NodeLoss } from '../world/node-loss.ts';
import { SMALL_CLUSTER } from '../world/node-search.ts';
import { isActive, type Pod } from '../world/pod.ts';
import type { Subject } from '../world/scene/scene.ts';
import { decisiveFilter, explainObstacles, remedyFor } from '../world/scheduling-report.ts';
import type { World } from '../world/world.ts';
import type { OutageImpact } from './result.ts';

export type Explanation = Pick<OutageImpact, 'cause' | 'reason' | 'help'>;

/** A world in which an outage has run its course. */
export interface PlayedOutage {
  readonly world: World;
  readonly loss: NodeLoss;
  readonly survivors: readonly Host[];
  /** Some of the survivors, or all of a few, since thousands of workloads may be Pending. */
  readonly sample: readonly Host[];
  /** The nodes that are left, and one of each kind that a pool can still add. */
  readonly places: readonly Node[];
}

const RELEASE_NODES =
  'once the machines are surely off, delete their Node objects or taint them node.kubernetes.io/out-of-service';

export function playedOutageOf(world: World, loss: NodeLoss): PlayedOutage {
  const survivors = [...world.occupancy.hosts.values()].filter(
    ({ node }) => !world.lostNodes.has(node.name),
  );
  const addable = world.scene.nodeSet.pools
    .filter(({ room }) => room > 0)
    .flatMap((pool) => world.nodeAutoscaler.templatesOf(pool))
    .map((template) => nodeLike(template, 'next'));
  const step = Math.ceil(survivors.length / SMALL_CLUSTER);
  const sample = survivors.filter((_, at) => at % step === 0);
  return {
    world,
    loss,
    survivors,
    sample,
    places: [...survivors.map(({ node }) => node), ...addable],
  };
}

/** Explains why a workload that was without a ready pod, or with fewer, did get them all back. */
export function whyDelayed(lost: readonly Pod[], { loss, world }: PlayedOutage): Explanation {
  const [pod] = lost;
  const areNodesKept = pod !== undefined && world.hostOf(pod) !== undefined;
  const seconds = pod && loss.tolerationOf(pod);
  const waitsForDetach = pod?.requirements.claims.some(({ sharing }) => sharing === 'one-node');
  const when = areNodesKept
    ? `its lost pods are replaced when their toleration of ${seconds} s runs out`
    : 'its lost pods are replaced when their Node objects have gone';
  return {
    cause: 'replaced',
    reason: waitsForDetach ? `${when}, and the volume is detached by force 6 min later` : when,
    help:
      (pod && keepOneElsewhere(pod.subject, world)) ??
      'set a shorter tolerationSeconds for node.kubernetes.io/unreachable, if that is too long',
  };
}

/** Explains why a workload ends with fewer ready pods than it had. */
export function whyNotBack(
  subject: Subject,
  lost: readonly Pod[],
  after: PlayedOutage,
): Explanation {
  const { world } = after;
  const controllers = world.controllersOf(subject);
  const unready = controllers.flatMap(({ pods }) => [...pods]).filter(({ isReady }) => !isReady);
  const elsewhere = keepOneElsewhere(subject, world);
  if (controllers.length === 0)
    return {
      cause: 'no-controller',
      reason: 'nothing makes a bare pod again',
      help: 'run it from a Deployment',
    };
  if (controllers.some(({ record }) => record.type === 'daemon'))
    return {
      cause: 'no-node',
      reason: 'every node that it runs on is lost, and a Service sends it requests',
      help: 'let it run on other nodes too',
    };

  const stuck = unready.filter((pod) => world.lostNodes.has(pod.node ?? ''));
  const pending = unready.find((pod) => isActive(pod) && pod.node === undefined);
  const refusal = controllers.find((each) => each.refusal !== undefined)?.refusal;
  return (
    lost.map((pod) => whyNowhere(pod, after, elsewhere)).find(Boolean) ??
    stuck.map((pod) => whyStillThere(pod, after, elsewhere)).find(Boolean) ??
    (pending && whyPending(pending, after)) ??
    whyNotStarted(unready, world, refusal, elsewhere)
  );
}

function either(...remedies: (string | undefined)[]): string {
  return remedies.filter(Boolean).join('; or, ');
}

/** Returns the advice that keeps a workload up whatever holds its lost pods, unless it stays up anyway. */
function keepOneElsewhere(subject: Subject, { journal }: World): string | undefined {
  const { readyBefore, fewestReady } = journal.headcountOf(subject);
  if (fewestReady > 0) return undefined;
  const { remedies, isAlwaysOne } = subject.workload?.operator ?? {};
  if (isAlwaysOne) return remedies?.replicas;
  const spread =
    'spread the pods with topologySpreadConstraints, so that one is outside the outage';
  if (remedies)
    return readyBefore > 1
      ? `spread the pods over zones and nodes: ${remedies.placement}`
      : `run a second replica in another zone: ${remedies.replicas}`;
  return readyBefore > 1 ? spread : 'run a second replica in another zone';
}

/** Finds what would hold a pod back even if Kubernetes replaced it at once on an empty cluster. */
function whyNowhere(
  pod: Pod,
  { places, world }: PlayedOutage,
  elsewhere: string | undefined,
): Explanation | undefined {
  const { requirements, subject } = pod;
  const volumeOn = (node: Node) =>
    volumeObstacle(requirements, node) ??
    world.occupancy.volumeHomes.obstacleOn(requirements.claims, node);
  const isAllowed = (node: Node) => lastingObstacle(requirements, node) === undefined;
  if (places.some((node) => isAllowed(node) && !volumeOn(node))) return undefined;
  const allowed = places.find(isAllowed);
  if (allowed)
    return {
      cause: 'volume-lost',
      reason: `each remaining node ${volumeOn(allowed)?.reason}`,
      help: either(
        'use storage that other nodes and zones can reach',
        elsewhere && `with a volume for each pod, ${elsewhere}`,
      ),
    };
  if (places.length === 0)
    return {
      cause: 'no-node',
      reason: 'no node is left',
      help: 'add nodes that are not lost with these',
    };
  const placement = subject.workload?.operator?.remedies.placement;
  return {
    cause: 'no-node',
    reason: 'no node that is left matches its node selector, affinity and tolerations',
    help: `add such nodes elsewhere, or let it run on the others${placement ? `: ${placement}` : ''}`,
  };
}

function whyStillThere(
  pod: Pod,
  after: PlayedOutage,
  elsewhere: string | undefined,
): Explanation | undefined {
  const { world, loss } = after;
  const { name, owner, subject } = pod;
  const node = world.hostOf(pod)?.node;
  const halt = node && loss.haltOn(node);
  if (halt && !pod.isTerminating)
    return {
      cause: 'evictions-halted',
      reason:
        halt === 'no-ready-node'
          ? 'Kubernetes evicts nothing while no node at all is ready'
          : 'Kubernetes evicts nothing from a zone of up to 50 nodes in which 55% or more, but not all, are down',
      help: either(elsewhere, RELEASE_NODES),
    };
  if (subject.workload?.kind !== 'Pod' && subject.workload?.pod.spec.get('nodeName').isSet)
    return {
      cause: 'no-node',
      reason: 'its template names the lost node',
      help: 'remove nodeName',
    };
  if (!pod.isTerminating) {
    const placement = subject.workload?.operator?.remedies.placement;
    const help =
      'tolerate node.kubernetes.io/unreachable only with NoExecute and tolerationSeconds';
    return {
      cause: 'tolerates-loss',
      reason: `${name} tolerates an unreachable node, so it ${pod.phase === 'Pending' ? 'is put' : 'stays'} on ${pod.node}`,
      help: placement ? `${help}: ${placement}` : help,
    };
  }
  if (owner?.record.type !== 'stateful' && !owner?.record.isOperator) return undefined;
  return {
    cause: 'stays-terminating',
    reason: `${name} stays Terminating while its Node object exists, and no other pod can take its name`,
    help: either(elsewhere, RELEASE_NODES),
  };
}

function whyPending(pod: Pod, { world, survivors, sample }: PlayedOutage): Explanation {
  const obstacles = obstaclesOn(sample, pod.requirements, world.occupancy);
  const among = sample.length < survivors.length ? `in a sample of ${sample.length} nodes, ` : '';
  const { spreads } = pod.requirements;
  const mayHonourTaints = spreads.some((each) => !each.honoursTaints && each.minDomains === 1);
  const forSpread = mayHonourTaints
    ? 'give its spread constraint nodeTaintsPolicy: Honor, so that lost nodes do not count as a domain'
    : 'give its spread constraint whenUnsatisfiable: ScheduleAnyway';
  const help = decisiveFilter(obstacles) === 'spread' ? forSpread : remedyFor(obstacles);
  const placement = pod.subject.workload?.operator?.remedies.placement;
  return {
    cause: 'pending',
    reason: `${pod.name} stays Pending: ${among}${explainObstacles(obstacles)}`,
    help: placement ? `${help}: ${placement}` : help,
  };
}

function whyNotStarted(
  unready: readonly Pod[],
  world: World,
  refusal: string | undefined,
  elsewhere: string | undefined,
): Explanation {
  const waiting = unready.find((pod) => world.awaitingVolume.has(pod));
  const isHeldByLost = waiting?.requirements.claims.some(({ id }) =>
    [...world.occupancy.usersOf(id).keys()].some(({ isLost }) => isLost),
  );
  if (waiting && !isHeldByLost)
    return {
      cause: 'volume-attached',
      reason: `${waiting.name} cannot attach its ReadWriteOnce volume, which a pod on another node uses`,
      help: 'use ReadWriteMany storage',
    };
  if (waiting)
    return {
      cause: 'volume-attached',
      reason: `${waiting.name} cannot attach its ReadWriteOnce volume, which the lost pod holds even while it is Terminating`,
      help: `use ReadWriteMany storage; or, ${RELEASE_NODES}`,
    };
  if (refusal !== undefined)
    return { cause: 'quota', reason: `no new pod is created: ${refusal}`, help: 'raise the quota' };
  return {
    cause: 'not-ready',
    reason: 'its new pods do not get ready',
    help: elsewhere ?? 'see why its pods are not ready',
  };
}
