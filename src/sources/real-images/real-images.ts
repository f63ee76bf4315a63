import { getOrCreate } from '../../base/collections.ts';
import { LIMITS } from '../../base/limits.ts';
import type { Image } from '../../container/image.ts';
import type { Word } from '../../container/text.ts';
import { parseImageReference } from '../../kube/objects/image-reference.ts';
import type { Container } from '../../kube/pods/container.ts';
import type { LoadContext, LoadOptions } from '../context.ts';
import { type Members, membersOf } from './archive-members.ts';
import { imageInArchive } from './archive.ts';
import { Downloader } from './downloader.ts';
import { BadImage, failureIn, ImageFailure, NOT_RENEWED, notRead } from './failures.ts';
import { ImageFiles } from './image-files.ts';
import type { ImageOrigin } from './origin.ts';
import { type ImageUse, realImage } from './real-image.ts';
import { referenceOf } from './reference.ts';
import { cachedImage, pulledImage } from './registry.ts';

/** What the loads of one run share, so that a fix or an earlier version fetches nothing again. */
class Fetches {
  readonly downloader = new Downloader();
  readonly archives = new Map<string, Promise<Members>>();
  readonly origins = new Map<string, Promise<ImageOrigin | ImageFailure>>();
}

const byRun = new WeakMap<object, Fetches>();

/** An image that a container or a Dockerfile names. */
interface Wanted {
  readonly written: string;
  readonly archive: string | undefined;
  /** It is set until the image has been opened. */
  open?: (() => Promise<ImageOrigin | ImageFailure>) | undefined;
  read?: { readonly origin: ImageOrigin; readonly files: ImageFiles };
  failure?: ImageFailure;
}

/**
 * The images in archives, registries and the cache. Inspection cannot wait for a download, so it gets
 * what is at hand, and is repeated for as long as `fetchWanted` brings more.
 */
export class RealImages {
  readonly #wanted = new Map<string, Wanted>();
  readonly #fetches: Fetches;
  /** The repositories whose real image took the place of a guessed Dockerfile. */
  readonly replacedGuesses = new Set<string>();

  constructor(private readonly options: LoadOptions) {
    this.#fetches = getOrCreate(byRun, options.run ?? options, () => new Fetches());
  }

  /**
   * An archive comes first, as it is today's build. A Dockerfile comes before a registry, which has
   * yesterday's, unless the Dockerfile is only a guess.
   */
  imageOf({ image: written, field }: Container, built: Image | undefined): Image | undefined {
    const archive = this.#archiveOf(written);
    if (!archive && built && !built.guess) return built;
    const at = field.get('image');
    const wanted = this.#want(written, archive);
    const image = this.#imageOf(wanted, { at, built: archive ? built : undefined });
    if (!image || (built && image.unseen)) return built;
    if (built?.guess) this.replacedGuesses.add(parseImageReference(written).repository);
    return image;
  }

  /** Returns undefined for a base that cannot be read in full, which leaves it to the built-in table. */
  baseOf({ value, at }: Word): Image | undefined {
    if (value === 'scratch') return undefined;
    const image = this.#imageOf(this.#want(value, this.#archiveOf(value)), { at, isBase: true });
    return image?.unseen ? undefined : image;
  }

  /** Fetches what inspection has asked for and not got. Returns whether to inspect again. */
  async fetchWanted(): Promise<boolean> {
    const news = await Promise.all(
      [...this.#wanted.values()].map(async (wanted) => {
        const { open, read } = wanted;
        if (!open) return read?.files.fetchWanted();
        wanted.open = undefined;
        const origin = await open();
        if (origin instanceof ImageFailure) wanted.failure = origin;
        else wanted.read = readingOf(origin, wanted);
        return wanted.read !== undefined;
      }),
    );
    return news.includes(true);
  }

  /** Records each image that was not read, or not in full. */
  reportTo(context: LoadContext): void {
    for (const { written, archive, read, failure = read?.files.failure } of this.#wanted.values()) {
      const file = archive && context.nameOf(archive);
      if (file && failure instanceof BadImage) {
        const message = `The image ${nameOf(written)} was not read from this archive, since ${failure.message}.`;
        context.problems.push({ message, location: { file } });
      } else if (failure) context.unseen.push(notRead(failure).about(file ?? written));
      if (read?.origin.isStale) context.unseen.push(NOT_RENEWED.about(written));
    }
  }

  #archiveOf(written: string): string | undefined {
    return this.options.images.find(({ matches }) => matches(written))?.archive;
  }

  #imageOf({ written, read }: Wanted, use: Omit<ImageUse, 'name'>): Image | undefined {
    return (
      read && realImage(read.origin.description, read.files, { ...use, name: nameOf(written) })
    );
  }

  #want(written: string, archive: string | undefined): Wanted {
    return getOrCreate(this.#wanted, written, () => {
      const wanted = { written, archive };
      const { archives, origins, downloader } = this.#fetches;
      const once = (key: string, open: () => Promise<ImageOrigin>) => ({
        ...wanted,
        open: () => getOrCreate(origins, key, () => open().catch(failureIn)),
      });
      if (archive)
        return once(`${archive}\0${written}`, async () =>
          imageInArchive(await getOrCreate(archives, archive, () => membersOf(archive)), written),
        );
      const reference = referenceOf(written);
      if (reference && this.options.pull)
        return once(reference.full, () => pulledImage(reference, downloader));
      const cached = reference && cachedImage(reference);
      return cached ? { ...wanted, read: readingOf(cached, wanted) } : wanted;
    });
  }
}

function readingOf(origin: ImageOrigin, { archive }: Pick<Wanted, 'archive'>) {
  const mostBytes = archive ? LIMITS.imageUnpackedBytes : LIMITS.imageBytes;
  return { origin, files: new ImageFiles(origin, mostBytes) };
}

/** The tag is left out, so that a baseline still knows a finding after the next build. */
function nameOf(written: string): string {
  return parseImageReference(written).repository;
}
