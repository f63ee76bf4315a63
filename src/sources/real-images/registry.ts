import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { moveIntoCache, withCacheWorkFolder } from '../repositories/cache.ts';
import { describedImages } from './cache-places.ts';
import { type Description, DESCRIPTION, digestOf, parsed } from './description.ts';
import { type Downloader, MissingProgram } from './downloader.ts';
import { ImageFailure } from './failures.ts';
import type { ImageOrigin } from './origin.ts';
import { type Puller, PULLERS } from './pullers.ts';
import type { Reference } from './reference.ts';

const entryOf = ({ full }: Reference) =>
  join(describedImages(), digestOf(Buffer.from(full)).replace(':', '-'));

function lastDescribed(reference: Reference): Description | undefined {
  try {
    return parsed(DESCRIPTION, readFileSync(entryOf(reference)));
  } catch {
    return undefined;
  }
}

/** Returns an image as it was last pulled, for a run that may not ask a registry. */
export function cachedImage(reference: Reference): ImageOrigin | undefined {
  const description = lastDescribed(reference);
  const reason = 'the cache lacks a layer that is needed; fetch it with --pull';
  return description && { description, store: () => Promise.reject(new ImageFailure(reason)) };
}

/**
 * Asks for an image again, unless a digest says that the cache has it.
 * @throws ImageFailure
 * @throws InputError If the cache cannot be written.
 */
export async function pulledImage(
  reference: Reference,
  downloader: Downloader,
): Promise<ImageOrigin> {
  const originOf = (description: Description): ImageOrigin => ({
    description,
    store: (layer) => withPuller(reference, downloader, (each) => each.store(layer, description)),
  });
  const cached = lastDescribed(reference);
  if (cached && reference.digest) return originOf(cached);
  try {
    const description = await withPuller(reference, downloader, (each) => each.describe());
    await withCacheWorkFolder(async (folder) => {
      writeFileSync(join(folder, 'description'), JSON.stringify(description));
      moveIntoCache(join(folder, 'description'), entryOf(reference));
    });
    return originOf(description);
  } catch (error) {
    if (!cached || !(error instanceof ImageFailure)) throw error;
    return { ...originOf(cached), isStale: true };
  }
}

async function withPuller<Result>(
  reference: Reference,
  downloader: Downloader,
  use: (puller: Puller) => Promise<Result>,
): Promise<Result> {
  for (const pullerOf of PULLERS) {
    try {
      return await use(pullerOf(reference, downloader));
    } catch (error) {
      if (!(error instanceof MissingProgram)) throw error;
    }
  }
  throw new ImageFailure('none of crane, skopeo, docker and podman is on PATH');
}
