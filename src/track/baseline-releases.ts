import { posix } from 'node:path';
import { groupBy } from '../base/collections.ts';
import type { CheckResult, ReleaseOrigin } from '../check/result.ts';
import { parseUnitName } from '../sources/unit-name.ts';
import type { Listing } from './baseline-place.ts';

/** What a run tells of a path. */
interface PathSight {
  exists(name: string): boolean;
  /** A path that is missing here may still be where a saved result was made. */
  isDeleted(name: string): boolean;
  isHidden(name: string): boolean;
  isChecked(name: string): boolean;
}

/**
 * Tells a release that is no more from one that a run did not come across. A release has no file of its
 * own, so what counts is whether the run read the files that led to it when it was listed.
 */
export class Releases {
  readonly #rendered: ReadonlyMap<string, ReleaseOrigin>;
  readonly #recorded: ReadonlyMap<string, ReleaseOrigin>;
  readonly #byPath: ReadonlyMap<string, readonly ReleaseOrigin[]>;
  readonly #starts: ReadonlySet<string | undefined>;
  readonly #partlySeen: ReadonlySet<string | undefined>;

  constructor(
    { releases = [], unseen }: CheckResult,
    recorded: readonly ReleaseOrigin[],
    private readonly sight: PathSight,
  ) {
    this.#rendered = new Map(releases.map((each) => [each.unit, each]));
    this.#recorded = new Map(recorded.map((each) => [each.unit, each]));
    this.#byPath = groupBy(releases, ({ unit }) => parseUnitName(unit).path);
    this.#starts = new Set(releases.map(({ declaredIn }) => declaredIn.at(-1)));
    this.#partlySeen = new Set(unseen.map(({ location }) => location?.file));
  }

  /** A folder whose own name ends in brackets is no release. */
  isRelease(unit: string): boolean {
    return parseUnitName(unit).label !== undefined && !this.sight.exists(unit);
  }

  lacksValues(unit: string): boolean {
    return this.#rendered.get(unit)?.lacksValues === true;
  }

  /** Returns how this run came to a release, or else how the baseline says that an earlier one did. */
  originOf(unit: string): ReleaseOrigin | undefined {
    return this.#rendered.get(unit) ?? this.#recorded.get(unit);
  }

  isGone(unit: string): boolean {
    const { path, label } = parseUnitName(unit);
    const { sight } = this;
    if (this.#rendered.has(unit) || sight.isHidden(path)) return false;
    if (sight.isDeleted(path) && sight.isChecked(path)) return true;
    const files = this.#recorded.get(unit)?.declaredIn ?? [];
    const [nearest, start] = [files[0], files.at(-1)];
    // A release of the settings is gone once they give its chart only others.
    if (nearest === undefined || start === undefined)
      return this.#byPath.get(path)?.some(({ declaredIn }) => declaredIn.length === 0) ?? false;
    // A values file beside a chart is a release for as long as it is there, whatever is rendered instead.
    if (posix.basename(nearest) === label)
      return sight.isDeleted(nearest) && (sight.isChecked(path) || sight.isChecked(nearest));
    return (
      (sight.isChecked(start) || this.#starts.has(start)) &&
      !files.some((file) => sight.isHidden(file) || this.#partlySeen.has(file))
    );
  }

  /** Returns the nearest folder, from a path upwards, that was rendered as a release. */
  releasedFolderOf(name: string): string | undefined {
    for (let path = name; ; path = posix.dirname(path)) {
      if (this.#byPath.has(path)) return path;
      if (path === posix.dirname(path)) return undefined;
    }
  }

  /** Returns a release's listing as it applies to its chart or folder, where that is checked on its own. */
  forFolderAlone({ entry, unit }: Listing): Listing[] {
    if (unit === undefined || !this.isRelease(unit)) return [];
    const { path } = parseUnitName(unit);
    return this.#byPath.has(path) ? [] : [{ entry, unit: path }];
  }
}
