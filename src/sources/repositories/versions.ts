import compare from 'semver/functions/compare.js';
import satisfies from 'semver/functions/satisfies.js';
import valid from 'semver/functions/valid.js';

const LOOSE = { loose: true };

/** Helm and Flux also take a comma between the parts of a range. */
export function isInRange(version: string, range: string): boolean {
  return satisfies(version, range.replaceAll(',', ' '), LOOSE);
}

export function isExactVersion(text: string): boolean {
  return valid(text, LOOSE) !== null;
}

export function newestFirst(a: string, b: string): number {
  const [isA, isB] = [isExactVersion(a), isExactVersion(b)];
  return isA && isB ? compare(b, a, LOOSE) : Number(isB) - Number(isA);
}

/** Returns the version that is written just so, or else the newest in the range. */
export function bestVersion(versions: readonly string[], range: string): string | undefined {
  if (versions.includes(range)) return range;
  return versions.filter((version) => isInRange(version, range)).toSorted(newestFirst)[0];
}
