// This build of js-yaml has no object spread, which makes Node 20 three times as slow on small documents.
import { type Event, parseEvents, YAMLException } from 'js-yaml/browser';
import { LIMITS } from '../base/limits.ts';
import { startOfLine } from '../base/text-edit.ts';
import { offsetBefore, type Repair, repairOf } from './repair.ts';

/** A fault in one document, at an offset into that document's text. */
export class YamlError extends Error {
  constructor(
    message: string,
    readonly offset: number,
    /** The document may be well formed, but is past one of our limits. */
    readonly isPastLimit = false,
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

const MAX_REPAIRS = 1000;

/** Parses one document. Where js-yaml is stricter than kubectl, the text is repaired and read again. */
export function parseYamlEvents(original: string): EventStream {
  let text = original;
  const repairs: Repair[] = [];
  const originalOffset = (offset: number) => repairs.reduceRight(offsetBefore, offset);

  for (;;) {
    const events = tryToParse(text);
    if (!(events instanceof YamlError)) return { events, text, originalOffset };
    const { message, offset } = events;
    if (message.includes('maxDepth')) throw new YamlError(TOO_DEEP, originalOffset(offset), true);

    const repair = repairOf(text, message, offset);
    if (!repair || repair.at === repairs.at(-1)?.at) {
      const continued = repairs.find(({ isContinuation }) => isContinuation);
      // If indenting did not help, the fault is where the trouble began, not where it was noticed.
      throw continued && tryToParse(text.slice(0, startOfLine(text, offset))) instanceof YamlError
        ? new YamlError('a bracket or quote is not closed', originalOffset(continued.at - 1))
        : new YamlError(message + pasteHintFor(original), originalOffset(offset));
    }
    if (repairs.length === MAX_REPAIRS) {
      const reason = `it strays from standard YAML in more than ${MAX_REPAIRS} places (${message})`;
      throw new YamlError(reason, originalOffset(offset), true);
    }
    text = text.slice(0, repair.at) + repair.inserted + text.slice(repair.at + repair.removed);
    repairs.push(repair);
  }
}

/** Debris from copying out of a web page or a chat, which the parser's messages do not name. */
const PASTE_ARTEFACTS: readonly (readonly [RegExp, string])[] = [
  [/\0/, 'null bytes, as UTF-16 does without a byte order mark'],
  [/^```/m, 'a Markdown fence'],
  [/^[ -]*(?:[\w./-]+: ?)?\u00a0/m, 'a no-break space where a plain one belongs'],
  [/^ *(\/\/|\/\*)/m, 'a comment of JavaScript'],
];

function pasteHintFor(text: string): string {
  const [, name] = PASTE_ARTEFACTS.find(([pattern]) => pattern.test(text)) ?? [];
  return name === undefined ? '' : ` (it holds ${name})`;
}

/** Matches the tag that js-yaml quotes in a few errors. It may be a password that starts with `!`. */
const QUOTED_INPUT = /(?<=such characters): .*|(?<=tag handle|suffix for) ".*/s;

function tryToParse(text: string): readonly Event[] | YamlError {
  try {
    return parseEvents(text, { maxDepth: LIMITS.nestingDepth });
  } catch (error) {
    return error instanceof YAMLException
      ? new YamlError(error.reason.replace(QUOTED_INPUT, ''), error.mark?.position ?? 0)
      : new YamlError(String(error), 0);
  }
}
