import { join } from 'node:path';
import { Field } from '../../base/field.ts';
import { Unseen } from '../../base/unseen.ts';
import { mayDescribeImage } from '../../sources/images/naming.ts';
import { isRenderedByProgram, type RenderJob } from '../../sources/source.ts';
import type { FileComparison } from './changed-files.ts';
import { type Neighbourhood, whereLinksDiffer, whereScaleDiffers } from './reach.ts';
import type { Side } from './side.ts';

/** Up to this many untouched releases are rendered only because one of them might hold a budget. */
const MOST_ON_SUSPICION = 10;
const MAY_BE_INPUT = /^(?!\.).*\.(ya?ml|json|gotmpl)$/i;
const PROSE = /\.md$/i;

/** Renders, on both sides, the releases that a change touches and those that it may reach. */
export class TouchedReleases {
  readonly #wanted = new Set<string>();
  readonly #sides: readonly Side[];

  constructor(
    private readonly current: Side,
    private readonly earlier: Side,
    private readonly files: FileComparison,
  ) {
    this.#sides = [current, earlier];
  }

  async render(): Promise<void> {
    await this.#run();
    await this.#settle();
    if (this.#hasChangeOfUnknownReach()) await this.#add(() => true);
    await this.renderAround(whereLinksDiffer(this.current, this.earlier));
    const suspected = whereScaleDiffers(this.current, this.earlier).filter(
      (where) => this.#leftOutIn(where).length <= MOST_ON_SUSPICION,
    );
    await this.renderAround(suspected);
  }

  /** @returns Whether any release there had been left out. */
  async renderAround(places: readonly Neighbourhood[]): Promise<boolean> {
    const hasAdded = await this.#add((job) => places.some((where) => mayDeployTo(job, where)));
    if (hasAdded) await this.#settle();
    return hasAdded;
  }

  /** Names the namespaces in which a budget that was not rendered may now allow too little. */
  unseen(): Unseen[] {
    return whereScaleDiffers(this.current, this.earlier)
      .filter((where) => this.#leftOutIn(where).length > 0)
      .map(
        ({ environment, namespace }) =>
          new Unseen(
            'left-out',
            'Whether an untouched release has a budget for the pods whose number changes',
            `${namespace} in ${environment}`,
          ),
      );
  }

  #leftOutIn(where: Neighbourhood): RenderJob[] {
    return this.current.leftOut.filter((job) => mayDeployTo(job, where));
  }

  /** A render can give the values of another release, which is then touched too. */
  async #settle(): Promise<void> {
    let hasAdded = true;
    while (hasAdded) hasAdded = (await this.#addTouched()) || (await this.#addSuppliers());
  }

  #addTouched(): Promise<boolean> {
    const prints = new Map(this.#sides.map((side) => [side, fingerprintsOf(side)]));
    return this.#add((job, side) => {
      const other = side === this.current ? this.earlier : this.current;
      const key = side.withoutTop(job.key);
      if (this.files.changed.some((name) => reads(job, side, name))) return true;
      // A chart's default render is not deployed, so it is no news that its Application came or went.
      if (other.load.plan.superseded.has(key.replaceAll('<top>', other.version.top))) return false;
      return prints.get(side)?.get(key) !== prints.get(other)?.get(key);
    });
  }

  /** An object that a source looked for in vain may be in a release that was left out. */
  #addSuppliers(): Promise<boolean> {
    const searched = new Map<string, Neighbourhood>();
    let isLacking = false;
    for (const side of this.#sides) {
      for (const { around, leads } of side.followings) {
        const jobs = leads.filter((lead): lead is RenderJob => !(lead instanceof Unseen));
        const ran = jobs.filter((job) => side.load.resultOf(job));
        // What a release that is itself left out lacks does not matter.
        if (around.searchedInVain.size === 0 || (jobs.length > 0 && ran.length === 0)) continue;
        isLacking ||= ran.some(({ declarations }) =>
          declarations?.some(({ deployment }) => deployment.unknownValues?.length),
        );
        const { environment } = around;
        for (const namespace of around.searchedInVain)
          searched.set(`${environment} ${namespace}`, { environment, namespace });
      }
    }
    const places = [...searched.values()];
    return this.#add((job) =>
      job.declarations ? places.some((where) => mayDeployTo(job, where)) : isLacking,
    );
  }

  /** Any file can go into an image. And values that nothing reads may be those of a release that we have not met. */
  #hasChangeOfUnknownReach(): boolean {
    const manifests = new Set(
      this.#sides.flatMap((side) => {
        const objects = side.loaded.units.flatMap((unit) => unit.objects);
        const files = new Set(objects.flatMap(({ field }) => field.origin.writtenIn?.name ?? []));
        return [...files].map((name) => side.nameOf(name));
      }),
    );
    const isRead = (name: string) =>
      this.#sides.some((side) =>
        side.load.plan.needed.some((job) => isRenderedByProgram(job) && reads(job, side, name)),
      );
    const others = this.files.changed.filter(
      (name) => !PROSE.test(name) && !manifests.has(name) && !isRead(name),
    );
    const { images } = this.current.version.options;
    // Git does not show whether an archive has changed.
    if (images.some(({ archive }) => archive)) return true;
    const hasImages = images.some(({ build }) => build) || this.files.all.some(mayDescribeImage);
    if (hasImages && others.length > 0) return true;
    return this.#wanted.size === 0 && others.some((name) => MAY_BE_INPUT.test(name));
  }

  async #add(isNeeded: (job: RenderJob, side: Side) => boolean): Promise<boolean> {
    const { size } = this.#wanted;
    for (const side of this.#sides)
      for (const job of side.leftOut)
        if (isNeeded(job, side)) this.#wanted.add(side.withoutTop(job.key));
    if (this.#wanted.size === size) return false;
    await this.#run();
    return true;
  }

  async #run(): Promise<void> {
    await Promise.all(this.#sides.map((side) => side.run((job) => this.#mustRun(job, side))));
    // What has run on one side must run on the other, or its objects would seem to come or go.
    const { size } = this.#wanted;
    const ran = new Set(
      this.#sides.flatMap((side) =>
        side.load.plan.needed
          .filter((job) => side.load.resultOf(job))
          .map(({ key }) => side.withoutTop(key)),
      ),
    );
    for (const side of this.#sides)
      for (const key of side.leftOut.map((job) => side.withoutTop(job.key)))
        if (ran.has(key)) this.#wanted.add(key);
    if (this.#wanted.size > size) await this.#run();
  }

  #mustRun(job: RenderJob, side: Side): boolean {
    return !isRenderedByProgram(job) || job.mayDeploy || this.#wanted.has(side.withoutTop(job.key));
  }
}

function mayDeployTo({ declarations = [] }: RenderJob, where: Neighbourhood): boolean {
  return declarations.some(
    ({ deployment: { environment, namespace = where.namespace } }) =>
      environment === where.environment && namespace === where.namespace,
  );
}

function reads(job: RenderJob, { version, load }: Side, name: string): boolean {
  const path = join(version.top, name);
  return job.declarations?.length
    ? job.declarations.some((each) => each.reads(path))
    : job.uses(path, load.context);
}

/** Returns all that each job is made from besides files, by its key. */
function fingerprintsOf(side: Side): Map<string, string> {
  const consulted = new Map(
    side.followings.flatMap(({ leads, around }) =>
      leads.map((lead) => [lead, around.found.map(({ field }) => field)] as const),
    ),
  );
  return new Map(
    side.load.plan.shown.map((job) => {
      const parts = job.declarations?.map(({ deployment, settings }) => [
        settings,
        { ...deployment, declaredAt: objectAround(deployment.declaredAt) },
      ]);
      const text = JSON.stringify([parts, consulted.get(job)], (_, value: unknown) =>
        value instanceof Field ? value.value : value,
      );
      return [side.withoutTop(job.key), side.withoutTop(text)];
    }),
  );
}

/** Any part of the deploying object may act on the render, as a post-renderer does. */
function objectAround(start: Field): Field {
  for (let field: Field | undefined = start; field; field = field.parent)
    if (field.get('kind').isSet && field.get('metadata').isSet) return field;
  return start;
}
