import { append, getOrCreate } from '../base/collections.ts';
import { requiredNodeTerms } from '../kube/nodes/node-selection.ts';
import { isFinished } from '../kube/pods/pod-status.ts';
import { type Host, Occupancy } from '../kube/scheduling/occupancy.ts';
import type { PodRequirements } from '../kube/scheduling/pod-requirements.ts';
import { REMOVED_VOLUME_TYPES } from '../kube/versions/removed-features.ts';
import { Budgets } from './budgets.ts';
import { Choices } from './choices.ts';
import { Clock } from './clock.ts';
import { Journal } from './journal.ts';
import { NodeAutoscaler } from './node-autoscaler.ts';
import { NodeSearch } from './node-search.ts';
import { Nodes } from './nodes.ts';
import { type Controller, isActive, type Pod, secondsToReady, secondsToStop } from './pod.ts';
import { Quotas } from './quotas.ts';
import type { PodRecord, Scene, Subject } from './scene/scene.ts';
import { Scheduler } from './scheduler.ts';
import type { WorldState } from './state.ts';
import type { Step } from './timeline.ts';

export interface NewPod {
  readonly name: string;
  readonly requirements: PodRequirements;
  readonly pinnedTo?: string;
  readonly isStuck?: boolean;
}

/** A cluster in motion: the lives of its pods, and the loop that lets controllers and the scheduler act. */
export class World implements WorldState {
  readonly clock = new Clock();
  readonly journal = new Journal(this.clock);
  readonly occupancy: Occupancy<Pod>;
  readonly search: NodeSearch<Pod>;
  readonly scheduler = new Scheduler(this);
  readonly budgets: Budgets;
  readonly nodes: Nodes;
  readonly nodeAutoscaler = new NodeAutoscaler(this);
  choices = new Choices(0);
  podsUseWholeGrace = false;
  /** Pods that have a node, and wait for a volume that is attached to another. */
  readonly awaitingVolume = new Set<Pod>();

  readonly #quotas: Quotas;
  readonly #controllers = new Map<Subject, Controller[]>();
  readonly #changed = new Set<Controller>();
  readonly #refused = new Set<Controller>();

  constructor(readonly scene: Scene) {
    const labels = new Map<string, ReadonlyMap<string, string>>();
    this.occupancy = new Occupancy((name) =>
      getOrCreate(labels, name, () => scene.inventory.namespaceLabels(name)),
    );
    this.search = new NodeSearch(this.occupancy);
    this.budgets = new Budgets(scene);
    this.#quotas = new Quotas(scene.inventory.capacity);
    this.nodes = new Nodes(this);
  }

  /** For when the scene has been set, and all is at rest. */
  restartClock(): void {
    this.clock.now = 0;
    this.nodes.forgetBoots();
  }

  controllersOf(subject: Subject): readonly Controller[] {
    return this.#controllers.get(subject) ?? [];
  }

  addController(controller: Controller): void {
    append(this.#controllers, controller.record.subject, controller);
    this.wake(controller);
  }

  wake(controller: Controller): void {
    this.#changed.add(controller);
  }

  /** Puts a pod of the scene where it is. */
  adopt(record: PodRecord, owner: Controller | undefined): Pod {
    const { name, subject, requirements, node, phase, isReady, isStatic, isStuck } = record;
    const pinnedTo =
      record.controller?.type === 'daemon' ? (node ?? nodeNamedBy(record)) : undefined;
    const pod = this.#admit({
      name,
      subject,
      requirements,
      owner,
      pinnedTo,
      isStatic,
      isStuck,
      node,
      phase,
      isReady,
      isAvailable: isReady,
      isTerminating: false,
      isGone: false,
    });
    const host = this.hostOf(pod);
    if (node !== undefined) this.nodes.podsOn(node).add(pod);
    if (host && !isFinished(pod)) this.#settleOn(pod, host);
    if (record.isTerminating) this.delete(pod, 'deleted', '');
    else if (node === undefined && phase === 'Pending') this.scheduler.enqueue(pod);
    else if (phase === 'Pending' && !isStuck) this.start(pod);
    return pod;
  }

  /** Nothing if a quota refuses it, which the controller then has as its `refusal`. */
  create(owner: Controller, { name, requirements, pinnedTo, isStuck }: NewPod): Pod | undefined {
    const { subject } = owner.record;
    const refusal = this.#quotas.refusalOf(requirements);
    if (refusal !== undefined && owner.refusal === undefined)
      this.journal.note('refused', `${name} is not created: ${refusal}`);
    owner.refusal = refusal;
    if (refusal !== undefined) return void this.#refused.add(owner);
    const pod = this.#admit({
      name,
      subject,
      requirements,
      owner,
      pinnedTo,
      isStatic: false,
      isStuck: isStuck ?? subject.isFailing,
      node: undefined,
      phase: 'Pending',
      isReady: false,
      isAvailable: false,
      isTerminating: false,
      isGone: false,
    });
    this.scheduler.enqueue(pod);
    return pod;
  }

  bind(pod: Pod, host: Host<Pod>): void {
    this.#change(pod, { node: host.node.name });
    this.nodes.podsOn(host.node.name).add(pod);
    this.#settleOn(pod, host);
    this.journal.notePod('scheduled', pod, `${pod.name} starts on ${host.node.name}`);
    this.start(pod);
  }

  /** The kubelet's part, from having a pod to its being available. */
  start(pod: Pod): void {
    const isHeldElsewhere = ({ id, sharing }: PodRequirements['claims'][number]) =>
      sharing === 'one-node' &&
      [...this.occupancy.usersOf(id).keys()].some(
        (other) => other.node !== pod.node && other.phase === 'Running',
      );
    if (pod.requirements.claims.some(isHeldElsewhere)) return void this.awaitingVolume.add(pod);
    if (this.removedVolumeOf(pod) !== undefined) return;
    if (pod.phase === 'Pending') this.#change(pod, { phase: 'Running' });
    if (pod.isStuck) return;
    const seconds =
      this.nodes.secondsUntilReady(pod.node ?? '') +
      this.choices.vary(secondsToReady(pod.requirements));
    this.clock.after(seconds, () => {
      if (!isActive(pod)) return;
      const wait = pod.subject.workload?.spec.get('minReadySeconds').count() ?? 0;
      this.#change(pod, { isReady: true, isAvailable: wait === 0 });
      this.journal.notePod('ready', pod, `${pod.name} is ready`);
      if (wait > 0) this.clock.after(wait, () => this.#change(pod, { isAvailable: pod.isReady }));
    });
  }

  /** The type of a volume of its own that its node's kubelet can no longer mount. */
  removedVolumeOf(pod: Pod): string | undefined {
    const version = this.hostOf(pod)?.node.version ?? 0;
    return getOrCreate(volumeTypes, pod.requirements, () =>
      pod.requirements.pod.spec
        .get('volumes')
        .items()
        .flatMap((volume) => volume.entries().map(([key]) => key)),
    ).find((type) => (REMOVED_VOLUME_TYPES.get(type) ?? Infinity) <= version);
  }

  /** Its containers have stopped, as in a reboot, and it is still bound. */
  interrupt(pod: Pod): void {
    this.#change(pod, { isReady: false, isAvailable: false });
  }

  /** A graceful deletion, whoever asks for it. */
  delete(pod: Pod, type: Step['type'], message: string): void {
    if (pod.isTerminating) return;
    const isRunning = pod.node !== undefined && !isFinished(pod);
    this.#change(pod, { isTerminating: true });
    this.journal.notePod(type, pod, message);
    this.scheduler.wake();
    if (isRunning)
      this.clock.after(
        this.choices.vary(secondsToStop(pod.requirements, this.podsUseWholeGrace)),
        () => this.remove(pod),
      );
    else this.remove(pod);
  }

  /** Its own controller no longer wants it. */
  stop(pod: Pod): void {
    this.delete(pod, 'deleted', `${pod.name} is told to stop`);
  }

  /** It stays, as Failed, and holds nothing any more. */
  fail(pod: Pod): void {
    this.#release(pod);
    this.#change(pod, { phase: 'Failed', isReady: false, isAvailable: false });
  }

  remove(pod: Pod): void {
    if (pod.isGone) return;
    if (!isFinished(pod)) this.#release(pod);
    this.#change(pod, { isGone: true, isTerminating: true });
    pod.owner?.pods.delete(pod);
    pod.owner?.noteGone?.(pod);
    this.budgets.remove(pod);
    if (pod.node !== undefined) this.nodes.podsOn(pod.node).delete(pod);
  }

  hostOf({ node }: Pod): Host<Pod> | undefined {
    return node === undefined ? undefined : this.occupancy.hosts.get(node);
  }

  /** Lets controllers and the scheduler do all that they can without time passing. */
  settle(): void {
    do {
      for (const controller of this.#changed) {
        this.#changed.delete(controller);
        controller.reconcile();
      }
    } while (this.scheduler.pass() || this.#changed.size > 0);
  }

  /** Lets time pass up to a moment. */
  runUntil(seconds: number): void {
    this.settle();
    while ((this.clock.next ?? Infinity) <= seconds) {
      this.clock.tick();
      this.settle();
    }
    if (Number.isFinite(seconds)) this.clock.now = Math.max(this.clock.now, seconds);
  }

  /** When something will next happen; nothing if nothing will. At rest, pools that can grow do. */
  nextEvent(mayGrow = true): number | undefined {
    this.settle();
    if (mayGrow) while (this.clock.next === undefined && this.nodeAutoscaler.grow()) this.settle();
    return this.clock.next;
  }

  /** Lets time pass until nothing more can happen. */
  finish(mayGrow = true): void {
    do {
      for (let next = this.nextEvent(mayGrow); next !== undefined; next = this.nextEvent(mayGrow))
        this.runUntil(next);
      this.scheduler.pass(true);
    } while (this.nextEvent(mayGrow) !== undefined);
  }

  #admit(pod: Pod): Pod {
    this.occupancy.introduce(pod.requirements);
    this.journal.change(pod, {}, true);
    pod.owner?.pods.add(pod);
    this.budgets.add(pod);
    if (!isFinished(pod)) this.#quotas.charge(pod.requirements, 1);
    return pod;
  }

  #settleOn(pod: Pod, host: Host<Pod>): void {
    this.occupancy.add(pod, host);
    this.scheduler.noteBound(pod);
  }

  #release(pod: Pod): void {
    const host = this.occupancy.podsLike(pod.requirements).get(pod);
    if (host) this.occupancy.remove(pod, host);
    this.scheduler.wake(host);
    this.#refund(pod);
    const waiting = pod.requirements.claims.length > 0 ? [...this.awaitingVolume] : [];
    for (const other of waiting)
      if (this.awaitingVolume.delete(other) && isActive(other) && other !== pod) this.start(other);
  }

  /** A quota's usage is recounted a moment later, and whoever then asks first gets the room. */
  #refund({ requirements }: Pod): void {
    const recount = () => {
      this.#quotas.charge(requirements, -1);
      for (const controller of this.choices.order(this.#refused)) this.wake(controller);
      this.#refused.clear();
    };
    if (!this.#quotas.applyTo(requirements)) return;
    if (this.choices.trial === 0) recount();
    else this.clock.after(this.choices.delay(), recount);
  }

  #change(pod: Pod, changes: Partial<Pod>): void {
    this.journal.change(pod, changes);
    for (const controller of this.controllersOf(pod.subject)) this.wake(controller);
  }
}

const volumeTypes = new WeakMap<PodRequirements, string[]>();

/** A DaemonSet's pod that is still Pending has its node only in its affinity. */
function nodeNamedBy({ field }: PodRecord): string | undefined {
  const terms = requiredNodeTerms({ spec: field.get('spec') });
  return terms.get(0, 'matchFields', 0, 'values', 0).text();
}
