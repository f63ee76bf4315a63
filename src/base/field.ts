import { type Place, SourceFile } from './source-file.ts';

export type Key = string | number;
export type Mapping = Record<string, unknown>;

/** Knows where the values of one document were written, which may be a template or a patch. */
export interface Origin {
  /** Returns the place of a path, or of its nearest ancestor that has one. */
  locate(path: readonly Key[]): Place;
  /** The file that holds the document verbatim, or `undefined` if a program rendered it. */
  readonly writtenIn?: SourceFile;
  /** For a document that is merged from several: the fields that write a path. */
  writersOf?(path: readonly Key[]): Field[];
  /** Whether a template made the document, and so may have made others from the same lines. */
  readonly isGenerated?: boolean;
  /** Returns the value that a template printed as a field, if that is certain. */
  valueBehind?(field: Field): SourceValue | undefined;
  /** For a template outside the repository: its place, and the field that `locate` gives instead. */
  elsewhere?(path: readonly Key[]): { template: Place; declaredAt: Field } | undefined;
}

/** One of the values that a chart is rendered with. */
export interface SourceValue {
  /** Its path among the values, such as "pdb.minAvailable". */
  readonly key: string;
  /** It is absent for a value that is written in no file, such as one from `--set`. */
  readonly at: Field | undefined;
  /** Whether it is the chart's own, and not the release's. */
  readonly isDefault: boolean;
}

export function isMapping(value: unknown): value is Mapping {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function childOf(value: unknown, key: Key): unknown {
  if (typeof key === 'number') return Array.isArray(value) ? value[key] : undefined;
  if (!isMapping(value)) return undefined;
  // This is cheaper than `Object.hasOwn`. A mapping inherits only functions and `__proto__`.
  const child = value[key];
  return typeof child === 'function' || child === Object.prototype ? undefined : child;
}

/**
 * A value in a user's document, which may be absent or of any type, and the way back to its source.
 * Reading never throws: what is not of the type asked for is `undefined`, meaning unknown.
 */
export class Field {
  constructor(
    readonly value: unknown,
    readonly origin: Origin,
    readonly parent?: Field,
    readonly key?: Key,
  ) {}

  /** Kubernetes treats null as absent. */
  get isSet(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  get path(): Key[] {
    if (!this.parent || this.key === undefined) return [];
    const { path } = this.parent;
    path.push(this.key);
    return path;
  }

  get(...keys: readonly Key[]): Field {
    let field: Field | undefined;
    // An indexed loop lets V8 skip allocating `keys`, and this is our most called function.
    for (let at = 0; at < keys.length; at++) {
      const key = keys[at] ?? '';
      const parent: Field = field ?? this;
      field = new Field(childOf(parent.value, key), this.origin, parent, key);
    }
    return field ?? this;
  }

  /** Equals `get(…).value` without creating fields, for lookups that run on every object. */
  valueAt(...keys: readonly Key[]): unknown {
    let { value } = this;
    for (let at = 0; at < keys.length && value !== undefined; at++)
      value = childOf(value, keys[at] ?? '');
    return value;
  }

  items(): Field[] {
    if (!Array.isArray(this.value)) return [];
    return this.value.map((item, index) => new Field(item, this.origin, this, index));
  }

  entries(): [string, Field][] {
    if (!isMapping(this.value)) return [];
    const { value } = this;
    return Object.keys(value).map((key) => [key, new Field(value[key], this.origin, this, key)]);
  }

  /** Yields this field and everything below it. */
  *descendants(): Generator<Field> {
    yield this;
    for (const item of this.items()) yield* item.descendants();
    for (const [, child] of this.entries()) yield* child.descendants();
  }

  text(): string | undefined {
    return typeof this.value === 'string' ? this.value : undefined;
  }

  /** Returns a string, or a number or a boolean that was written without quotes, as text. */
  scalarAsText(): string | undefined {
    const { value } = this;
    const isScalar =
      typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
    return isScalar ? String(value) : undefined;
  }

  texts(): string[] {
    return Array.isArray(this.value) ? this.value.filter((item) => typeof item === 'string') : [];
  }

  /** Returns a non-negative integer, the default if the field is absent, or else `undefined`. */
  count(byDefault?: number): number | undefined {
    const { value } = this;
    if (!this.isSet) return byDefault;
    return typeof value === 'number' && Number.isInteger(value) && value >= 0 ? value : undefined;
  }

  locate(): Place {
    return this.origin.locate(this.path);
  }
}

/** Wraps a value that is written in no file, such as a cluster's response. */
export function fieldOf(value: unknown, source = '<cluster>'): Field {
  return new Field(value, { locate: () => ({ file: new SourceFile(source, '') }) });
}

/** Formats a path such as "spec.containers[0].name". */
export function formatPath(path: readonly Key[]): string {
  return path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : index > 0 ? `.${key}` : key))
    .join('');
}

export function pathStartsWith(path: readonly Key[], start: readonly Key[]): boolean {
  return start.every((key, at) => path[at] === key);
}
