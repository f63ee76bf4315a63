import { closeSync, openSync, readSync } from 'node:fs';
import { isMapping } from '../base/field.ts';
import { LIMITS } from '../base/limits.ts';

/** A chunk of this size stays in the processor's cache, and what is not kept of it is freed at once. */
const CHUNK_BYTES = 2 ** 16;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN_LIST = 0x5b;
const CLOSE_LIST = 0x5d;
const OPEN_MAPPING = 0x7b;
const CLOSE_MAPPING = 0x7d;

/** The bracket depths between a file's objects, among an object's keys, and among its items. */
const [IN_FILE, IN_OBJECT, IN_ITEMS] = [0, 1, 2];
const ITEMS_KEY = /[{,]\s*"items"\s*:\s*$/;
const ITEMS_KEY_LOOKBEHIND = 256;

/**
 * Reads one or more JSON objects in chunks, since their `items` may be too long for one string.
 * @param keep Receives each item as it is read, and returns the part to keep.
 * @throws SyntaxError If the file is anything else.
 */
export function readJsonList(
  path: string,
  keep: (item: unknown) => unknown,
  chunkBytes = CHUNK_BYTES,
): unknown[] {
  const builder = new ObjectBuilder(keep);
  const scanner = new Scanner(builder);
  const descriptor = openSync(path, 'r');
  let rest: Buffer = Buffer.alloc(0);
  try {
    for (;;) {
      // Doubling keeps an item that is larger than a chunk from being copied over and over.
      const bytes = Buffer.allocUnsafe(rest.length + Math.max(chunkBytes, rest.length));
      rest.copy(bytes);
      const length = readSync(descriptor, bytes, rest.length, bytes.length - rest.length, null);
      if (length === 0) break;
      rest = scanner.scan(bytes.subarray(0, rest.length + length), rest.length);
      if (rest.length > LIMITS.fileBytes)
        throw new SyntaxError(`an item is past the limit of ${LIMITS.fileBytes / 2 ** 20} MiB`);
    }
  } finally {
    closeSync(descriptor);
  }
  if (scanner.isInObject) throw new SyntaxError('it ends before its brackets are closed');
  if (rest.toString().trim() !== '') throw new SyntaxError('something else follows the list');
  return builder.objects;
}

/** Parses the pieces of each object, and puts them together again. */
class ObjectBuilder {
  readonly objects: unknown[] = [];
  /** The text of the object so far, with an empty list in the place of its items. */
  #envelope = '';
  #items: unknown[] | undefined;

  constructor(private readonly keep: (item: unknown) => unknown) {}

  beginItems(textBefore: string): void {
    this.#envelope += textBefore;
    this.#items = [];
  }

  addItems(text: string): void {
    const items = (this.#items ??= []);
    // Later pieces begin with a comma. A dummy item before it lets JSON.parse check that too.
    const isFirst = items.length === 0;
    const parsed: unknown[] = JSON.parse(isFirst ? `[${text}]` : `[{}${text}]`);
    for (const item of parsed.slice(isFirst ? 0 : 1)) items.push(this.keep(item));
  }

  endObject(textAfter: string): void {
    // Trimming also takes off a byte order mark.
    const object: unknown = JSON.parse(`${this.#envelope}${textAfter}`.trimStart());
    if (this.#items && isMapping(object)) object['items'] = this.#items;
    this.objects.push(object);
    this.#envelope = '';
    this.#items = undefined;
  }
}

/** Tells the items from what is around them, by counting brackets outside strings. */
class Scanner {
  #depth = IN_FILE;
  /** Is set if the last chunk ended inside a string: to 1 if that was after a backslash, or else to 0. */
  #bytesToSkip: number | undefined;
  #isInItems = false;

  constructor(private readonly builder: ObjectBuilder) {}

  get isInObject(): boolean {
    return this.#depth > IN_FILE;
  }

  /**
   * @param from The offset to start at. Earlier bytes were scanned with the previous chunk.
   * @returns The bytes that are not used up, which the next chunk must start with.
   */
  scan(bytes: Buffer, from: number): Buffer {
    // The loop is much faster on local variables.
    let depth = this.#depth;
    const end = bytes.length;
    let used = 0;
    let lastItemEnd = 0;
    const take = (upTo: number) => {
      const text = bytes.toString('utf8', used, upTo);
      used = upTo;
      return text;
    };
    let at =
      this.#bytesToSkip === undefined ? from : endOfString(bytes, from + this.#bytesToSkip) + 1;
    for (; at < end; at++) {
      const byte = bytes[at];
      if (byte === QUOTE) {
        at = endOfString(bytes, at + 1);
      } else if (byte === OPEN_MAPPING || byte === OPEN_LIST) {
        if (++depth > LIMITS.nestingDepth)
          throw new SyntaxError(`it is nested more than ${LIMITS.nestingDepth} deep`);
        if (depth === IN_ITEMS && byte === OPEN_LIST && followsItemsKey(bytes, at)) {
          this.builder.beginItems(take(at + 1));
          this.#isInItems = true;
        }
      } else if (byte === CLOSE_MAPPING || byte === CLOSE_LIST) {
        if (--depth <= IN_FILE) {
          this.builder.endObject(take(at + 1));
        } else if (depth === IN_ITEMS && this.#isInItems) {
          lastItemEnd = at + 1;
        } else if (depth === IN_OBJECT && this.#isInItems) {
          this.builder.addItems(take(at));
          this.#isInItems = false;
        }
      }
    }
    if (this.#isInItems && lastItemEnd > used) this.builder.addItems(take(lastItemEnd));
    this.#depth = depth;
    this.#bytesToSkip = at > end ? at - end - 1 : undefined;
    return bytes.subarray(used);
  }
}

/** Returns the offset of the closing quote, or else the one at which the string goes on after these bytes. */
function endOfString(bytes: Buffer, from: number): number {
  let at = from;
  for (const end = bytes.length; at < end; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) break;
    if (byte === BACKSLASH) at++;
  }
  return at;
}

function followsItemsKey(bytes: Buffer, at: number): boolean {
  return ITEMS_KEY.test(bytes.toString('latin1', Math.max(0, at - ITEMS_KEY_LOOKBEHIND), at));
}
