import { join, posix } from 'node:path';
import type { Field } from '../../base/field.ts';
import { isInside, objectionToReading } from '../../base/paths.ts';
import { InputError } from '../../base/problem.ts';
import { locationOf } from '../../base/source-file.ts';
import { Unseen } from '../../base/unseen.ts';
import { LoadContext } from '../context.ts';
import { locateChart, locateRepository } from '../repositories/locate.ts';

const OCI = 'oci://';

/** Where the files of a source are on this machine. */
export interface Checkout {
  /** The folder that no path may leave, and that a path with a leading slash counts from. */
  readonly top: string;
  readonly folder: string;
  /** Whether it is known to be what Argo CD reads, so that a file that it lacks is a fault. */
  readonly isCertain: boolean;
}

/**
 * @param path The path in a git repository that is wanted, from its top.
 * @throws InputError
 */
export async function checkoutOf(
  source: Field,
  path: string,
  context: LoadContext,
): Promise<Checkout | Unseen> {
  const url = source.get('repoURL').text() ?? '';
  const revision = source.get('targetRevision').scalarAsText() || undefined;
  const declaredAt = source.get('repoURL');
  const chart = chartOf(url, source.get('chart').text());
  const own = new LoadContext(context.options);
  const top = await (chart
    ? locateChart({ ...chart, version: revision, declaredAt }, own)
    : locateRepository({ url, revision, paths: [posix.join('.', path)], declaredAt }, own));
  context.unseen.push(...own.unseen);
  context.problems.push(...own.problems);
  if (top instanceof Unseen) return top;
  return {
    top,
    folder: chart ? top : confined(join(top, path), top, source.get('path')),
    isCertain: !own.unseen.some(({ code }) => code === 'guessed'),
  };
}

/** A `chart` source names an OCI registry without a scheme, and an `oci://` source ends in its artifact's name. */
function chartOf(url: string, name: string | undefined): { url: string; name: string } | undefined {
  if (name) return { url: url.includes('://') ? url : `${OCI}${url}`, name };
  return url.startsWith(OCI) ? { url: posix.dirname(url), name: posix.basename(url) } : undefined;
}

/** @throws InputError If the path leaves the checkout, which Argo CD refuses too. */
export function confined(path: string, top: string, namedAt: Field): string {
  const objection = isInside(top, path)
    ? objectionToReading(path, top)
    : 'it is outside the repository';
  if (!objection) return path;
  throw new InputError(
    `What this path names was not read: ${objection}.`,
    locationOf(namedAt.locate()),
  );
}
