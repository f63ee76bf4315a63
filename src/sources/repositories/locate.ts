import { resolve } from 'node:path';
import { getOrCreate } from '../../base/collections.ts';
import type { Field } from '../../base/field.ts';
import { folderOf, isInside } from '../../base/paths.ts';
import { redactAddress } from '../../base/redaction/addresses.ts';
import { locationOf } from '../../base/source-file.ts';
import { Unseen } from '../../base/unseen.ts';
import type { LoadContext, LoadOptions } from '../context.ts';
import { identityOf } from './address.ts';
import { mappedChart, OTHER_VERSION } from './chart-shelf.ts';
import { Checkout } from './checkout.ts';
import { NO_SUCH_VERSION } from './failures.ts';
import { mappedCheckout } from './mapped.ts';
import { remoteChart, remoteRevision } from './remote.ts';
import { ThisRepository } from './this-repository.ts';

const TAKEN_FOR_THIS = new Unseen(
  'guessed',
  'Repositories that were taken for this one, since their paths are here; if one is not, name its checkout with --source URL=DIR',
);
const OTHER_REVISION = new Unseen(
  'guessed',
  'Pinned revisions that are not what is checked out; the files on disk were read in their place',
);

export interface GitSource {
  /** It is undefined for the repository that the deploying object itself is in. */
  readonly url: string | undefined;
  readonly revision?: string | undefined;
  /** The paths that are wanted from it. They tell whether an unknown URL means this repository, which without any it does not. */
  readonly paths: readonly string[];
  readonly declaredAt: Field;
}

export interface ChartSource {
  /** A chart repository, by HTTP or with `oci://`. The chart's name is no part of it. */
  readonly url: string;
  readonly name: string;
  /** A version or a range. Without one, the newest is meant. */
  readonly version?: string | undefined;
  readonly declaredAt: Field;
}

/** What one load has learnt. Thousands of objects may ask about the same few repositories. */
interface Known {
  readonly byTop: Map<string, ThisRepository>;
  readonly byFile: Map<string, ThisRepository>;
  /** The first spelling of each repository, so that the report names it once. */
  readonly names: Map<string, string>;
}

const known = new WeakMap<LoadOptions, Known>();

/**
 * Returns the top folder of a git repository's checkout.
 * @throws InputError
 */
export async function locateRepository(
  source: GitSource,
  context: LoadContext,
): Promise<string | Unseen> {
  const { url, revision = '', paths, declaredAt } = source;
  const around = repositoryAround(declaredAt.locate().file.name, context);
  if (url === undefined) return around.top;

  const identity = identityOf(url);
  const name = getOrCreate(knownTo(context).names, identity, () => redactAddress(url));
  const mapped = mappedCheckout(url, context.options);
  const checked = checkedRepository(around, context);
  let found =
    mapped === undefined
      ? [around, checked].find((each) => each.hasRemote(identity))
      : repositoryAt(mapped, context);
  if (!found) {
    const likeness = await checked.likenessTo(identity, paths);
    if (likeness !== 'likely') {
      const remote = await remoteRevision(url, revision || 'HEAD', context);
      if (typeof remote === 'string') return remote;
      if (likeness === 'none' || context.options.allowRemote) {
        const subject = remote === NO_SUCH_VERSION && revision ? `${revision} of ${name}` : name;
        return remote.about(subject, locationOf(declaredAt.locate()));
      }
    }
    context.unseen.push(TAKEN_FOR_THIS.about(name));
    found = checked;
  }
  if (!(await found.checkout.standsFor(revision)))
    context.unseen.push(OTHER_REVISION.about(`${revision} of ${name}`));
  return found.top;
}

/**
 * Returns the folder that holds a chart's Chart.yaml.
 * @throws InputError
 */
export async function locateChart(
  source: ChartSource,
  context: LoadContext,
): Promise<string | Unseen> {
  const { url, name, version: range = '', declaredAt } = source;
  const mapped = mappedChart({ url, name, range }, context);
  if (!mapped) {
    const remote = await remoteChart({ url, name, range }, context);
    if (typeof remote === 'string') return remote;
    const what = remote === NO_SUCH_VERSION ? `${`${name} ${range}`.trim()} from ` : '';
    return remote.about(`${what}${redactAddress(url)}`, locationOf(declaredAt.locate()));
  }
  if (!mapped.isInRange)
    context.unseen.push(OTHER_VERSION.about(`${name} ${range} (found ${mapped.version})`));
  return mapped.folder;
}

function knownTo({ options }: LoadContext): Known {
  return getOrCreate(known, options, () => ({
    byTop: new Map(),
    byFile: new Map(),
    names: new Map(),
  }));
}

function repositoryAt(top: string, context: LoadContext): ThisRepository {
  const { exported } = context.options;
  return getOrCreate(
    knownTo(context).byTop,
    top,
    () => new ThisRepository(top, new Checkout(top === exported?.tree ? exported.repository : top)),
  );
}

function repositoryAround(file: string, context: LoadContext): ThisRepository {
  return getOrCreate(knownTo(context).byFile, file, () =>
    repositoryAt(context.boundaryOf(folderOf(resolve(context.options.cwd, file))), context),
  );
}

/** An object from a mapped or fetched source may point back at the repository that is being checked. */
function checkedRepository(around: ThisRepository, context: LoadContext): ThisRepository {
  const { named = [], cwd } = context.options;
  const isChecked = named.some((path) => isInside(around.top, path) || isInside(path, around.top));
  return isChecked ? around : repositoryAround(named[0] ?? cwd, context);
}
