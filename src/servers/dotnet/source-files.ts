import { posix } from 'node:path';
import { unreadable, Unseen } from '../../base/unseen.ts';
import { matchesShellPattern } from '../../base/wildcard.ts';
import { isKnown, type Text } from '../../container/text.ts';
import { filesUnder } from './find-project.ts';
import { type Project, PROJECT_FILE, projectAt } from './project.ts';

/** The C# of a project and of the projects that it refers to. */
export interface SourceFiles {
  /** The files of the project itself, one of which has the entry point. */
  readonly own: readonly Text[];
  readonly all: readonly Text[];
  readonly packages: readonly string[];
  /** Set if a part could not be read, so that the absence of a handler proves nothing. */
  readonly unseen: Unseen | undefined;
}

export function sourceFilesOf(main: Project): SourceFiles {
  const texts = new Map<string, Text[]>();
  const packages: string[] = [];
  let unseen: Unseen | undefined;
  const paths = new Set([main.path]);
  for (const path of paths) {
    const project = path.endsWith('.csproj') ? projectAt(main.files, path) : undefined;
    if (!project) {
      unseen ??= unreadable(isKnown(path) ? posix.basename(path) : 'a project that it refers to');
      continue;
    }
    const read = compiledBy(project).map((each) => main.files.read(each));
    if (read.includes(undefined))
      unseen ??= new Unseen(
        'unreadable',
        `some source of ${posix.basename(path)} could not be read`,
      );
    texts.set(
      path,
      read.filter((text) => text !== undefined),
    );
    packages.push(...project.packages);
    for (const reference of project.references) paths.add(reference);
  }
  return {
    own: texts.get(main.path) ?? [],
    all: [...new Set([...texts.values()].flat())],
    packages,
    unseen,
  };
}

function compiledBy({ files, path, included, removed }: Project): string[] {
  // A folder with a project of its own, such as one of tests, is not part of this one.
  const sourceUnder = (folder: string) =>
    filesUnder(files, folder, /\.cs$/, (names) => !names.some((name) => PROJECT_FILE.test(name)));
  const matches = (file: string, pattern: string) =>
    matchesShellPattern(file, pattern.replaceAll('**/', '*'));
  const added = included.flatMap((pattern) =>
    pattern.includes('*')
      ? sourceUnder(posix.dirname(pattern.replace(/\*.*/s, '*'))).filter((file) =>
          matches(file, pattern),
        )
      : [pattern],
  );
  const kept = sourceUnder(posix.dirname(path)).filter(
    (file) => !removed.some((pattern) => matches(file, pattern)),
  );
  return [...new Set([...kept, ...added])];
}
