import { unique } from '../../base/collections.ts';
import { type Field, fieldOf } from '../../base/field.ts';
import { CommandError } from '../../base/program.ts';
import { count, list } from '../../base/words.ts';
import { Inventory } from '../../inventory/inventory.ts';
import { type KubeObject, titleOf } from '../../kube/objects/object.ts';
import { readClaim } from '../../kube/objects/volume.ts';
import { claimsOf } from '../../kube/pods/pod.ts';
import { sizeOf } from '../../kube/workloads/workload-status.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { explainNoRoom, placementOf } from '../../rules/placement.ts';
import { whyNoRoom } from '../../world/room.ts';
import type { Cluster } from '../cluster.ts';
import { isSameRef, listOf, mappingOf, refOf, refTo } from '../objects.ts';
import { statusOfRelease } from '../run/helm.ts';
import { titleOfRef } from '../step.ts';
import { coverageFaults, policyFaults } from './coverage.ts';
import { type Handover, isRoute } from './handover.ts';
import { sentences } from './preflight.ts';
import { Selection } from './selection.ts';
import { helmReleaseNameOf, type Objections, objectOf, type Situation } from './situation.ts';
import type { Successor } from './successor.ts';

/** @param widened The budgets that stay, as they are while both workloads run. */
export async function sideBySidePreflight(
  situation: Situation,
  successor: Successor,
  handover: Handover,
  widened: readonly Selection[],
  cluster: Cluster,
): Promise<Objections> {
  const { release, workload } = successor;
  const { shared, leaving, oldRoutes, newRoutes, oldRelease } = handover;
  const titles = (objects: readonly Field[]) => list(objects.map(refOf).map(titleOfRef), 10);
  const ofKind = (kind: string) => leaving.filter((each) => refOf(each).kind === kind);
  const isTaken = shared.some(({ wanted }) => wanted === workload.object);
  if (isTaken)
    return {
      refusals: [`${titleOf(workload.object)} exists already. Side by side needs another name.`],
      warnings: [],
    };
  const balancers = ofKind('Service').filter((each) =>
    /^(LoadBalancer|NodePort)$/.test(each.get('spec', 'type').text() ?? ''),
  );
  const untouched = shared
    .map(({ live }) => live)
    .filter(
      (each) =>
        !/^(Service|PodDisruptionBudget|HorizontalPodAutoscaler|ScaledObject\..*)$/.test(
          refOf(each).kind,
        ) && !isRoute(refOf(each)),
    );
  const { replicas, spec } = workload;
  const size = sizeOf(situation.live);
  const room = roomFor(situation, successor, size);
  const formerRelease = helmReleaseNameOf(situation.live);
  return {
    refusals: sentences(
      release &&
        shared.some(({ live }) => refOf(live).kind !== 'CustomResourceDefinition') &&
        `The release ${release.name} would take over ${titles(shared.map(({ live }) => live))}, which helm refuses. Migrate in place instead.`,
      release &&
        (await statusOfRelease(release.name, cluster)) &&
        `There is a release ${release.name} already.`,
      oldRelease &&
        oldRelease.status !== 'deployed' &&
        `The release ${oldRelease.name} is ${oldRelease.status}. Put it in order first.`,
      oldRoutes.length > 0 &&
        newRoutes.length === 0 &&
        `${titles(oldRoutes)} would go with the old release, and the new one has none.`,
      balancers.length > 0 &&
        `${titles(balancers)} would go, and with it an address that clients use. Migrate in place instead.`,
      ofKind('PersistentVolumeClaim').length > 0 &&
        `${titles(ofKind('PersistentVolumeClaim'))} would go with the old release, and its data with it. Migrate in place instead.`,
      ...volumeFaults(situation, workload),
      ...room.refusals,
      ...budgetFaults(situation, successor, handover, widened),
      ...(release ? [] : policyFaults(workload.pod.labels, situation)),
      await admissionFault(newRoutes, cluster),
    ),
    warnings: sentences(
      ...room.warnings,
      ofKind('Service').length > 0 &&
        `${titles(ofKind('Service'))} goes in the end. Whatever calls it by name from inside the cluster must call the new one by then.`,
      oldRelease &&
        `Until the release ${oldRelease.name} goes, all that is in it runs twice. With it go ${titles(leaving)}.`,
      !release &&
        formerRelease !== undefined &&
        `The release ${formerRelease} still lists the old workload. Upgrade it with a chart that has the new one.`,
      !release &&
        untouched.length > 0 &&
        `${titles(untouched)} exist already, and are left as they are.`,
      spec.get('replicas').isSet &&
        replicas !== size &&
        `${titleOf(workload.object)} gets ${count(size, 'replica')}, and its next deploy sets ${replicas} again.`,
    ),
  };
}

function volumeFaults({ inventory, workload: old }: Situation, successor: Workload): string[] {
  const hasOwnVolumes = old.spec.get('volumeClaimTemplates').items().length > 0;
  const names = new Set(claimsOf(old.pod).map((each) => each.text()));
  const contested = claimsOf(successor.pod).flatMap((mount) => {
    const claim =
      names.has(mount.text()) &&
      inventory.find('PersistentVolumeClaim', old.pod.namespace, mount.text() ?? '');
    return claim &&
      readClaim(claim, { volume: undefined, needsNoAttach: false }, undefined).sharing !== 'any'
      ? claim.name
      : [];
  });
  return sentences(
    hasOwnVolumes &&
      `Under another name, ${titleOf(old.object)} would get new and empty volumes. Migrate in place instead.`,
    contested.length > 0 &&
      `Both workloads would mount ${list(contested)}, which takes a single writer.`,
  );
}

/** Checks that a second set of pods fits beside the first. */
function roomFor(
  { inventory }: Situation,
  { workload, objects }: Successor,
  size: number,
): Objections {
  const quota = inventory.capacity.roomFor(workload.pod);
  const needs = `${titleOf(workload.object)} needs ${count(size, 'pod')} beside the old ones`;
  if (quota && quota.pods < size)
    return {
      refusals: [
        `${needs}, and ${titleOf(quota.limit.quota)} has ${quota.limit.name} for ${quota.pods}.`,
      ],
      warnings: [],
    };

  const { field, namespace } = workload.object;
  const sized = objectOf(
    fieldOf({
      ...mappingOf(field),
      spec: { ...mappingOf(workload.spec), ...(workload.isScalable && { replicas: size }) },
    }),
    namespace,
  );
  const volumes = objects.filter(({ kind }) => kind === 'PersistentVolumeClaim');
  const both = new Inventory(
    { ...inventory.unit, objects: [...volumes, ...inventory.objects, ...(sized ? [sized] : [])] },
    inventory.nodeSet,
  );
  const placement = placementOf(both);
  const waiting =
    sized &&
    both
      .workloadsOf(sized)
      .flatMap((each) => placement?.podsOf(each) ?? [])
      .filter(({ node }) => node === undefined);
  const noRoom = placement && waiting?.[0] && whyNoRoom(placement.world, waiting[0].requirements);
  if (!noRoom) return { refusals: [], warnings: [] };
  const fault = `${needs}, and the nodes have room for ${size - waiting.length}. ${explainNoRoom(noRoom)}`;
  return noRoom.growingPool
    ? { refusals: [], warnings: [`${fault} It will wait for the pool to grow.`] }
    : { refusals: [fault], warnings: [] };
}

function budgetFaults(
  situation: Situation,
  successor: Successor,
  { arriving }: Handover,
  widened: readonly Selection[],
): string[] {
  const { inventory, workload: old } = situation;
  const isBudget = ({ kind, namespace }: KubeObject) =>
    kind === 'PodDisruptionBudget' && namespace === old.object.namespace;
  const budgets = [...inventory.objects, ...arriving]
    .filter(isBudget)
    .filter(({ field }) => field.get('spec', 'selector').isSet)
    .map(
      (object) => widened.find(({ ref }) => isSameRef(ref, refTo(object))) ?? Selection.of(object),
    );
  const over = ({ pod }: Workload) => budgets.filter((each) => each.selects(pod.labels));
  const doubled = [old, successor.workload].filter(
    (each) => over(each).length > Math.max(1, inventory.budgetsOf(each).length),
  );
  const isStaying = ({ ref }: Selection) =>
    !inventory.budgetsOf(old).some(({ object }) => isSameRef(refTo(object), ref)) ||
    widened.some((each) => isSameRef(each.ref, ref));
  return sentences(
    ...doubled.map(
      (each) =>
        `The pods of ${titleOf(each.object)} would be under ${list(unique(over(each).map(({ title }) => title)))}, and could not be evicted.`,
    ),
    inventory.budgetsOf(old).length > 0 &&
      !over(successor.workload).some(isStaying) &&
      `${titleOf(old.object)} has a budget, and ${titleOf(successor.workload.object)} would have none.`,
    ...coverageFaults([{ selections: widened, pods: [old.pod.labels] }], situation),
  );
}

/** Dry-runs the new routes, since ingress-nginx, for one, refuses a duplicate host and path. */
async function admissionFault(
  routes: readonly KubeObject[],
  cluster: Cluster,
): Promise<string | undefined> {
  if (routes.length === 0) return undefined;
  try {
    const manifests = listOf(routes.map(({ field }) => field.value));
    await cluster.kubectl(['create', '--dry-run=server', '--filename=-'], manifests);
    return undefined;
  } catch (error) {
    if (!(error instanceof CommandError)) throw error;
    if (/cannot create resource/.test(error.stderr)) return undefined;
    return `The cluster would not take the new route beside the old: ${error.message} Without one in --to, the old route is repointed instead.`;
  }
}
