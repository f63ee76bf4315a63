import { type Event, parseEvents, YAMLException } from 'js-yaml';
import { LIMITS } from './limits.ts';

/** A fault in one document, at an offset into that document's text. */
export class YamlError extends Error {
  constructor(
    message: string,
    readonly offset: number,
    /** The document may be well formed, but is past one of our limits. */
    readonly isRefusal = false,
  ) {
    super(message);
  }
}

export interface EventStream {
  readonly events: readonly Event[];
  /** The text that the events' offsets refer to. */
  readonly text: string;
  /** Turns one of those offsets into an offset in the text that was given. */
  readonly originalOffset: (offset: number) => number;
}

export const TOO_DEEP = `it is nested deeper than the limit of ${LIMITS.nestingDepth} levels`;

const PADDING = ' '.repeat(64);
const MOST_PADDED_LINES = 1000;

/**
 * kubectl lets a bracketed or quoted value continue at any indentation, and js-yaml does not.
 * Leading space means nothing there, so each line that js-yaml objects to is indented further.
 */
export function parseYamlEvents(original: string): EventStream {
  let text = original;
  const paddedAt: number[] = [];
  const originalOffset = (offset: number) =>
    paddedAt.reduce((at, pad) => at - Math.min(PADDING.length, Math.max(0, offset - pad)), offset);

  for (;;) {
    try {
      return { events: parseEvents(text, { maxDepth: LIMITS.nestingDepth }), text, originalOffset };
    } catch (error) {
      if (!(error instanceof YAMLException)) throw new YamlError(String(error), 0);
      const offset = error.mark?.position ?? 0;
      if (error.reason.includes('maxDepth')) {
        throw new YamlError(TOO_DEEP, originalOffset(offset), true);
      }
      const lineStart = text.lastIndexOf('\n', offset - 1) + 1;
      const canPad = lineStart !== paddedAt.at(-1) && paddedAt.length < MOST_PADDED_LINES;
      if (error.reason === 'deficient indentation' && canPad) {
        text = text.slice(0, lineStart) + PADDING + text.slice(lineStart);
        paddedAt.push(lineStart);
      } else if (paddedAt[0] === undefined) {
        throw new YamlError(error.reason, offset);
      } else {
        // Padding did not help, so the fault is where the trouble began, not where it was noticed.
        throw new YamlError('a bracket or quote is not closed', Math.max(0, paddedAt[0] - 1));
      }
    }
  }
}
