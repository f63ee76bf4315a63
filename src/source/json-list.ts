import { closeSync, openSync, readSync } from 'node:fs';
import { LIMITS } from './limits.ts';

const CHUNK_BYTES = 4 * 2 ** 20;
const [QUOTE, BACKSLASH] = [0x22, 0x5c];
const [OPEN_LIST, CLOSE_LIST, OPEN_MAPPING, CLOSE_MAPPING] = [0x5b, 0x5d, 0x7b, 0x7d];

/**
 * Reads a JSON object whose `items` may be more than a string can hold, a few megabytes at a time.
 * @param keep Is given each item as it is read, and gives what is to be kept of it.
 * @throws SyntaxError If the file is not one such object.
 */
export function readJsonList(
  path: string,
  keep: (item: unknown) => unknown,
): { envelope: unknown; items: unknown[] } {
  const items: unknown[] = [];
  const scanner = new Scanner((text) => {
    const batch: unknown[] = JSON.parse(`[${text}]`);
    for (const item of batch) items.push(keep(item));
  });
  const descriptor = openSync(path, 'r');
  try {
    for (let rest: Buffer = Buffer.alloc(0); ;) {
      if (rest.length > LIMITS.fileBytes)
        throw new SyntaxError(
          `one item is larger than the limit of ${LIMITS.fileBytes / 2 ** 20} MiB`,
        );
      const bytes = Buffer.allocUnsafe(rest.length + Math.max(CHUNK_BYTES, rest.length));
      rest.copy(bytes);
      const length = readSync(descriptor, bytes, rest.length, bytes.length - rest.length, null);
      if (length === 0) break;
      rest = scanner.scan(bytes.subarray(0, rest.length + length), rest.length);
    }
  } finally {
    closeSync(descriptor);
  }
  return { envelope: JSON.parse(scanner.envelope.replace(/^\ufeff/, '')), items };
}

/** Tells the items from what is around them, by counting brackets outside strings. */
class Scanner {
  /** The text with an empty list in the place of the items. */
  envelope = '';
  #depth = 0;
  #isInString = false;
  #isEscaped = false;
  #isInItems = false;

  constructor(private readonly onItems: (text: string) => void) {}

  /** @returns The bytes that are not used up, which the next chunk must start with. */
  scan(bytes: Buffer, from: number): Buffer {
    let [depth, isInString, isEscaped] = [this.#depth, this.#isInString, this.#isEscaped];
    let used = 0;
    let lastItemEnd = 0;
    const takeItems = (upTo: number) => {
      if (upTo > used) this.onItems(bytes.toString('utf8', used, upTo).replace(/^\s*,/, ''));
      used = Math.max(used, upTo);
    };
    for (let at = from, end = bytes.length; at < end; at++) {
      const byte = bytes[at];
      if (isInString) {
        // Most bytes are in strings, so this loop is kept as tight as it can be.
        if (isEscaped) at++;
        while (at < end && bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
        isInString = at >= end;
        isEscaped = at > end;
      } else if (byte === QUOTE) isInString = true;
      else if (byte === OPEN_MAPPING || byte === OPEN_LIST) {
        if (++depth > LIMITS.nestingDepth)
          throw new SyntaxError(`it is nested more than ${LIMITS.nestingDepth} deep`);
        if (
          depth === 2 &&
          byte === OPEN_LIST &&
          /"items"\s*:\s*$/.test(bytes.toString('latin1', Math.max(0, at - 64), at))
        ) {
          this.envelope += bytes.toString('utf8', used, at + 1);
          [used, this.#isInItems] = [at + 1, true];
        }
      } else if (byte === CLOSE_MAPPING || byte === CLOSE_LIST) {
        if (--depth === 2 && this.#isInItems) lastItemEnd = at + 1;
        else if (depth === 1 && this.#isInItems) {
          takeItems(at);
          this.#isInItems = false;
        } else if (depth === 0) {
          this.envelope += bytes.toString('utf8', used, at + 1);
          used = at + 1;
        }
      }
    }
    if (this.#isInItems) takeItems(lastItemEnd);
    [this.#depth, this.#isInString, this.#isEscaped] = [depth, isInString, isEscaped];
    return bytes.subarray(used);
  }
}
