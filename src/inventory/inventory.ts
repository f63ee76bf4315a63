import { append, concatenated, getOrCreate, groupBy, unique } from '../base/collections.ts';
import type { Field } from '../base/field.ts';
import { isPlaceholder } from '../base/placeholder.ts';
import type { Unseen } from '../base/unseen.ts';
import { type Budget, readBudget } from '../kube/disruption/budget.ts';
import type { Front } from '../kube/fronts/front.ts';
import { frontsOfService } from '../kube/fronts/service-fronts.ts';
import { Injections } from '../kube/injection/injections.ts';
import type { Surroundings } from '../kube/injection/injector.ts';
import { type InjectedSidecar, Sidecars } from '../kube/injection/sidecars.ts';
import { OPERATOR_TYPES } from '../kube/kinds/registry.ts';
import { API_RESOURCES } from '../kube/kinds/resources.ts';
import type { Mesh } from '../kube/meshes/mesh.ts';
import { Meshes } from '../kube/meshes/meshes.ts';
import { type Labels, readLabels } from '../kube/objects/labels.ts';
import { ObjectTable } from '../kube/objects/object-table.ts';
import {
  controllerOf,
  identity,
  isBuiltInGroup,
  type KubeObject,
  type ObjectIndex,
  typeOf,
} from '../kube/objects/object.ts';
import { readRoutes, type Route, ROUTE_TYPES } from '../kube/objects/route.ts';
import type { Selector } from '../kube/objects/selector.ts';
import {
  onlyNamesPods,
  onlyOffersMetrics,
  readService,
  type Service,
} from '../kube/objects/service.ts';
import type { Binding } from '../kube/objects/volume.ts';
import { NAMESPACE_NAME_LABEL } from '../kube/pods/pod-affinity.ts';
import { type KubeVersion, NEWEST_KNOWN_VERSION } from '../kube/versions/version.ts';
import { adopts } from '../kube/workloads/adoption.ts';
import {
  type Autoscaler,
  AUTOSCALER_TYPES,
  hasWrongGroup,
  readAutoscaler,
} from '../kube/workloads/autoscaler.ts';
import type { Operator } from '../kube/workloads/operator.ts';
import type { Workload } from '../kube/workloads/workload.ts';
import { isAdopted, isForeignAutoscaler, mayTarget } from './autoscalers.ts';
import { Capacity } from './capacity.ts';
import { daemonRunsIn, type NodeSet } from './node-set.ts';
import { impliedObjects, operatorBehind } from './operators.ts';
import { livePodsByOwner } from './owners.ts';
import { findSnapshotHeader, type SnapshotHeader } from './snapshot.ts';
import { storedUnit } from './stored-unit.ts';
import { partOf, type Unit } from './unit.ts';
import { bindClaims } from './volume-bindings.ts';
import { WorkloadIndex } from './workload-index.ts';
import { findWorkloads } from './workloads.ts';

const NO_PODS: readonly Field[] = [];

/** The fewest and most replicas that a workload can have, where that is known. */
export interface Scale {
  readonly floor: number | undefined;
  readonly ceiling: number | undefined;
  readonly autoscaler: Autoscaler | undefined;
  /** The field that sets `floor`. */
  readonly field: Field;
}

/** The objects of one unit and the links between them, each worked out once. */
export class Inventory {
  readonly unit: Unit;
  readonly objects: readonly KubeObject[];
  readonly workloads: readonly Workload[];
  /** The objects whose workloads we cannot see, because a controller or an operator makes them. */
  readonly unseen: readonly Unseen[];
  readonly services: readonly Service[];
  readonly budgets: readonly Budget[];
  readonly autoscalers: readonly Autoscaler[];
  /** The header is undefined unless the objects were read from a cluster. */
  readonly snapshot: SnapshotHeader | undefined;
  readonly capacity = new Capacity(this);

  readonly #table = new ObjectTable();
  readonly #byType: Map<string, KubeObject[]>;
  readonly #podsByNamespace = new Map<string, WorkloadIndex>();
  readonly #workloadsByObject = new Map<KubeObject, readonly Workload[]>();
  readonly #servicesByWorkload = new Map<Workload, Service[]>();
  readonly #trafficServicesByWorkload = new Map<Workload, readonly Service[]>();
  readonly #budgetsByWorkload = new Map<Workload, Budget[]>();
  readonly #autoscalersByWorkload = new Map<Workload, Autoscaler[]>();
  readonly #ofUnknownScale = new Set<Workload>();
  readonly #daemonsWithPods = new Map<Workload, boolean>();
  readonly #routesByService = new Map<KubeObject, Route[]>();
  readonly #frontsByMesh = new Map<string | undefined, Map<Service, Front[]>>();
  readonly #meshByWorkload = new Map<Workload, Mesh>();
  readonly #sidecarsByWorkload = new Map<Workload, readonly InjectedSidecar[]>();
  readonly #index: ObjectIndex = {
    find: (...key) => this.find(...key),
    ofType: (type) => this.#byType.get(type) ?? [],
    isListed: (type) => this.#isListed(type),
  };
  #livePodsByOwner: ReadonlyMap<string, readonly Field[]> | undefined;
  #serving: readonly Workload[] | undefined;
  #adopters: ReadonlyMap<Workload, Workload> | undefined;
  #bindingOf: ((claim: KubeObject) => Binding) | undefined;
  #unknownNamespaces: readonly string[] | undefined;

  /**
   * @param nodeSet The nodes that its pods can run on, if they are known.
   * @param kubeVersion The release whose API server stores the objects, and drops their gated
   * fields. Whoever applies the objects gives none, so that they stay as they are written.
   */
  constructor(
    written: Unit,
    readonly nodeSet?: NodeSet,
    kubeVersion?: KubeVersion,
  ) {
    const unit = kubeVersion === undefined ? written : storedUnit(written, kubeVersion);
    this.unit = unit;
    this.objects = this.#table.apply(unit.objects);
    this.#byType = groupBy(this.objects, typeOf);

    this.snapshot = findSnapshotHeader(this.ofType('Snapshot.seatrial.dev'));
    // The values of a release may hold containers, and are no workload.
    const { followed } = unit;
    const own = followed?.size
      ? this.objects.filter(
          ({ field, group }) => isBuiltInGroup(group) || !followed.has(field.origin),
        )
      : this.objects;
    const { workloads, unseen } = findWorkloads(own, this.#index);
    this.workloads = workloads;
    this.unseen = [...(unit.notFollowed ?? []), ...unseen].toSorted(
      (a, b) => (a.location?.line ?? 0) - (b.location?.line ?? 0),
    );
    this.#addImpliedObjects();
    this.services = this.ofType('Service').map(readService);
    this.budgets = this.ofType('PodDisruptionBudget').map(readBudget);
    const scaledObjects = this.ofType('ScaledObject.keda.sh');
    this.autoscalers = this.ofType(...AUTOSCALER_TYPES)
      .filter((object) => !this.#isMadeByAnother(object) && !isAdopted(object, scaledObjects))
      .map(readAutoscaler);

    this.#indexWorkloads();
    this.#linkSelectors(this.services, this.#servicesByWorkload);
    this.#linkSelectors(this.budgets, this.#budgetsByWorkload);
    this.#linkAutoscalers(kubeVersion ?? NEWEST_KNOWN_VERSION);
    this.#findUnknownScales();
    this.#linkRoutes();
    this.#findInjected(kubeVersion ?? NEWEST_KNOWN_VERSION);
  }

  /** Returns the unit that an object was applied with, which is one of several in an environment. */
  unitOf(object: KubeObject): Unit {
    return partOf(this.unit, object);
  }

  /** The resources, such as "services", that a reading of a cluster could not list. */
  get unlistedResources(): readonly string[] {
    return this.snapshot?.unlistedResources ?? [];
  }

  /** Whether any Ingress or route is there, also one that finds no Service. */
  get hasRoutes(): boolean {
    return ROUTE_TYPES.some((type) => this.#byType.has(type));
  }

  /** Whether an object came in a snapshot or a list from a cluster, not in a file of its own. */
  isReadFromCluster({ isLive, field }: KubeObject): boolean {
    return this.snapshot !== undefined || (isLive && field.parent !== undefined);
  }

  /** @param type An object's type, as `typeOf` returns it. */
  find(type: string, namespace: string, name: string): KubeObject | undefined {
    return this.#table.find(type, namespace, name);
  }

  configMapData(namespace: string, name: string): Field | undefined {
    return this.find('ConfigMap', namespace, name)?.field.get('data');
  }

  ofType(...types: readonly string[]): KubeObject[] {
    return concatenated(types.map((type) => this.#byType.get(type) ?? []));
  }

  /** Returns the workloads whose pods a selector is sure to select. */
  select(selector: Selector | undefined, namespace: string): readonly Workload[] {
    return (selector && this.#podsByNamespace.get(namespace)?.select(selector)) ?? [];
  }

  /** Like `select`, but adds matches that depend on a placeholder or a generated label. */
  selectPossible(selector: Selector | undefined, namespace: string): readonly Workload[] {
    if (!selector) return [];
    const selectIn = (name: string) =>
      this.#podsByNamespace.get(name)?.selectPossible(selector) ?? [];
    const unknown = (this.#unknownNamespaces ??= [...this.#podsByNamespace.keys()].filter(
      isPlaceholder,
    ));
    if (isPlaceholder(namespace)) return [...this.#podsByNamespace.keys()].flatMap(selectIn);
    return unknown.length === 0 ? selectIn(namespace) : [namespace, ...unknown].flatMap(selectIn);
  }

  /** Returns the workload that an object is, or those that it selects, scales or routes to. */
  workloadsOf(object: KubeObject): readonly Workload[] {
    return this.#workloadsByObject.get(object) ?? [];
  }

  servicesOf(workload: Workload): readonly Service[] {
    return this.#servicesByWorkload.get(workload) ?? [];
  }

  /** Returns the Services of a workload that may bring it requests. */
  trafficServicesOf(workload: Workload): readonly Service[] {
    return getOrCreate(this.#trafficServicesByWorkload, workload, () =>
      this.servicesOf(workload).filter(
        (service) =>
          !(onlyNamesPods(service, workload.pod) || onlyOffersMetrics(service)) ||
          this.routesTo(service).length > 0,
      ),
    );
  }

  /** Returns the controller that takes over a bare pod once both are applied, if there is one. */
  adopterOf(workload: Workload): Workload | undefined {
    if (workload.controller !== 'none') return undefined;
    this.#adopters ??= new Map(
      this.workloads.flatMap((controller) =>
        (controller.selector?.length
          ? this.select(controller.selector, controller.object.namespace)
          : []
        )
          .filter((pod) => adopts(controller, pod))
          .map((pod) => [pod, controller] as const),
      ),
    );
    return this.#adopters.get(workload);
  }

  /** Returns the operator that makes an object, such as a budget, and would undo an edit of it. */
  operatorOf(object: KubeObject): Operator | undefined {
    return operatorBehind(object, this.#index);
  }

  bindingOf(claim: KubeObject): Binding {
    return (this.#bindingOf ??= bindClaims(this))(claim);
  }

  budgetsOf(workload: Workload): readonly Budget[] {
    return this.#budgetsByWorkload.get(workload) ?? [];
  }

  autoscalersOf(workload: Workload): readonly Autoscaler[] {
    return this.#autoscalersByWorkload.get(workload) ?? [];
  }

  routesTo(service: Service): readonly Route[] {
    return this.#routesByService.get(service.object) ?? [];
  }

  /** Returns what stands between clients and a workload's pods. It is empty if no Service brings it requests. */
  frontsOf(workload: Workload): readonly Front[] {
    const mesh = this.meshOf(workload);
    const meshName = mesh?.isCertain ? mesh.name : undefined;
    return this.trafficServicesOf(workload).flatMap((service) =>
      this.frontsOfService(service, meshName),
    );
  }

  /** Returns the proxy that a mesh runs in a workload's pods, or may run there. */
  meshOf(workload: Workload): Mesh | undefined {
    return this.#meshByWorkload.get(workload);
  }

  /** Returns the containers that webhooks add to a workload's pods, or may add, apart from `meshOf`. */
  sidecarsOf(workload: Workload): readonly InjectedSidecar[] {
    return this.#sidecarsByWorkload.get(workload) ?? [];
  }

  /** @param meshName The service mesh that is sure to run its proxy in the Service's pods. */
  frontsOfService(service: Service, meshName?: string): readonly Front[] {
    const byService = getOrCreate(this.#frontsByMesh, meshName, () => new Map<Service, Front[]>());
    return getOrCreate(byService, service, () =>
      frontsOfService(service, this.routesTo(service), this, meshName),
    );
  }

  scaleOf(workload: Workload): Scale {
    const autoscaler = this.#autoscalersByWorkload.get(workload)?.[0];
    // An HPA leaves alone a workload that was scaled to zero; KEDA wakes it.
    const isScaledToZero =
      workload.replicas === 0 &&
      autoscaler?.floor !== 0 &&
      autoscaler?.object.kind !== 'ScaledObject';
    const isPaused = autoscaler?.pause?.type === 'in-place';
    if (autoscaler && !isScaledToZero && !isPaused) {
      const { floor, ceiling, floorField } = autoscaler;
      return { floor, ceiling, autoscaler, field: floorField };
    }
    // A pause leaves the workload at the size that it had then, unless its manifest sets one.
    const isUnknown =
      this.#ofUnknownScale.has(workload) || (isPaused && !workload.spec.get('replicas').isSet);
    const replicas = isUnknown ? undefined : workload.replicas;
    return {
      floor: replicas,
      ceiling: replicas,
      autoscaler: undefined,
      field: workload.replicasField ?? workload.spec.get('replicas'),
    };
  }

  hasPods(workload: Workload): boolean {
    if (workload.replicas && this.autoscalers.length === 0) return true;
    if (workload.controller !== 'daemon' || !this.nodeSet?.isComplete)
      return this.scaleOf(workload).ceiling !== 0;
    const { nodeSet } = this;
    return getOrCreate(this.#daemonsWithPods, workload, () => daemonRunsIn(nodeSet, workload.pod));
  }

  /** Returns the long-running workloads that have pods and get requests from a Service. */
  serving(): readonly Workload[] {
    return (this.#serving ??= this.workloads.filter(
      (each) => each.isLongRunning && this.trafficServicesOf(each).length > 0 && this.hasPods(each),
    ));
  }

  /** Returns the route or LoadBalancer Service that brings a workload outside traffic, if any. */
  externalEntryOf(workload: Workload): { object: KubeObject; field: Field } | undefined {
    for (const service of this.servicesOf(workload)) {
      const [route] = this.routesTo(service);
      if (route) return route;
      const { object, type } = service;
      if (type === 'LoadBalancer') return { object, field: object.field.get('spec', 'type') };
    }
    return undefined;
  }

  namespaceLabels(name: string): Labels {
    const written = this.find('Namespace', '', name)?.field.get('metadata', 'labels');
    const labels = written ? readLabels(written) : new Map<string, string>();
    return labels.set(NAMESPACE_NAME_LABEL, name);
  }

  #isListed(type: string): boolean {
    if (!this.snapshot) return this.#byType.get(type)?.[0]?.isLive === true;
    return !API_RESOURCES.some(
      ({ kind, plural }) => kind === type && this.unlistedResources.includes(plural),
    );
  }

  #isMadeByAnother(object: KubeObject): boolean {
    const owner = controllerOf(object);
    return owner !== undefined && this.find(owner.type, object.namespace, owner.name) !== undefined;
  }

  /** What operators make can be found and is linked, but is not among `objects`, which get applied. */
  #addImpliedObjects(): void {
    const resources = this.ofType(...OPERATOR_TYPES);
    if (resources.length === 0) return;
    const budgets = this.ofType('PodDisruptionBudget');
    const { implied, outdated } = impliedObjects(resources, budgets, this.#index);
    this.#byType.set(
      'PodDisruptionBudget',
      budgets.filter((each) => !outdated.has(each)),
    );
    for (const object of outdated) this.#table.remove(object);
    for (const object of this.#table.apply(implied)) append(this.#byType, typeOf(object), object);
  }

  #indexWorkloads(): void {
    for (const workload of this.workloads) {
      const { namespace } = workload.pod;
      const index = getOrCreate(this.#podsByNamespace, namespace, () => new WorkloadIndex());
      index.add(workload);
      this.#workloadsByObject.set(workload.object, [workload]);
    }
  }

  #linkSelectors<Selecting extends Service | Budget>(
    all: readonly Selecting[],
    links: Map<Workload, Selecting[]>,
  ): void {
    for (const selecting of all) {
      const selected = this.select(selecting.selector, selecting.object.namespace);
      this.#workloadsByObject.set(selecting.object, selected);
      for (const workload of selected) append(links, workload, selecting);
    }
  }

  #linkAutoscalers(kubeVersion: KubeVersion): void {
    for (const autoscaler of this.autoscalers) {
      const { object, target } = autoscaler;
      const found = this.find(target.type, object.namespace, target.name);
      const workload = found && this.workloadsOf(found).find((each) => each.object === found);
      if (!workload) continue;
      this.#workloadsByObject.set(object, [workload]);
      if (workload.isScalable && !hasWrongGroup(target, kubeVersion))
        append(this.#autoscalersByWorkload, workload, autoscaler);
    }
  }

  /** A workload's `replicas` means nothing if an autoscaler that we cannot follow may scale it. */
  #findUnknownScales(): void {
    const unfollowed = [
      ...this.autoscalers.filter(({ object }) => !this.#workloadsByObject.has(object)),
      ...this.objects.filter(isForeignAutoscaler).map(readAutoscaler),
    ];
    for (const workload of unfollowed.length > 0 ? this.workloads : []) {
      if (!workload.isScalable || workload.replicas === 0) continue;
      if (unfollowed.some((each) => mayTarget(each, workload))) this.#ofUnknownScale.add(workload);
    }
  }

  #findInjected(kubeVersion: KubeVersion): void {
    const around: Surroundings = {
      kubeVersion,
      ofType: (...types) => this.ofType(...types),
      configMapData: (namespace, name) => this.configMapData(namespace, name),
    };
    const injections = new Injections(around);
    const meshes = new Meshes(around);
    const sidecars = new Sidecars(around);
    for (const workload of this.workloads) {
      const { pod } = workload;
      const found = injections.of(workload);
      const running = found.length > 0 ? this.#livePodsOf(workload) : NO_PODS;
      const mesh = meshes.of(pod, injections.namespaceOf(pod), found, running);
      if (mesh) this.#meshByWorkload.set(workload, mesh);
      if (found.length > 0)
        this.#sidecarsByWorkload.set(workload, sidecars.of(pod, found, running));
    }
  }

  /** A manifest that is yet to be applied has none, since the pods were not made from it. */
  #livePodsOf({ object }: Workload): readonly Field[] {
    if (!object.isLive) return NO_PODS;
    this.#livePodsByOwner ??= livePodsByOwner(this.ofType('Pod'), this.#index.find);
    return (
      this.#livePodsByOwner.get(identity(typeOf(object), object.namespace, object.name)) ?? NO_PODS
    );
  }

  #linkRoutes(): void {
    for (const object of this.ofType(...ROUTE_TYPES)) {
      const reached = readRoutes(object).flatMap((route) => {
        const service = this.find('Service', route.namespace, route.service);
        if (service) append(this.#routesByService, service, route);
        return service ? this.workloadsOf(service) : [];
      });
      this.#workloadsByObject.set(object, unique(reached));
    }
  }
}
