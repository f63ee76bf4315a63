import { EmbeddedSpan } from '../../base/embedded.ts';
import { Field } from '../../base/field.ts';
import { wordsIn } from '../../base/redaction/known-words.ts';
import type { Mask } from '../../base/redaction/mask.ts';
import type { Locatable, Place, Range, SourceFile } from '../../base/source-file.ts';
import type { Excerpt } from '../result.ts';
import { maskOfCode } from './code-line.ts';
import { isPlainLine, maskOfManifestLine, wordsShownWith } from './manifest-line.ts';

/** A longer line is generated, such as minified JSON, so only its marked part is shown. */
const LONGEST_EXCERPT = 200;

/** Returns a marked line, with only what the model reads of it or the mark points at. */
export function excerptOf(at: Locatable, { file, range }: Place): Excerpt | undefined {
  if (!range) return undefined;
  const { marked, shown, text } = partsOfLine(file, range);
  const field = at instanceof EmbeddedSpan ? at.file.holder : at instanceof Field ? at : undefined;
  if (!field) {
    const { mask, offset } = maskOfCode(file, shown, range);
    return excerptIn(mask, shown, marked, offset);
  }
  const span = at instanceof EmbeddedSpan ? at : undefined;
  // A span that could not be found in its holder's file is marked at the holder's key.
  if (span && field.locate().range?.start !== range.start)
    return excerptInBlock(span, shown, marked);
  if (isPlainLine(text, field))
    return {
      text,
      start: marked.start - shown.start,
      length: Math.max(1, marked.end - marked.start),
    };
  return excerptIn(
    maskOfManifestLine(text, wordsShownWith(field, span)),
    shown,
    marked,
    shown.start,
  );
}

/** Returns the line of the value that a rendered field was printed from, with no other value of that line. */
export function excerptOfValue(rendered: Field, { file, range }: Place): Excerpt | undefined {
  if (!range) return undefined;
  const { marked, shown, text } = partsOfLine(file, range);
  const own = wordsIn(JSON.stringify(rendered.value));
  const isShown = wordsShownWith(rendered);
  const mask = maskOfManifestLine(text, (word) => own.has(word) && isShown(word));
  return excerptIn(mask, shown, marked, shown.start);
}

function partsOfLine(file: SourceFile, range: Range) {
  const line = file.lineAt(range.start);
  const marked = {
    start: range.start,
    end: Math.min(range.end, line.end, range.start + LONGEST_EXCERPT),
  };
  const shown = line.end - line.start > LONGEST_EXCERPT ? marked : line;
  return { marked, shown, text: file.text.slice(shown.start, shown.end) };
}

/** A line of a YAML block is the line of the embedded file, with more indentation. */
function excerptInBlock({ file, range }: EmbeddedSpan, shown: Range, marked: Range): Excerpt {
  const line = file.lineAt(range.start);
  const shift = marked.start - range.start;
  const { mask, offset } = maskOfCode(file, line, range, file.holder);
  const indent = Math.max(0, line.start + shift - shown.start);
  const { text, start, length } = excerptIn(
    mask,
    { start: shown.start + indent, end: shown.end },
    marked,
    offset + shift,
  );
  return { text: `${' '.repeat(indent)}${text}`, start: start + indent, length };
}

/** @param offset Where the mask's text begins, counted as the ranges are. */
function excerptIn(mask: Mask, shown: Range, marked: Range, offset: number): Excerpt {
  const inMask = ({ start, end }: Range) => ({ start: start - offset, end: end - offset });
  const line = inMask(shown);
  const { start, end } = mask.widened(inMask(marked), line);
  return {
    text: mask.render(line),
    start: mask.render({ start: line.start, end: start }).length,
    length: Math.max(1, mask.render({ start, end }).length),
  };
}
