import { isDeepStrictEqual } from 'node:util';
import { type Field, fieldOf, type Mapping } from '../../base/field.ts';
import { InputError } from '../../base/problem.ts';
import { sizeOf } from '../../kube/workloads/workload-status.ts';
import type { Cluster } from '../cluster.ts';
import { revisionsOf } from '../commands.ts';
import { identityOf, isSame, manifestOf, refOf, withIdentity } from '../objects.ts';
import { type Action, type ActionOf, type Ref, spellRef, titleOfRef } from '../step.ts';
import { deployRelease, restoreRelease, uninstallRelease } from './helm.ts';
import type { Journal } from './journal.ts';
import { type Patience, verify } from './verify.ts';

const MANAGER = 'seatrial';

export interface Run {
  readonly cluster: Cluster;
  readonly journal: Journal;
  readonly patience: Patience;
}

/** Carries an action out, or what is left of it. */
export async function perform(action: Action, run: Run): Promise<void> {
  const { cluster } = run;
  switch (action.type) {
    case 'patch':
      return patch(action.ref, action.patch, cluster);
    case 'create':
      return create(action.objects, run);
    case 'delete':
      await cluster.kubectl([
        'delete',
        ...action.refs.map(spellRef),
        '--ignore-not-found',
        '--wait=false',
      ]);
      return;
    case 'orphan':
      return orphan(action, run);
    case 'recreate':
      return recreate(action, run);
    case 'sweep':
      return sweep(action, cluster);
    case 'scale': {
      const like = action.like && (await cluster.get(action.like));
      return patch(
        action.ref,
        { spec: { replicas: like ? sizeOf(like) : action.replicas } },
        cluster,
      );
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
  await cluster.kubectl([
    'patch',
    spellRef(ref),
    '--type=merge',
    `--field-manager=${MANAGER}`,
    `--patch=${JSON.stringify(change)}`,
  ]);
  const owners = (await cluster.get(ref))?.get('metadata', 'managedFields').items() ?? [];
  const others = owners.filter((owner) => owner.get('manager').value !== MANAGER);
  if (others.length < owners.length) await setOwners(ref, others, cluster);
}

/**
 * Whoever writes a field comes to own it, and a server-side apply that later changes it, as Helm 4's
 * does, is refused for the conflict. So we own nothing, and the earlier owners keep what they had.
 */
async function setOwners(ref: Ref, owners: readonly Field[], cluster: Cluster): Promise<void> {
  // An empty list is taken for no change, and a list of one empty entry for none.
  const managedFields = owners.length > 0 ? owners.map(({ value }) => value) : [{}];
  await cluster.kubectl([
    'patch',
    spellRef(ref),
    '--type=merge',
    `--patch=${JSON.stringify({ metadata: { managedFields } })}`,
  ]);
}

async function create(objects: readonly Mapping[], { cluster, patience }: Run): Promise<void> {
  const live = await cluster.getAll({ apiVersion: 'v1', kind: 'List', items: objects });
  const leaving = live.filter((each) => each.get('metadata', 'deletionTimestamp').isSet);
  for (const each of leaving) await verify({ type: 'gone', ref: refOf(each) }, cluster, patience);
  for (const object of objects) {
    const manifest = fieldOf(object);
    const ref = refOf(manifest);
    if (!live.some((each) => isSame(refOf(each), ref) && !leaving.includes(each)))
      await cluster.kubectl(['create', '--filename=-', `--field-manager=${MANAGER}`], object);
    await setOwners(ref, manifest.get('metadata', 'managedFields').items(), cluster);
  }
}

async function orphan(
  { ref, identity }: ActionOf<'orphan'>,
  { cluster, journal, patience }: Run,
): Promise<void> {
  const live = await cluster.get(ref);
  // With another selector it is the one that this step would lead to, or the one that it came from.
  if (!live || !isDeepStrictEqual(identityOf(live), identity)) return;
  await journal.write({}, manifestOf(live));
  await cluster.kubectl([
    'delete',
    spellRef(ref),
    '--cascade=orphan',
    '--ignore-not-found',
    '--wait=false',
  ]);
  await verify({ type: 'gone', ref }, cluster, patience);
}

/** From the object as it was deleted, and so at the size that an autoscaler had given it. */
async function recreate({ ref, identity }: ActionOf<'recreate'>, run: Run): Promise<void> {
  const live = await run.cluster.get(ref);
  const isStaying = live && !live.get('metadata', 'deletionTimestamp').isSet;
  if (isStaying && !isDeepStrictEqual(identityOf(live), identity))
    throw new InputError(
      `Something else has created ${titleOfRef(ref)} again, with another selector. Stop it from doing so, and roll back.`,
    );
  const { held } = run.journal.state;
  if (held) await create([withIdentity(fieldOf(held), identity)], run);
}

/** The revisions that the new selector does not match, which nothing would ever remove. */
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
    if (leftovers.length > 0)
      await cluster.kubectl([
        'delete',
        ...leftovers.map(refOf).map(spellRef),
        '--ignore-not-found',
      ]);
  }
}
