// `COPY . .` fits any folder, so only the other lines show that a Dockerfile is built from further up.
import { dirname, join, posix } from 'node:path';
import { portableRelative, statOf } from '../../base/paths.ts';
import { type Instruction, jsonListIn } from '../../container/dockerfile/instructions.ts';
import { pathBelow, resolvePath } from '../../container/files.ts';

const CHOOSES_PACKAGE =
  /\b(pnpm\b[^&;|]*\s(--filter|-F)|turbo\S* prune|yarn workspaces?|npm\b[^&;|]*\s(--workspace|-w)|nx (build|run))\b/;
const MARKS_ROOT = [
  'pnpm-workspace.yaml',
  'turbo.json',
  'nx.json',
  'yarn.lock',
  'package-lock.json',
];

/** Whether a Dockerfile takes a folder for the root of a monorepo that it builds one part of. */
export function buildsFromRoot(
  dockerfile: string,
  instructions: readonly Instruction[],
  root: string,
): boolean {
  const own = dirname(dockerfile);
  const part = portableRelative(root, own);
  const choosesPackage = instructions.some((each) => CHOOSES_PACKAGE.test(wordsOf(each).join(' ')));
  if (choosesPackage && MARKS_ROOT.some((name) => statOf(join(root, name)))) return true;
  return part !== '' && !statOf(join(own, part)) && namesFolder(instructions, part);
}

function wordsOf({ rest }: Instruction): string[] {
  return jsonListIn(rest) ?? rest.content.trim().split(/\s+/);
}

/** Whether a line names a folder of the context where `COPY .` has put it, or Nx's output for it. */
function namesFolder(instructions: readonly Instruction[], part: string): boolean {
  const copies: string[] = [];
  const isInCopy = (path: string) => copies.some((copy) => pathBelow(path, copy) !== undefined);
  // The folder's bare name is often that of the program which the build makes.
  const isUsed = (path: string) => isInCopy(path) && (part.includes('/') || !copies.includes(path));
  let [folder, hasFiles] = ['/', false];
  for (const instruction of instructions) {
    const { keyword, flags } = instruction;
    const words = wordsOf(instruction);
    const paths = words.map((word) => resolvePath(folder, word));
    const last = paths.at(-1) ?? folder;
    if (keyword === 'FROM') [folder, hasFiles] = ['/', false];
    else if (keyword === 'WORKDIR') {
      if (hasFiles && isInCopy(last)) return true;
      folder = last;
    } else if (/^(COPY|ADD)$/.test(keyword)) {
      const sources = words.slice(0, -1).map((word) => resolvePath('/', word));
      if (sources.some((source) => `${source}/`.includes(`/dist/${part}/`))) return true;
      if (flags.has('from') && sources.some(isUsed)) return true;
      if (!flags.has('from') && sources.includes('/')) copies.push(posix.join(last, part));
      hasFiles = true;
    } else if (/^(RUN|CMD|ENTRYPOINT)$/.test(keyword) && !isInCopy(folder)) {
      if (paths.some((path, index) => (words[index - 1] === 'cd' ? isInCopy : isUsed)(path)))
        return true;
    }
  }
  return false;
}
