import {
  type AliasEvent,
  COLLECTION_STYLE,
  type Event,
  EVENT_ID,
  getScalarValue,
  SCALAR_STYLE,
  type ScalarEvent,
} from 'js-yaml/browser';
import { isMapping, type Mapping } from '../base/field.ts';
import { isTooDeep, LIMITS } from '../base/limits.ts';
import { type EventStream, TOO_DEEP, YamlError } from './events.ts';
import { resolvePlainScalar } from './scalar.ts';

/**
 * Builds the value that kubectl would send for one document.
 * @param isManifest Whether to refuse the standard YAML in brackets that kubectl refuses.
 */
export function buildValue(stream: EventStream, isManifest = false): unknown {
  return new ValueBuilder(stream, isManifest).document();
}

/** Reads a scalar as kubectl does. Only plain or tagged scalars can be other than strings. */
export function scalarOf(text: string, event: ScalarEvent): string | number | boolean | null {
  const written = event.valueStart === -1 ? '' : getScalarValue(text, event);
  if (event.tagStart === -1) {
    return event.style === SCALAR_STYLE.PLAIN ? resolvePlainScalar(written) : written;
  }
  const tag = text.slice(event.tagStart, event.tagEnd);
  if (tag === '!!binary') return Buffer.from(written, 'base64').toString();
  return /^!!(int|float|bool|null)$/.test(tag) ? resolvePlainScalar(written) : written;
}

export function isMergeKey(key: unknown, event: Event | undefined): boolean {
  return key === '<<' && event?.type === EVENT_ID.SCALAR && event.style === SCALAR_STYLE.PLAIN;
}

/** A long string counts as many values, since serialising repeats it for each alias. */
const CHARACTERS_PER_VALUE = 256;

class ValueBuilder {
  readonly #anchors = new Map<string, { value: unknown; size: number }>();
  #next = 1;
  #offset = 0;
  /** The number of values so far, with aliases counted as if they were written out. */
  #size = 0;
  #aliasedSize = 0;
  #isInBrackets = false;

  constructor(
    private readonly stream: EventStream,
    private readonly isManifest: boolean,
  ) {}

  document(): unknown {
    const value = this.#value();
    // The parser bounds the nesting as it is written, but aliases stack one value inside another.
    if (this.#aliasedSize > 0 && isTooDeep(value)) this.#fail(TOO_DEEP, true);
    return value;
  }

  #value(): unknown {
    const event = this.stream.events[this.#next++];
    if (!event || event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) return null;
    if (event.type === EVENT_ID.ALIAS) return this.#alias(event);

    const sizeBefore = this.#size++;
    let value: unknown;
    if (event.type === EVENT_ID.SCALAR) value = this.#scalar(event);
    else {
      const wasInBrackets = this.#isInBrackets;
      this.#isInBrackets ||= event.style === COLLECTION_STYLE.FLOW;
      value = event.type === EVENT_ID.MAPPING ? this.#mapping() : this.#sequence();
      this.#isInBrackets = wasInBrackets;
    }

    if (event.anchorStart !== -1) {
      const name = this.stream.text.slice(event.anchorStart, event.anchorEnd);
      this.#anchors.set(name, { value, size: this.#size - sizeBefore });
    }
    return value;
  }

  #scalar(event: ScalarEvent): unknown {
    if (event.valueStart !== -1) this.#offset = event.valueStart;
    const value = scalarOf(this.stream.text, event);
    if (typeof value === 'string') this.#size += Math.floor(value.length / CHARACTERS_PER_VALUE);
    if (this.#isInBrackets && this.isManifest && event.style === SCALAR_STYLE.PLAIN) {
      // In brackets, go-yaml ends a plain value at any question mark, and starts none with a colon.
      if (typeof value === 'string' && (value.startsWith(':') || value.includes('?', 1)))
        this.#fail(
          'inside brackets, kubectl needs quotes around a value that starts with : or holds ?',
        );
    }
    if (typeof value === 'number' && !Number.isFinite(value)) {
      this.#fail('JSON has no infinity or NaN; put the value in quotes');
    }
    return value;
  }

  #alias(event: AliasEvent): unknown {
    this.#offset = event.anchorStart;
    const name = this.stream.text.slice(event.anchorStart, event.anchorEnd);
    const anchor = this.#anchors.get(name);
    if (!anchor)
      this.#fail(
        'this alias has no finished anchor above it in this document; put text that starts with * in quotes',
      );
    this.#size += anchor.size;
    this.#aliasedSize += anchor.size;
    if (this.#aliasedSize > LIMITS.aliasedValues) {
      this.#fail(`its aliases expand past the limit of ${LIMITS.aliasedValues} values`, true);
    }
    return anchor.value;
  }

  #sequence(): unknown[] {
    const items: unknown[] = [];
    while (!this.#consumeEnd()) items.push(this.#value());
    // The copy gives back the room for 16 more items that `push` took.
    return items.slice();
  }

  #mapping(): Mapping {
    const mapping: Mapping = {};
    while (!this.#consumeEnd()) {
      const keyEvent = this.stream.events[this.#next];
      const key = this.#value();
      if (isMergeKey(key, keyEvent)) this.#merge(mapping, this.#value());
      else assign(mapping, this.#keyText(key), this.#value());
    }
    return mapping;
  }

  #keyText(key: unknown): string {
    if (typeof key === 'string') return key;
    if (typeof key === 'number' || typeof key === 'boolean') return String(key);
    return this.#fail(key === null ? 'a key is null' : 'a key is a list or a mapping');
  }

  /** As in kubectl, and unlike the YAML specification, `<<` overwrites the keys written before it. */
  #merge(mapping: Mapping, merged: unknown): void {
    for (const source of Array.isArray(merged) ? merged.toReversed() : [merged]) {
      if (!isMapping(source)) this.#fail('<< takes a mapping or a list of mappings');
      for (const [key, value] of Object.entries(source)) assign(mapping, key, value);
    }
  }

  #consumeEnd(): boolean {
    const isEnd = this.stream.events[this.#next]?.type === EVENT_ID.POP;
    if (isEnd) this.#next++;
    return isEnd;
  }

  #fail(reason: string, isPastLimit = false): never {
    throw new YamlError(reason, this.stream.originalOffset(this.#offset), isPastLimit);
  }
}

function assign(mapping: Mapping, key: string, value: unknown): void {
  if (key !== '__proto__') mapping[key] = value;
  else Object.defineProperty(mapping, key, { value, enumerable: true, configurable: true });
}
