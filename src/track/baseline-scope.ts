import { resolve } from 'node:path';
import { isInside } from '../base/paths.ts';
import type { BaselineEntry, CheckResult } from '../check/result.ts';

/** Returns a function that tells whether this run read the files of a baseline entry. */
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

/** Rules in these scopes need `--against` or nodes, which one run may have and the next lack. */
const OPTIONAL_SCOPES = new Set(['compared', 'placed']);

export function rulesThatCouldFire({ rules, workloads }: CheckResult): (rule: string) => boolean {
  const presentScopes = new Set(workloads.flatMap(({ scopes }) => scopes));
  return (rule) => {
    const scope = Object.hasOwn(rules, rule) ? rules[rule] : undefined;
    return scope !== undefined && (!OPTIONAL_SCOPES.has(scope) || presentScopes.has(scope));
  };
}
