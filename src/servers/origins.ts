import { posix } from 'node:path';
import type { Files, Trace } from '../container/files.ts';
import type { Image } from '../container/image.ts';

/**
 * Returns a path, and then each place that it may have been copied from. The `commands` of each
 * place's files are what may have built it there. A place in the build context is given in the whole
 * repository, since what is built before `docker build` needs source that the context leaves out.
 */
export function originsOf(files: Files, path: string, { repository }: Image): Trace[] {
  return files
    .traces(path)
    .map((trace) =>
      trace.files.isRepository && repository
        ? { files: repository.files, path: posix.join(repository.path, trace.path) }
        : trace,
    );
}
