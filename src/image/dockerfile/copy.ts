import { posix } from 'node:path';
import { type Files, resolvePath, type Trace } from '../files.ts';
import { isKnown, mapLines } from '../text.ts';
import { type Instruction, jsonListIn } from './instructions.ts';
import type { Words } from './words.ts';

/**
 * Carries out a COPY or ADD.
 * @param source The build context, or the stage that `--from` names.
 */
export function copy(
  { rest, heredocs, flags }: Instruction,
  source: Trace,
  target: { readonly files: Files; readonly folder: string },
  words: Words,
): Files {
  const paths =
    jsonListIn(rest)?.map((path) => words.substitute(path)) ??
    words.split(rest).map(({ value }) => value);
  const written = paths.pop() ?? '';
  if (!isKnown(written)) return target.files;
  const destination = resolvePath(target.folder, written);
  const isFolder =
    /(^|\/)\.?$/.test(written) ||
    destination === target.folder ||
    /\/s?bin$/.test(destination) ||
    target.files.lookUp(destination) === 'folder';
  const inside = (name: string) => (isFolder ? posix.join(destination, name) : destination);

  let { files } = target;
  for (const { name, body, expands } of heredocs) {
    files = files.put(
      inside(name),
      expands ? mapLines(body, (line) => words.substitute(line)) : body,
    );
  }
  for (const pattern of heredocs.length > 0 ? [] : paths) {
    if (!isKnown(pattern)) {
      files = isFolder ? files : files.put(destination, 'opaque');
      continue;
    }
    const relative = resolvePath('/', pattern);
    for (const path of source.files.glob(posix.join(source.path, relative))) {
      const from = { files: source.files, path };
      const entry = source.files.lookUp(path);
      if (flags.has('parents')) {
        files = files.graft(posix.join(destination, posix.relative(source.path, path)), from);
      } else if (entry === 'folder' || typeof entry === 'object') {
        files = files.graft(entry === 'folder' ? destination : inside(posix.basename(path)), from);
      } else {
        files = copyUnseen(from, destination, inside(posix.basename(path)), files);
      }
    }
  }
  return files;
}

/** What a build step made may be a file or a folder. Either way it leads back to where it was made. */
function copyUnseen(from: Trace, asFolder: string, asFile: string, files: Files): Files {
  const replaced = files.read(asFile) ? files.put(asFile, 'opaque') : files;
  // One that is copied to the top is a program or a whole system, and the name tells which.
  const mayBeFolder =
    asFile !== asFolder && (asFolder !== '/' || /(^\/|root|rootfs|out|output)\/?$/.test(from.path));
  return (mayBeFolder ? replaced.graft(asFolder, from) : replaced).graft(asFile, from);
}
