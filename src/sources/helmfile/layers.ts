import type { Field } from '../../base/field.ts';
import { textOf } from './documents.ts';

/** A mapping that helmfile merges from several. The layers stay apart, so that each field keeps its place. */
export class Layers {
  /** @param all The layers, of which a later one wins. */
  constructor(readonly all: readonly Field[]) {}

  last(...keys: readonly string[]): Field | undefined {
    return this.all
      .map((layer) => layer.get(...keys))
      .findLast(({ isSet, value }) => isSet && value !== '');
  }

  text(...keys: readonly string[]): string | undefined {
    const field = this.last(...keys);
    return field && textOf(field);
  }

  items(...keys: readonly string[]): Field[] {
    return this.all.flatMap((layer) => layer.get(...keys).items());
  }

  entries(key: string): Map<string, Field> {
    return new Map(this.all.flatMap((layer) => layer.get(key).entries()));
  }
}
