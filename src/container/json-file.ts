import { posix } from 'node:path';
import { findNodeAtLocation, getNodeValue, type Node, parseTree } from 'jsonc-parser';
import { getOrCreate } from '../base/collections.ts';
import { isMapping } from '../base/field.ts';
import { type Files, foldersUpFrom } from './files.ts';
import type { Text, Word } from './text.ts';

/** A JSON file that may have comments, such as package.json or tsconfig.json. */
export class JsonFile {
  readonly #root: Node | undefined;

  constructor(private readonly text: Text) {
    try {
      this.#root = parseTree(text.content, [], { allowTrailingComma: true });
    } catch {
      // The nesting overflowed the stack, so every value in the file reads as unknown.
    }
  }

  /** Whether the file has no comments or trailing commas, which package managers refuse. */
  get isStrictJson(): boolean {
    try {
      JSON.parse(this.text.content);
      return true;
    } catch {
      return false;
    }
  }

  word(...path: string[]): Word | undefined {
    const node = this.#node(path);
    if (typeof node?.value !== 'string') return undefined;
    const { offset, length } = node.parent ?? node;
    return { value: node.value, at: this.text.at(offset, offset + length) };
  }

  /** Returns the string at a path, or the strings of the list that is there. */
  texts(...path: string[]): string[] {
    const node = this.#node(path);
    const items = node?.type === 'array' ? (node.children ?? []) : [node];
    return items.flatMap((item) => (typeof item?.value === 'string' ? item.value : []));
  }

  entries(...path: string[]): [string, unknown][] {
    const node = this.#node(path);
    const value: unknown = node && getNodeValue(node);
    return isMapping(value) ? Object.entries(value) : [];
  }

  #node(path: string[]): Node | undefined {
    return this.#root && findNodeAtLocation(this.#root, path);
  }
}

/** Caches parsed files, since every import of every source file asks for the same few. */
const parsed = new WeakMap<Text, JsonFile>();

export function jsonAt(files: Files, path: string): JsonFile | undefined {
  const text = files.read(path);
  return text && getOrCreate(parsed, text, () => new JsonFile(text));
}

export interface NearestFile {
  readonly folder: string;
  readonly json: JsonFile;
}

/** Finds the nearest file of a name, such as package.json, in or above a folder. */
export function nearestJson(files: Files, start: string, name: string): NearestFile | undefined {
  for (const folder of foldersUpFrom(start)) {
    const json = jsonAt(files, posix.join(folder, name));
    if (json) return { folder, json };
  }
  return undefined;
}
