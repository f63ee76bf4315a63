import { resolve } from 'node:path';
import { groupBy } from '../base/collections.ts';
import { problemOf } from '../base/problem.ts';
import { Unseen } from '../base/unseen.ts';
import type { Unit } from '../inventory/unit.ts';
import { isBuiltInGroup, type KubeObject } from '../kube/objects/object.ts';
import { LoadContext, type LoadOptions, type Render } from '../sources/context.ts';
import { fileKey } from '../sources/job-keys.ts';
import type { Leads, RenderJob, Source } from '../sources/source.ts';
import { RecordedSurroundings, type Rendered } from './surroundings.ts';

/** What the sources made of one custom resource. */
export interface Following {
  readonly object: KubeObject;
  readonly around: RecordedSurroundings;
  readonly leads: Leads;
  readonly context: LoadContext;
}

/** A job's output, with the jobs that its objects lead to. */
export class FollowedRender {
  #followings: Following[] | undefined;
  #jobsByFile = new Map<string, RenderJob[]>();
  #jobs: readonly RenderJob[] = [];

  constructor(
    readonly render: Render,
    private readonly sources: readonly Source[],
    private readonly options: LoadOptions,
  ) {}

  /**
   * What a loose file leads to hangs on a job that stands for the file, so that it is dropped
   * once something is found to deploy that file.
   */
  get jobs(): readonly RenderJob[] {
    return this.#jobs;
  }

  get followings(): readonly Following[] {
    return this.#followings ?? [];
  }

  get jobsByFile(): ReadonlyMap<string, readonly RenderJob[]> {
    return this.#jobsByFile;
  }

  /**
   * Follows each custom resource, or again those whose surroundings have changed.
   * @returns The jobs that were made from outdated surroundings.
   */
  async follow(rendered: Rendered): Promise<RenderJob[] | undefined> {
    const earlier = this.#followings;
    const outdated = new Set(earlier?.filter(({ around }) => around.isOutdatedBy(rendered)));
    if (earlier && outdated.size === 0) return undefined;
    const started = earlier
      ? earlier.map(async (each) =>
          outdated.has(each) ? this.#follow(each.object, each.around.unit, rendered) : each,
        )
      : this.render.units.flatMap((unit) =>
          unit.objects
            .filter(({ group }) => !isBuiltInGroup(group))
            .map((object) => this.#follow(object, unit, rendered)),
        );
    this.#followings = await Promise.all(started);
    const leading = this.#followings.filter(({ leads }) => leads.some(isJob));
    const byFile = groupBy(leading, ({ object, around }) => this.#fileKeyOf(object, around.unit));
    const jobsOf = (some: readonly Following[] = []) =>
      some.flatMap(({ leads }) => leads.filter(isJob));
    this.#jobsByFile = new Map(
      [...byFile].flatMap(([key, some]) => (key === undefined ? [] : [[key, jobsOf(some)]])),
    );
    this.#jobs = [
      ...jobsOf(byFile.get(undefined)),
      ...[...this.#jobsByFile.keys()].map(standInJob),
    ];
    return jobsOf([...outdated]);
  }

  /** Returns the output without what is in the loose files that another job deploys. */
  shown(superseded: ReadonlySet<string>): Omit<Render, 'drafts'> {
    const { units, problems, unseen } = this.render;
    const isLoose = superseded.size > 0 && units.some(isOfLooseFiles);
    const isKept = (file: string | undefined) =>
      !isLoose || file === undefined || !superseded.has(fileKey(resolve(this.options.cwd, file)));
    const isKeptObject = ({ field }: KubeObject) => isKept(field.origin.writtenIn?.name);
    const followings = (this.#followings ?? []).filter(({ object }) => isKeptObject(object));
    const byUnit = groupBy(followings, ({ around }) => around.unit);
    const withLeads = (unit: Unit): Unit => ({
      ...unit,
      objects: isLoose ? unit.objects.filter(isKeptObject) : unit.objects,
      followed: new Set(
        byUnit
          .get(unit)
          ?.filter(({ leads }) => leads.length > 0)
          .map(({ object }) => object.field.origin),
      ),
      notFollowed: [
        ...(unit.notFollowed ?? []),
        ...(byUnit.get(unit) ?? []).flatMap(({ leads }) =>
          leads.filter((lead) => lead instanceof Unseen),
        ),
      ],
    });
    // A folder that was taken as an alternative is none once all that it holds is deployed.
    const emptied = new Set<string | undefined>(
      units
        .filter(({ objects }) => isLoose && objects.length > 0 && !objects.some(isKeptObject))
        .map(({ name }) => name),
    );
    return {
      units: units
        .filter(({ objects }) => objects.length === 0 || objects.some(isKeptObject))
        .map(withLeads),
      problems: [
        ...problems.filter(({ location }) => isKept(location?.file)),
        ...followings.flatMap(({ context }) => context.problems),
      ],
      unseen: [
        ...unseen.filter(({ location }) => isKept(location?.file) && !emptied.has(location?.file)),
        ...followings.flatMap(({ context }) => context.unseen),
      ],
    };
  }

  async #follow(object: KubeObject, unit: Unit, rendered: Rendered): Promise<Following> {
    const context = new LoadContext(this.options);
    const around = new RecordedSurroundings(object, unit, rendered);
    const leads: Leads[number][] = [];
    for (const source of this.sources) {
      try {
        if (source.follow) leads.push(...(await source.follow(object, around, context)));
      } catch (error) {
        context.problems.push(problemOf(error));
      }
    }
    return { object, around, leads, context };
  }

  #fileKeyOf({ field }: KubeObject, unit: Unit): string | undefined {
    const file = isOfLooseFiles(unit) ? field.origin.writtenIn : undefined;
    return file && fileKey(resolve(this.options.cwd, file.name));
  }
}

function isOfLooseFiles({ rendering, environment }: Unit): boolean {
  return rendering === undefined && environment === undefined;
}

function isJob(lead: Leads[number]): lead is RenderJob {
  return !(lead instanceof Unseen);
}

function standInJob(key: string): RenderJob {
  return { key, uses: () => false, render: async () => [] };
}
