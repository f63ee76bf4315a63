import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isMapping } from '../../base/field.ts';
import { RENDER_ENV, runProgram } from '../../base/program.ts';
import { Unseen } from '../../base/unseen.ts';
import { parseAddress } from './address.ts';
import { withCacheWorkFolder } from './cache.ts';
import type { Downloads } from './downloads.ts';
import { NO_SUCH_VERSION, NOT_FETCHABLE } from './failures.ts';
import { aliasIn, isDigest, type WantedChart } from './fetchable.ts';
import { unpackedChart } from './unpack.ts';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const UNKNOWN_ALIAS = new Unseen(
  'release-not-followed',
  'Sources that were not fetched, since helm knows no repository of that name; add it with `helm repo add`',
);

/**
 * Pulls a chart with the user's helm, and returns its folder in the cache.
 * @throws InputError
 */
export function fetchChart(wanted: WantedChart, downloads: Downloads): Promise<string | Unseen> {
  return withCacheWorkFolder(async (scratch) => {
    const outcome = await pull(wanted, scratch, downloads);
    if (outcome instanceof Unseen) return outcome;
    const archive = readdirSync(scratch, { withFileTypes: true }).find((entry) => entry.isFile());
    return archive ? unpackedChart(join(scratch, archive.name)) : NO_SUCH_VERSION;
  });
}

async function pull(
  { url, name, range }: WantedChart,
  scratch: string,
  downloads: Downloads,
): Promise<string | Unseen> {
  const ownCaches = {
    ...RENDER_ENV,
    HELM_REPOSITORY_CACHE: join(scratch, 'indexes'),
    HELM_CONTENT_CACHE: join(scratch, 'content'),
  };
  const helm = (args: string[], server = url, env = {}) =>
    downloads.run(server, { program: 'helm', args, cwd: scratch, env: { ...ownCaches, ...env } });
  const command = ['pull', ...(range === '' || isDigest(range) ? [] : [`--version=${range}`])];

  const { scheme, host } = parseAddress(url);
  if (scheme === 'oci') {
    const reference = `${withoutEndSlash(url)}/${name}${isDigest(range) ? `@${range}` : ''}`;
    // A registry on this machine seldom has a certificate, so docker too talks plain HTTP to one.
    const isLocal = LOOPBACK.test(host);
    const first = await helm([...command, ...(isLocal ? ['--plain-http'] : []), '--', reference]);
    if (!isLocal || !(first instanceof Unseen)) return first;
    const second = await helm([...command, '--', reference]);
    return second instanceof Unseen ? first : second;
  }

  // Only a repository that is pulled from by its name gets the credentials of `helm repo add`.
  const alias = aliasIn(url);
  const added = (await addedRepositories(scratch, downloads)).find((each) =>
    alias === undefined ? withoutEndSlash(each.url) === withoutEndSlash(url) : each.name === alias,
  );
  if (added) {
    const updated = await helm(['repo', 'update', '--', added.name], added.url);
    if (updated instanceof Unseen) return updated;
    return helm([...command, '--', `${added.name}/${name}`], added.url);
  }
  if (alias !== undefined) return UNKNOWN_ALIAS;
  if (isDigest(range)) return NOT_FETCHABLE;
  // With the user's list, helm would ask for the index of each repository on it.
  const withoutList = { HELM_REPOSITORY_CONFIG: join(scratch, 'indexes', 'none.yaml') };
  return helm([...command, `--repo=${url}`, '--', name], url, withoutList);
}

async function addedRepositories(
  cwd: string,
  downloads: Downloads,
): Promise<{ name: string; url: string }[]> {
  const output = await downloads.once('helm repo list', async () => {
    const outcome = await runProgram('helm', ['repo', 'list', '--output=json'], {
      cwd,
      env: RENDER_ENV,
    });
    return outcome.type === 'done' ? outcome.output : '[]';
  });
  try {
    const listed: unknown = typeof output === 'string' ? JSON.parse(output) : [];
    return [listed]
      .flat()
      .filter(isMapping)
      .map(({ name, url }) => ({ name: String(name), url: String(url) }));
  } catch {
    return [];
  }
}

function withoutEndSlash(url: string): string {
  return url.endsWith('/') ? url.slice(0, -1) : url;
}
