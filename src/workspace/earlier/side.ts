import { basename } from 'node:path';
import type { Problem } from '../../base/problem.ts';
import type { Unit } from '../../inventory/unit.ts';
import { identity, type KubeObject, typeOf } from '../../kube/objects/object.ts';
import { isRenderedByProgram, type RenderJob } from '../../sources/source.ts';
import type { Following } from '../followed-render.ts';
import { type Load, type LoadedUnits, startLoad } from '../load.ts';
import { comparableName, type Version } from './location.ts';

/** One of the two versions while it is loaded, with names for its parts that hold for the other too. */
export class Side {
  loaded: LoadedUnits = { units: [], problems: [], unseen: [], failedRenders: 0 };
  readonly #unitKeys = new WeakMap<Unit, string>();

  private constructor(
    readonly version: Version,
    readonly load: Load,
  ) {}

  static async start(version: Version): Promise<Side> {
    return new Side(version, await startLoad(version.paths, version.options));
  }

  async run(isWanted?: (job: RenderJob) => boolean): Promise<void> {
    this.loaded = await this.load.run(isWanted);
  }

  /** The jobs that count and have not been run. */
  get leftOut(): RenderJob[] {
    return this.load.plan.shown.filter((job) => !this.load.resultOf(job));
  }

  /** The charts and overlays that gave no unit. */
  get failed(): RenderJob[] {
    return this.load.plan.shown.filter(
      (job) => isRenderedByProgram(job) && this.load.resultOf(job)?.render.units.length === 0,
    );
  }

  get followings(): Following[] {
    return this.load.plan.needed.flatMap((job) => this.load.resultOf(job)?.followings ?? []);
  }

  nameOf(name: string): string {
    return comparableName(this.version, name);
  }

  /** Takes the version's own folder out of a job's key or a message. */
  withoutTop(text: string): string {
    return text.replaceAll(this.version.top, '<top>');
  }

  /** An environment that is named after the version's own folder has another name in the other one. */
  environmentOf({ environment }: Unit): string | undefined {
    return environment === basename(this.version.top) ? '<top>' : environment;
  }

  keyOfUnit(unit: Unit): string {
    let key = this.#unitKeys.get(unit);
    if (key === undefined)
      this.#unitKeys.set(unit, (key = `${this.environmentOf(unit)} ${this.nameOf(unit.name)}`));
    return key;
  }

  /** Tells an object of a unit from all others in this version. */
  placeOf(unit: Unit, object: KubeObject): string {
    // A Dockerfile that no manifest uses is a unit with no objects, and both are named by its path.
    const name = unit.objects.length === 0 ? '' : object.name;
    return `${this.keyOfUnit(unit)} ${identity(typeOf(object), object.namespace, name)}`;
  }

  /** Line numbers move, so figures do not tell two problems apart. */
  keyOfProblem({ message, location }: Problem): string {
    const { top } = this.version;
    const shown = this.load.context.nameOf(top);
    const text = this.withoutTop(message)
      .split(' ')
      .map((word) => (word === shown ? '.' : word.replace(`${shown}/`, '').replace('<top>/', '')));
    return `${location && this.nameOf(location.file)} ${text.join(' ').replaceAll(/\d+/g, '0')}`;
  }
}

/** Returns the problems of one side that the other does not have. */
export function oneSidedProblems(side: Side, other: Side): Problem[] {
  const shared = new Set(other.loaded.problems.map((each) => other.keyOfProblem(each)));
  return side.loaded.problems.filter((each) => !shared.has(side.keyOfProblem(each)));
}
