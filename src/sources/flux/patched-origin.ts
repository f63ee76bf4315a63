import { childOf, type Field, type Key, type Origin, type SourceValue } from '../../base/field.ts';
import type { Place } from '../../base/source-file.ts';
import { counterpart } from '../kustomize/patches.ts';

/** Locates the fields of an object that a post-renderer has changed, in its chart or in the patch. */
export class PatchedOrigin implements Origin {
  /** @param patchWriting Returns the part of the post-renderer that sets a path. */
  constructor(
    readonly before: Field,
    readonly rendered: unknown,
    private readonly patchWriting: (path: readonly Key[]) => Field,
  ) {}

  locate(path: readonly Key[]): Place {
    return this.#sourceOf(path).locate();
  }

  valueBehind({ path }: Field): SourceValue | undefined {
    const source = this.#sourceOf(path);
    return source.path.at(-1) === path.at(-1) ? source.origin.valueBehind?.(source) : undefined;
  }

  elsewhere(path: readonly Key[]): { template: Place; declaredAt: Field } | undefined {
    const source = this.#sourceOf(path);
    return source.origin.elsewhere?.(source.path);
  }

  #sourceOf(path: readonly Key[]): Field {
    const value = path.reduce(childOf, this.rendered);
    const inChart = counterpart(this.before, this.rendered, path);
    if (inChart && (typeof value === 'object' || inChart.value === value)) return inChart;
    return value === undefined ? this.#sourceOf(path.slice(0, -1)) : this.patchWriting(path);
  }
}
