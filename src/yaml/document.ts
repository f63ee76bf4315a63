import { Field, type Key, type Origin } from '../base/field.ts';
import { isTooDeep } from '../base/limits.ts';
import { InputError } from '../base/problem.ts';
import { locationOf, type Place, type SourceFile } from '../base/source-file.ts';
import { parseYamlEvents, TOO_DEEP, YamlError } from './events.ts';
import { buildOutline, type Outline, rangeIn } from './outline.ts';
import { buildValue } from './value.ts';

/** A document that kubectl would not read, or that is past one of our limits. */
export class DocumentError extends InputError {
  constructor(
    readonly reason: string,
    place: Place,
    readonly isPastLimit: boolean,
  ) {
    const message = isPastLimit ? 'This document was refused' : 'This is not valid YAML or JSON';
    super(`${message}: ${reason}.`, locationOf(place));
  }
}

// Outlines are many times the size of their text, so only the latest few are kept.
const recentOutlines = new Map<Document, Outline>();
const MAX_CACHED_OUTLINES = 16;

/** One YAML or JSON document of a file. Positions are worked out only when they are asked for. */
export class Document implements Origin {
  constructor(
    readonly file: SourceFile,
    readonly start: number,
    readonly text: string,
    private readonly splitError?: YamlError,
  ) {}

  get writtenIn(): SourceFile {
    return this.file;
  }

  /**
   * @param isManifest Whether kubectl is what reads it. Other tools accept more in brackets.
   * @throws DocumentError
   */
  parse({ isManifest = false } = {}): Field {
    try {
      if (this.splitError) throw this.splitError;
      return new Field(
        parseAsJson(this.text) ?? buildValue(parseYamlEvents(this.text), isManifest),
        this,
      );
    } catch (error) {
      if (!(error instanceof YamlError)) throw error;
      const offset = Math.min(error.offset, this.text.trimEnd().length);
      throw new DocumentError(error.message, this.file.at(this.start + offset), error.isPastLimit);
    }
  }

  /** Returns the document cut to its first `length` characters. */
  head(length: number): Document {
    return new Document(this.file, this.start, this.text.slice(0, length), this.splitError);
  }

  locate(path: readonly Key[]): Place {
    const outline = this.#outline();
    const range = outline && rangeIn(outline, path);
    if (!range || range.end === 0) return { file: this.file };
    return this.file.at(this.start + range.start, this.start + range.end);
  }

  #outline(): Outline | undefined {
    let outline = recentOutlines.get(this);
    try {
      outline ??= buildOutline(parseYamlEvents(this.text));
    } catch (error) {
      // A few JSON texts are not YAML, such as those with control characters in strings.
      if (error instanceof YamlError) return undefined;
      throw error;
    }
    recentOutlines.delete(this);
    recentOutlines.set(this, outline);
    const [oldest] = recentOutlines.keys();
    if (oldest && recentOutlines.size > MAX_CACHED_OUTLINES) recentOutlines.delete(oldest);
    return outline;
  }
}

function parseAsJson(text: string): unknown {
  if (!text.startsWith('{')) return undefined;
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return undefined;
  }
  if (isTooDeep(value)) throw new YamlError(TOO_DEEP, 0, true);
  return value;
}
