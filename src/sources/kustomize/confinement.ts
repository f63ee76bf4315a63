import { realpathSync } from 'node:fs';
import { parse, resolve } from 'node:path';
import { getOrCreate } from '../../base/collections.ts';
import type { Field } from '../../base/field.ts';
import { isInside, objectionToReading, repositoryOf } from '../../base/paths.ts';
import { InputError } from '../../base/problem.ts';
import { locationOf } from '../../base/source-file.ts';
import type { LoadContext } from '../context.ts';

/** Returns a function that says why a path in this folder's kustomization must not be opened. */
export function objectionsFrom(
  folder: string,
  context: LoadContext,
): (field: Field) => string | undefined {
  const real = realpathSync.native(folder);
  const own = context.boundaryOf(folder);
  const farthest = context.boundaryOf(folder, repositoryOf(folder) ?? parse(real).root);
  // Outside a repository nothing says how far up a base may lie, but a link still may not lead out.
  const boundaryFor = (path: string) =>
    isInside(own, path) || isInside(realpathSync.native(own), path) ? own : farthest;
  const objectionTo = (value: string) => {
    // The value may be KEY=PATH. kustomize resolves it from the real folder, and we from the link.
    const readings = [value, value.slice(value.indexOf('=') + 1)];
    const paths = new Set(readings.flatMap((each) => [resolve(real, each), resolve(folder, each)]));
    return (
      [...paths].map((path) => objectionToReading(path, boundaryFor(path))).find(Boolean) ?? ''
    );
  };
  const known = new Map<string, string>();
  return ({ value }) =>
    (typeof value === 'string' && getOrCreate(known, value, () => objectionTo(value))) || undefined;
}

export function refusalOfPath(field: Field, objection: string | undefined): InputError {
  return new InputError(
    `${String(field.value)} was not read: ${objection}. If you trust it, pipe a render to \`seatrial check -\`.`,
    locationOf(field.locate()),
  );
}
