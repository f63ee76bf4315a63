import { resolve } from 'node:path';
import { isInside } from '../base/paths.ts';
import type { BaselineEntry, CheckResult } from '../check/result.ts';

/** Tells whether a run looked where an entry of a baseline points. */
export function scopeOf(
  result: CheckResult,
  paths: readonly string[],
  cwd: string,
): (entry: BaselineEntry) => boolean {
  if (paths.length === 0) {
    const repositories = new Set([result, ...result.workloads].map(({ repository }) => repository));
    return ({ repository }) => repository === undefined || repositories.has(repository);
  }
  const roots = paths.map((each) => resolve(cwd, each));
  const read = new Set([
    ...result.images.map(({ dockerfile }) => dockerfile),
    ...result.workloads.map(({ unit }) => unit),
  ]);
  const wasRead = (name: string) =>
    read.has(name) ||
    (!name.startsWith('<') && roots.some((root) => isInside(root, resolve(cwd, name))));
  return ({ file, related = [], units }) =>
    [file, ...related].every(wasRead) || units?.every(wasRead) === true;
}

/** What these rules need is given to a run, as `--against` and the nodes are, and may be left out of the next. */
const GIVEN_SCOPES = new Set(['compared', 'placed']);

export function rulesThatCouldFire({ rules, workloads }: CheckResult): (rule: string) => boolean {
  const held = new Set(workloads.flatMap(({ scopes }) => scopes));
  return (rule) => {
    const scope = Object.hasOwn(rules, rule) ? rules[rule] : undefined;
    return scope !== undefined && (!GIVEN_SCOPES.has(scope) || held.has(scope));
  };
}
