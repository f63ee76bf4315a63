import { join, relative } from 'node:path';
import { isInside, statOf } from '../../base/paths.ts';
import type { LoadOptions, MappedSource } from '../context.ts';
import { identityOf, serverOf } from './address.ts';

/** Returns the checkout that the user has named for a git repository. */
export function mappedCheckout(url: string, options: LoadOptions): string | undefined {
  const identity = identityOf(url);
  const same = (options.sources ?? []).filter((source) => identityOf(source.url) === identity);
  return foldersOf(same, url, options)[0];
}

/** Returns the folders that the user has named for a chart's repository, or for any start of its address. The longest comes first. */
export function mappedChartFolders(url: string, name: string, options: LoadOptions): string[] {
  const identity = `${identityOf(url)}/${name.toLowerCase()}/`;
  const covering = (options.sources ?? [])
    .filter((source) => identity.startsWith(`${identityOf(source.url)}/`))
    .filter((source) => serverOf(source.url) === serverOf(url))
    .toSorted((a, b) => identityOf(b.url).length - identityOf(a.url).length);
  return foldersOf(covering, url, options);
}

function foldersOf(
  sources: readonly MappedSource[],
  url: string,
  { exported }: LoadOptions,
): string[] {
  const onSamePort = sources.filter((source) => serverOf(source.url) === serverOf(url));
  return [...new Set([...onSamePort, ...sources])].map(({ folder }) => {
    if (!exported || !isInside(exported.repository, folder)) return folder;
    // A folder that is in no commit, such as a checkout that git ignores, is taken as it is now.
    const earlier = join(exported.tree, relative(exported.repository, folder));
    return statOf(earlier) ? earlier : folder;
  });
}
