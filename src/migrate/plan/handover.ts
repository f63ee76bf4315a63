import { unique } from '../../base/collections.ts';
import type { Field } from '../../base/field.ts';
import { type KubeObject, typeOf } from '../../kube/objects/object.ts';
import { readRoutes, ROUTE_TYPES } from '../../kube/objects/route.ts';
import type { Service } from '../../kube/objects/service.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import type { Cluster } from '../cluster.ts';
import { isSameRef, listOf, mappingOf, refOf, refTo } from '../objects.ts';
import { type ReleaseStatus, statusOfRelease } from '../run/helm.ts';
import type { Ref } from '../step.ts';
import { helmReleaseNameOf, objectOf, type Situation } from './situation.ts';
import { counterpartName, type Successor } from './successor.ts';

/** Which objects come, which stay and are turned to the new workload, and which go. */
export interface Handover {
  /** The successor's objects that are not live yet, other than routes. */
  readonly arriving: readonly KubeObject[];
  readonly newRoutes: readonly KubeObject[];
  /** The successor's objects that are live already. */
  readonly shared: readonly { readonly wanted: KubeObject; readonly live: Field }[];
  /** Live routes to the old Services, which go because new ones take their place. */
  readonly oldRoutes: readonly Field[];
  /** Live routes that stay, and are pointed at the new Services. */
  readonly keptRoutes: readonly Field[];
  /** Everything else that goes, as it is live. */
  readonly leaving: readonly Field[];
  /** The Helm release that is uninstalled with the old workload. */
  readonly oldRelease: (ReleaseStatus & { readonly name: string }) | undefined;
  /** Each workload that goes, with the one that takes its load. */
  readonly pairs: readonly { readonly old: Field; readonly successor: Workload }[];
}

export function isRoute(ref: Ref): boolean {
  return ROUTE_TYPES.includes(ref.kind);
}

/** @throws InputError */
export async function handoverOf(
  situation: Situation,
  successor: Successor,
  cluster: Cluster,
): Promise<Handover> {
  const { inventory, workload, live } = situation;
  const liveOf = async (objects: readonly KubeObject[]) =>
    objects.length === 0
      ? []
      : cluster.getAll(listOf(objects.map(({ field }) => mappingOf(field))));
  const existing = await liveOf(successor.objects);
  const shared = successor.objects.flatMap((wanted) => {
    const found = existing.find((each) => isSameRef(refOf(each), refTo(wanted)));
    return found ? { wanted, live: found } : [];
  });
  const isShared = (ref: Ref) => shared.some(({ wanted }) => isSameRef(refTo(wanted), ref));
  const fresh = successor.objects.filter((object) => !isShared(refTo(object)));
  const newRoutes = fresh.filter((object) => isRoute(refTo(object)));

  const name = successor.release && helmReleaseNameOf(live);
  const status = name === undefined ? undefined : await statusOfRelease(name, cluster);
  const oldRelease = name !== undefined && status ? { name, ...status } : undefined;
  const own = [
    workload,
    ...inventory.servicesOf(workload),
    ...inventory.budgetsOf(workload),
    ...inventory.autoscalersOf(workload),
  ]
    .map(({ object }) => object)
    .filter(
      (object) =>
        inventory.workloadsOf(object).every((each) => each === workload || !each.isLongRunning) &&
        !isShared(refTo(object)),
    );
  const going = oldRelease
    ? await cluster.getAll(await cluster.helm(['get', 'manifest', oldRelease.name]))
    : await liveOf(own);
  const goes = (ref: Ref) => going.some((each) => isSameRef(refOf(each), ref));

  const oldServices = inventory.services.filter(
    ({ object }) => object.namespace === workload.object.namespace && goes(refTo(object)),
  );
  const routes = await liveOf(
    unique(
      oldServices.flatMap((service) => inventory.routesTo(service)).map(({ object }) => object),
    ),
  );
  const isReplaced = (route: Field) =>
    goes(refOf(route)) ||
    (!oldRelease &&
      !isShared(refOf(route)) &&
      newRoutes.some((each) => typeOf(each) === refOf(route).kind) &&
      servesOnly(route, oldServices));
  const leaving = going.filter((each) => !isRoute(refOf(each)));
  return {
    arriving: fresh.filter((object) => !newRoutes.includes(object)),
    newRoutes,
    shared,
    oldRoutes: [
      ...going.filter((each) => isRoute(refOf(each))),
      ...routes.filter((each) => isReplaced(each) && !goes(refOf(each))),
    ],
    keptRoutes: routes.filter((each) => !isReplaced(each)),
    leaving,
    oldRelease,
    pairs: leaving.flatMap((old) => {
      const ref = refOf(old);
      const counterpart = isSameRef(ref, refTo(workload.object))
        ? successor.workload
        : successor.inventory.workloads.find(
            ({ object, isLongRunning }) =>
              isLongRunning &&
              object.kind === ref.kind &&
              object.name === counterpartName(ref.name, situation, successor.release),
          );
      return counterpart ? { old, successor: counterpart } : [];
    }),
  };
}

/** Whether a route leads only to these Services. If not, it must outlive the old workload. */
function servesOnly(route: Field, services: readonly Service[]): boolean {
  return backendsOf(route).every((backend) =>
    services.some(({ object }) => object.name === backend.text()),
  );
}

/** Returns the fields of a route that name a Service. */
export function backendsOf(route: Field): Field[] {
  const object = objectOf(route, '');
  return object ? readRoutes(object).map(({ field }) => field) : [];
}
