import { type Change, rewrite } from '../../base/change.ts';
import { type Locatable, SourceFile } from '../../base/source-file.ts';
import { endOfLine, insertion, startOfComments, type TextEdit } from '../../base/text-edit.ts';
import { parseDockerfile } from '../dockerfile/instructions.ts';
import type { Image } from '../image.ts';
import { textOfFile } from '../text.ts';

interface Line {
  readonly keyword: string;
  readonly start: number;
  readonly end: number;
}

/** Adds an instruction to the target stage, before its final CMD and ENTRYPOINT. */
export function addInstruction(image: Image, instruction: string): Change[] {
  return editStage(image, (text, lines) => {
    const body = lines.findLastIndex(({ keyword }) => !/^(CMD|ENTRYPOINT)$/.test(keyword));
    return insertBefore(lines[body + 1], instruction, text, lines);
  });
}

/** Adds an instruction after the one that contains `at`, if that is in the target stage. */
export function addInstructionAfter(image: Image, at: Locatable, instruction: string): Change[] {
  return editStage(image, (text, lines) => {
    const { file, range } = at.locate();
    const line =
      file.text === text && range ? lines.findLast(({ start }) => start <= range.start) : undefined;
    return line && range && range.start < line.end
      ? insertion(endOfLine(text, line.end), `\n${instruction}`)
      : undefined;
  });
}

/** Adds an instruction that needs root: before USER, or else last if the stage runs as root. */
export function addRootInstruction(image: Image, instruction: string): Change[] {
  return editStage(image, (text, lines) => {
    const next = lines.find(({ keyword }) => /^(USER|CMD|ENTRYPOINT)$/.test(keyword));
    if (image.user?.value !== 'root' && next?.keyword !== 'USER') return undefined;
    return insertBefore(next, instruction, text, lines);
  });
}

/** Inserts an instruction before `next`, or at the end of the stage if there is no `next`. */
function insertBefore(next: Line | undefined, added: string, text: string, lines: readonly Line[]) {
  return next
    ? insertion(startOfComments(text, next.start), `${added}\n`)
    : insertion(endOfLine(text, lines.at(-1)?.end ?? 0), `\n${added}`);
}

function editStage(
  { stage }: Image,
  edit: (text: string, lines: readonly Line[]) => TextEdit | undefined,
): Change[] {
  return stage ? [rewrite(stage, (text, { start }) => edit(text, stageAt(text, start)))] : [];
}

/** Returns the instructions of the stage whose FROM is at `offset`. */
function stageAt(text: string, offset: number): Line[] {
  const { instructions } = parseDockerfile(textOfFile(new SourceFile('', text)));
  const lines = instructions.map(({ keyword, at, rest, heredocs }) => {
    const last = heredocs.at(-1)?.written ?? rest;
    const { length } = last.content.trimEnd();
    const start = at.locate().range?.start ?? 0;
    return {
      keyword,
      start,
      end: length > 0 ? (last.at(length - 1, length).locate().range?.end ?? start) : start,
    };
  });
  const own = lines.filter(({ start }) => start >= offset);
  const next = own.findIndex(({ keyword }, index) => index > 0 && keyword === 'FROM');
  return next === -1 ? own : own.slice(0, next);
}
