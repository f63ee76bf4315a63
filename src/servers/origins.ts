import { posix } from 'node:path';
import { type Files, resolvePath, type Trace } from '../container/files.ts';
import type { Image } from '../container/image.ts';
import type { Launch } from '../container/launch.ts';
import { DEFAULT_PATH } from '../container/shell/paths.ts';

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

/** Returns where the program of a launch may be, in the order in which it is looked for. */
export function pathsOfProgram({ argv, folder, environment }: Launch): string[] {
  const program = argv[0]?.value ?? '';
  if (program.includes('/')) return [resolvePath(folder, program)];
  const folders = [environment.get('PATH')?.value ?? '', DEFAULT_PATH].join(':').split(':');
  return [...new Set(folders)]
    .filter((each) => each.startsWith('/'))
    .map((each) => resolvePath(each, program));
}
