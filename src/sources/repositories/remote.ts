import { InputError } from '../../base/problem.ts';
import { redactAddress } from '../../base/redaction/addresses.ts';
import { Unseen } from '../../base/unseen.ts';
import type { LoadContext } from '../context.ts';
import { keyOfRepository, lastFetched, rememberFetched } from './cache.ts';
import type { Downloads } from './downloads.ts';
import { ELSEWHERE, NOT_FETCHABLE } from './failures.ts';
import {
  fetchableGitUrl,
  isCommit,
  isDigest,
  isFetchableChart,
  type WantedChart,
} from './fetchable.ts';
import { isExactVersion } from './versions.ts';

const NOT_RENEWED = new Unseen(
  'guessed',
  'Sources that could not be fetched again, and were read as they are in the cache',
);

interface Wanted {
  readonly url: string;
  readonly key: string;
  /** Whether it always means the same files, as a commit does and a branch does not. */
  readonly isFixed: boolean;
  fetch(downloads: Downloads): Promise<string | Unseen>;
}

/** Returns a chart's folder in the cache. The caller gives an `Unseen` its subject. */
export async function remoteChart(
  chart: WantedChart,
  context: LoadContext,
): Promise<string | Unseen> {
  if (!isFetchableChart(chart)) return NOT_FETCHABLE;
  const { url, name, range } = chart;
  return cachedOrFetched(
    {
      url,
      key: keyOfRepository(url, 'chart', name, range),
      isFixed: isExactVersion(range) || isDigest(range),
      fetch: async (downloads) => (await import('./fetch-chart.ts')).fetchChart(chart, downloads),
    },
    context,
  );
}

/** Returns the folder in the cache that has a revision's files. The caller gives an `Unseen` its subject. */
export async function remoteRevision(
  written: string,
  revision: string,
  context: LoadContext,
): Promise<string | Unseen> {
  const url = fetchableGitUrl(written);
  if (url === undefined) return NOT_FETCHABLE;
  return cachedOrFetched(
    {
      url,
      key: keyOfRepository(url, 'git', revision),
      isFixed: isCommit(revision),
      fetch: async (downloads) =>
        (await import('./fetch-git.ts')).fetchRevision(url, revision, downloads),
    },
    context,
  );
}

async function cachedOrFetched(wanted: Wanted, context: LoadContext): Promise<string | Unseen> {
  const { url, key, isFixed } = wanted;
  const cached = lastFetched(key);
  if (!context.options.allowRemote || (cached && isFixed)) return cached ?? ELSEWHERE;

  const downloads = (await import('./downloads.ts')).Downloads.of(context.options);
  const fetched = await downloads.once(key, async () => {
    try {
      const folder = await wanted.fetch(downloads);
      if (typeof folder === 'string') await rememberFetched(key, folder);
      return folder;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return new Unseen('release-not-followed', `Sources that were not fetched (${error.message})`);
    }
  });
  if (typeof fetched === 'string' || cached === undefined) return fetched;
  context.unseen.push(NOT_RENEWED.about(redactAddress(url)));
  return cached;
}
