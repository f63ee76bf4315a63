import { isDeepStrictEqual } from 'node:util';
import { unique } from '../../../base/collections.ts';
import { childOf, isMapping, type Key } from '../../../base/field.ts';
import type { KubeObject } from '../../../kube/objects/object.ts';
import { TemplateOrigin } from '../template-origin.ts';

const DIGEST = /^[\da-f]{32,}$/;

/** The objects of one render, each by a key that another render of the release gives it too. */
export type Rendered = ReadonlyMap<string, KubeObject>;

export interface Difference {
  readonly key: string;
  /** It is empty if the whole object has come or gone. */
  readonly path: readonly Key[];
  readonly after: unknown;
}

export function keyOfRendered(value: unknown, source: string): string {
  return JSON.stringify([
    source,
    childOf(value, 'kind'),
    childOf(childOf(value, 'metadata'), 'name'),
  ]);
}

export function byKey(objects: readonly KubeObject[]): Rendered {
  return new Map(
    objects.map((object) => {
      const { value, origin } = object.field;
      return [keyOfRendered(value, origin instanceof TemplateOrigin ? origin.source : ''), object];
    }),
  );
}

export function differencesBetween(before: Rendered, after: Rendered): Difference[] {
  return unique([...before.keys(), ...after.keys()]).flatMap((key) => {
    const [old, current] = [before.get(key)?.field.value, after.get(key)?.field.value];
    const changed = old && current ? changedIn(old, current, []) : [{ path: [], after: current }];
    return changed.map((each) => ({ key, ...each }));
  });
}

function changedIn(
  before: unknown,
  after: unknown,
  path: readonly Key[],
): Omit<Difference, 'key'>[] {
  if (isDeepStrictEqual(before, after)) return [];
  // A checksum of the values, which makes pods roll when they change, follows any edit.
  if (path.includes('annotations') && [before, after].every((each) => DIGEST.test(String(each))))
    return [];
  const areAlike =
    Array.isArray(before) && Array.isArray(after)
      ? before.length === after.length
      : isMapping(before ?? {}) && isMapping(after ?? {});
  if (!areAlike) return [{ path, after }];
  const keys: Key[] = Array.isArray(before)
    ? [...before.keys()]
    : unique([before, after].flatMap((each) => Object.keys(each ?? {})));
  return keys.flatMap((key) =>
    changedIn(childOf(before, key), childOf(after, key), [...path, key]),
  );
}
