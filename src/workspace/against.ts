import { groupBy } from '../base/collections.ts';
import { InputError } from '../base/problem.ts';
import type { Unseen } from '../base/unseen.ts';
import type { Unit } from '../inventory/unit.ts';
import { identityOf } from '../kube/objects/object.ts';
import { compareFiles } from './earlier/changed-files.ts';
import { withVersions } from './earlier/location.ts';
import { entriesOf, type Entry, type Pair, pairEntries } from './earlier/pairing.ts';
import { Side } from './earlier/side.ts';
import { TouchedReleases } from './earlier/touched.ts';
import { isUnitIn, mayJobBeIn, unitsIn } from './environment-option.ts';
import type { RunConfig } from './options.ts';
import { type Groundwork, layGroundwork, type Workspace } from './workspace.ts';

/** One version, as far as it has been rendered. */
export interface Compared {
  readonly side: Side;
  readonly workspace: Workspace;
  readonly entries: readonly Entry[];
}

export interface Comparison {
  readonly current: Compared;
  readonly earlier: Compared;
  readonly pairs: readonly Pair[];
  /** The number of today's releases that were left out on both sides. */
  readonly untouched: number;
}

/** Both versions of a run with `--against`. */
export class TwoVersions {
  private constructor(
    private readonly config: RunConfig,
    private readonly groundwork: Groundwork,
    private readonly sides: { readonly current: Side; readonly earlier: Side },
    /** What could not be written out of the commit. */
    readonly unexported: readonly Unseen[],
    /** It is set if only what the change touches is rendered. */
    readonly touched: TouchedReleases | undefined,
  ) {}

  /**
   * Loads both versions. The files of the earlier one last only as long as `use` runs.
   * @throws InputError
   */
  static async with<Result>(
    config: RunConfig,
    against: string,
    use: (versions: TwoVersions) => Promise<Result>,
  ): Promise<Result> {
    const groundwork = await layGroundwork(config);
    return withVersions(config.paths, against, groundwork.options, async (versions) => {
      const { options } = versions.earlier;
      const current = await Side.start(versions.current);
      const earlier = await Side.start({
        ...versions.earlier,
        options: { ...options, secondRelease: options.secondRelease && config.isNewOnly },
      });
      const files =
        versions.isCommit && config.isNewOnly
          ? await compareFiles(versions.current.top, versions.earlier.top)
          : undefined;
      const touched = files && new TouchedReleases(current, earlier, files);
      if (touched) await touched.render();
      else for (const side of [current, earlier]) await side.run();
      if (!versions.isCommit && earlier.loaded.units.length + earlier.loaded.problems.length === 0)
        throw new InputError(`--against ${against} holds no manifests to compare with.`);
      return use(
        new TwoVersions(config, groundwork, { current, earlier }, versions.unseen, touched),
      );
    });
  }

  /**
   * Pairs what has been rendered so far, and gives each object its earlier version.
   * @throws InputError
   */
  compare(): Comparison {
    const { current, earlier } = this.sides;
    const [units, earlierUnits] = this.#wantedUnits();
    const [entries, earlierEntries] = [entriesOf(current, units), entriesOf(earlier, earlierUnits)];
    const pairs = pairEntries(entries, earlierEntries);
    const updates = groupBy(
      pairs.filter(({ isSure, now }) => isSure && identityOf(now.object) !== undefined),
      ({ now }) => now.unit,
    );
    const withPrevious = units.map((unit) => ({
      ...unit,
      previous: new Map(updates.get(unit)?.map(({ now, before }) => [now.object, before.object])),
    }));
    const compared = (side: Side, wanted: readonly Unit[], all: readonly Entry[]) => ({
      side,
      entries: all,
      workspace: this.groundwork.workspaceOf({ ...side.loaded, units: wanted }),
    });
    return {
      current: compared(current, withPrevious, entries),
      earlier: compared(earlier, earlierUnits, earlierEntries),
      pairs,
      untouched: current.leftOut.length,
    };
  }

  #wantedUnits(): [current: readonly Unit[], earlier: readonly Unit[]] {
    const { current, earlier } = this.sides;
    const { environment } = this.config;
    if (environment === undefined) return [current.loaded.units, earlier.loaded.units];
    const keyOf = (side: Side, unit: Unit) => side.environmentOf(unit) ?? side.nameOf(unit.name);
    const units = current.loaded.units.filter((unit) => isUnitIn(unit, environment));
    const keys = new Set(units.map((unit) => keyOf(current, unit)));
    const earlierUnits = earlier.loaded.units.filter(
      (unit) => isUnitIn(unit, environment) || keys.has(keyOf(earlier, unit)),
    );
    const mayBeLeftOut = current.leftOut.some((job) => mayJobBeIn(job, environment));
    const isKnown = units.length + earlierUnits.length > 0 || mayBeLeftOut;
    return [isKnown ? units : unitsIn(current.loaded, environment), earlierUnits];
  }
}
