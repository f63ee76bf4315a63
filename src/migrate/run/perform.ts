import { isDeepStrictEqual } from 'node:util';
import { type Field, fieldOf, type Mapping } from '../../base/field.ts';
import { InputError } from '../../base/problem.ts';
import { sizeOf } from '../../kube/workloads/workload-status.ts';
import type { Cluster } from '../cluster.ts';
import { revisionsOf } from '../commands.ts';
import {
  immutableFieldsOf,
  isSameRef,
  listOf,
  manifestOf,
  refOf,
  withImmutableFields,
} from '../objects.ts';
import { type Action, type ActionOf, formatRef, type Ref, titleOfRef } from '../step.ts';
import { deployRelease, restoreRelease, uninstallRelease } from './helm.ts';
import type { Journal } from './journal.ts';
import { verify, type WaitOptions } from './verify.ts';

const MANAGER = 'seatrial';
const DELETE_FLAGS = ['--ignore-not-found', '--wait=false'];

export interface Run {
  readonly cluster: Cluster;
  readonly journal: Journal;
  readonly wait: WaitOptions;
}

/** Carries out an action, or whatever part of it an earlier run did not finish. */
export async function perform(action: Action, run: Run): Promise<void> {
  const { cluster } = run;
  switch (action.type) {
    case 'patch':
      return patch(action.ref, action.patch, cluster);
    case 'create':
      return create(action.objects, run);
    case 'delete':
      await cluster.kubectl(['delete', ...action.refs.map(formatRef), ...DELETE_FLAGS]);
      return;
    case 'orphan':
      return orphan(action, run);
    case 'recreate':
      return recreate(action, run);
    case 'sweep':
      return sweep(action, cluster);
    case 'scale': {
      const like = action.like && (await cluster.get(action.like));
      const replicas = like ? sizeOf(like) : action.replicas;
      return patch(action.ref, { spec: { replicas } }, cluster);
    }
    case 'helm-deploy':
      return deployRelease(action, cluster);
    case 'helm-uninstall':
      return uninstallRelease(action, cluster);
    case 'helm-restore':
      return restoreRelease(action, cluster);
  }
}

async function patch(ref: Ref, change: Mapping, cluster: Cluster): Promise<void> {
  await sendPatch(ref, change, cluster, `--field-manager=${MANAGER}`);
  const owners = (await cluster.get(ref))?.get('metadata', 'managedFields').items() ?? [];
  const others = owners.filter((owner) => owner.get('manager').value !== MANAGER);
  if (others.length < owners.length) await setFieldOwners(ref, others, cluster);
}

/**
 * Whoever writes a field comes to own it, and a server-side apply that later changes it, as Helm 4's
 * does, is refused for the conflict. So we own nothing, and the earlier owners keep what they had.
 */
async function setFieldOwners(ref: Ref, owners: readonly Field[], cluster: Cluster): Promise<void> {
  // The API server reads an empty list as no change, and one empty entry as no owners.
  const managedFields = owners.length > 0 ? owners.map(({ value }) => value) : [{}];
  await sendPatch(ref, { metadata: { managedFields } }, cluster);
}

async function sendPatch(ref: Ref, change: Mapping, cluster: Cluster, ...flags: string[]) {
  const body = `--patch=${JSON.stringify(change)}`;
  await cluster.kubectl(['patch', formatRef(ref), '--type=merge', ...flags, body]);
}

async function create(objects: readonly Mapping[], { cluster, wait }: Run): Promise<void> {
  const live = await cluster.getAll(listOf(objects));
  const leaving = live.filter((each) => each.get('metadata', 'deletionTimestamp').isSet);
  for (const each of leaving) await verify({ type: 'gone', ref: refOf(each) }, cluster, wait);
  for (const object of objects) {
    const manifest = fieldOf(object);
    const ref = refOf(manifest);
    if (!live.some((each) => isSameRef(refOf(each), ref) && !leaving.includes(each)))
      await cluster.kubectl(['create', '--filename=-', `--field-manager=${MANAGER}`], object);
    await setFieldOwners(ref, manifest.get('metadata', 'managedFields').items(), cluster);
  }
}

async function orphan(
  { ref, identity }: ActionOf<'orphan'>,
  { cluster, journal, wait }: Run,
): Promise<void> {
  const live = await cluster.get(ref);
  // With another selector, it is the workload from the other side of this step, and must stay.
  if (!live || !isDeepStrictEqual(immutableFieldsOf(live), identity)) return;
  await journal.write({}, manifestOf(live));
  await cluster.kubectl(['delete', formatRef(ref), '--cascade=orphan', ...DELETE_FLAGS]);
  await verify({ type: 'gone', ref }, cluster, wait);
}

/** Recreates the workload as it was when deleted, and so at the size its autoscaler gave it. */
async function recreate({ ref, identity }: ActionOf<'recreate'>, run: Run): Promise<void> {
  const live = await run.cluster.get(ref);
  const isStaying = live && !live.get('metadata', 'deletionTimestamp').isSet;
  if (isStaying && !isDeepStrictEqual(immutableFieldsOf(live), identity))
    throw new InputError(
      `Something else has created ${titleOfRef(ref)} again, with another selector. Stop it from doing so, and roll back.`,
    );
  const { held } = run.journal.state;
  if (held) await create([withImmutableFields(fieldOf(held), identity)], run);
}

/** Deletes the revisions that the new selector does not match, which nothing else would remove. */
async function sweep({ ref, selectors }: ActionOf<'sweep'>, cluster: Cluster): Promise<void> {
  const isLeftOver = (revision: Field) => {
    const labels = revision.get('metadata', 'labels');
    const hash = ['pod-template-hash', 'controller-revision-hash', 'controller.kubernetes.io/hash']
      .map((key) => labels.get(key).text())
      .find(Boolean);
    return (
      refOf(revision).name === `${ref.name}-${hash}` &&
      !revision.get('metadata', 'ownerReferences').isSet &&
      !revision.get('spec', 'replicas').count() &&
      !revision.get('status', 'replicas').count()
    );
  };
  for (const selector of selectors) {
    const leftovers = (await cluster.list(revisionsOf(ref.kind), selector)).filter(isLeftOver);
    const names = leftovers.map(refOf).map(formatRef);
    if (names.length > 0) await cluster.kubectl(['delete', ...names, '--ignore-not-found']);
  }
}
