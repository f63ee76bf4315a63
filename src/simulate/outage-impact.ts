// Plays one outage to its end, and measures what it costs each workload.
import { getOrCreate, groupBy } from '../base/collections.ts';
import type { Node } from '../kube/nodes/node.ts';
import { NodeLoss } from '../world/node-loss.ts';
import { isActive } from '../world/pod.ts';
import type { Subject } from '../world/scene/scene.ts';
import { referenceTo, type Sureness } from '../world/troubles.ts';
import type { World } from '../world/world.ts';
import { playedOutageOf, whyDelayed, whyNotBack } from './outage-causes.ts';
import type { OutageImpact } from './result.ts';

/** How often a node autoscaler looks for Pending pods. */
const SCAN_SECONDS = 10;

interface Durations {
  down: number;
  degraded: number;
}

export function playOutage(
  world: World,
  nodes: readonly Node[],
  areNodesDeleted: boolean,
): { impacts: Omit<OutageImpact, keyof Sureness>[]; graceSeconds: number } {
  const hosts = nodes.flatMap(({ name }) => world.occupancy.hosts.get(name) ?? []);
  const pods = nodes.flatMap(({ name }) => [...world.nodes.podsOn(name)]).filter(isActive);
  const lostPods = groupBy(pods, ({ subject }) => subject);
  const loss = new NodeLoss(world, hosts);
  loss.begin(areNodesDeleted);
  const durations = runToEnd(world);
  const after = playedOutageOf(world, loss);

  const impacts = [...durations].flatMap(([subject, { down, degraded }]) => {
    const { readyBefore, fewestReady, ready } = world.journal.headcountOf(subject);
    const lost = lostPods.get(subject) ?? [];
    // A node's own pods go with it, which is a loss only if that leaves a Service with none.
    const isDaemon = lost.some(({ owner }) => owner?.record.type === 'daemon');
    const isOfNode = isDaemon && (ready > 0 || !getsRequests(subject, world));
    const isJob = world.controllersOf(subject).some(({ record }) => record.type === 'job');
    if (isOfNode || isJob || subject.workload?.isLongRunning === false) return [];
    if (lost.some(({ isStatic }) => isStatic)) return [];
    const recovers = ready >= readyBefore;
    const preempted = {
      cause: 'preempted',
      reason: 'it is preempted to make room for the pods of the lost nodes',
      help: 'keep more spare room, or raise its priority',
    } as const;
    const delayed = () => (lost.length > 0 ? whyDelayed(lost, after) : preempted);
    return {
      ...referenceTo(subject),
      state: outageStateOf(ready, fewestReady),
      readyBefore,
      fewestReady,
      readyAfter: ready,
      ...(ready > 0 && { downSeconds: down }),
      ...(recovers && { degradedSeconds: degraded }),
      ...(recovers ? delayed() : whyNotBack(subject, lost, after)),
    } as const;
  });
  return { impacts, graceSeconds: loss.graceSeconds };
}

function outageStateOf(readyAfter: number, fewestReady: number): OutageImpact['state'] {
  if (readyAfter === 0) return 'down';
  return fewestReady === 0 ? 'interrupted' : 'degraded';
}

function getsRequests({ workload }: Subject, { scene }: World): boolean {
  return workload !== undefined && scene.inventory.trafficServicesOf(workload).length > 0;
}

/** Unlike `World.finish`, it lets pools grow while tolerations are still running out elsewhere. */
function runToEnd(world: World): Map<Subject, Durations> {
  const { clock, journal, nodeAutoscaler, scheduler } = world;
  const durations = new Map<Subject, Durations>();
  const scanOf = (seconds: number) => Math.floor(seconds / SCAN_SECONDS);
  function nextEvent(): number | undefined {
    world.settle();
    if (scanOf(clock.next ?? Infinity) > scanOf(clock.now))
      while (nodeAutoscaler.grow()) world.settle();
    if (clock.next === undefined) scheduler.pass(true);
    return world.nextEvent();
  }
  for (let next = nextEvent(); ; next = nextEvent()) {
    const elapsed = (next ?? clock.now) - clock.now;
    for (const [subject, { ready, readyBefore }] of journal.headcounts) {
      if (ready >= readyBefore) continue;
      const spent = getOrCreate(durations, subject, () => ({ down: 0, degraded: 0 }));
      spent.degraded += elapsed;
      if (ready === 0) spent.down += elapsed;
    }
    if (next === undefined) return durations;
    world.runUntil(next);
  }
}
