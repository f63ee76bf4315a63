import { dirname, relative, resolve, sep } from 'node:path';
import { getOrCreate, unique } from '../../base/collections.ts';
import { isInside, isReallyInside, statOf } from '../../base/paths.ts';
import { InputError, problemOf } from '../../base/problem.ts';
import { Unseen } from '../../base/unseen.ts';
import { list } from '../../base/words.ts';
import type { Image } from '../../container/image.ts';
import { JsonFile } from '../../container/json-file.ts';
import { isKnown, textOfFile } from '../../container/text.ts';
import { dockerfileObject, type ImageFinder } from '../../inventory/containers.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { Unit } from '../../inventory/unit.ts';
import { parseImageReference } from '../../kube/objects/image-reference.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import type { Container } from '../../kube/pods/container.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { ignoringBadInput } from '../best-effort.ts';
import type { LoadContext } from '../context.ts';
import type { Build, DeclaredBuild } from './build.ts';
import { buildsDeclaredIn, declaresBuilds, isLocalCompose } from './declared.ts';
import { type BuiltImage, evaluateBuild } from './evaluate.ts';
import { type Candidate, type Evidence, type ImageQuery, Matcher } from './match.ts';
import { isDockerfile, isForDevelopment, productionVariantOf } from './naming.ts';
import { isPublicImage } from './public-images.ts';
import type { Scope } from './scope.ts';

/** A Dockerfile that was read, and the image that it was matched to. */
export interface ImageMatch {
  readonly dockerfile: string;
  readonly target?: string;
  /** The image is `undefined` for a Dockerfile that was checked on its own. */
  readonly image?: string;
  /** The file that declares the match, or "its name" or "its place" for a guess. */
  readonly by?: string;
}

const AMBIGUOUS = new Unseen(
  'ambiguous',
  'Images that several Dockerfiles may build; name the right one under images in seatrial.yaml',
);
const AMBIGUOUS_STAGE = new Unseen(
  'ambiguous',
  'Images that either of two stages may build; name the target under images in seatrial.yaml',
);
const UNREADABLE = new Unseen(
  'unreadable',
  'Dockerfiles that no manifest uses, and that do not build as they stand',
);

/** Matches the repository's Dockerfiles to containers, and remembers which were used. */
export class Dockerfiles {
  readonly #matchers: ReadonlyMap<Scope, Matcher>;
  readonly #built = new Map<Build, Map<string, BuiltImage | null>>();
  readonly #matches = new Map<string, ImageMatch>();
  readonly #used = new Set<string>();

  constructor(
    private readonly scopes: readonly Scope[],
    private readonly context: LoadContext,
  ) {
    this.#matchers = new Map(scopes.map((scope) => [scope, matcherFor(scope, context)]));
  }

  get matches(): ImageMatch[] {
    return [...this.#matches.values()];
  }

  /** Takes all units at once: a match by location holds only if no other image is deployed there. */
  findersFor(all: readonly Inventory[]): ImageFinder[] {
    const manifestPathOf = ({ object }: Workload, unit: Unit) =>
      resolve(this.context.options.cwd, object.field.origin.writtenIn?.name ?? unit.name);
    const counts = new Map<string, number>();
    const ownImagesIn = (folder: string) =>
      getOrCreate(counts, folder, () => {
        const images = all
          .flatMap(({ workloads, unit }) =>
            workloads.filter((each) => isInside(folder, manifestPathOf(each, unit))),
          )
          .flatMap(({ pod }) => pod.containers.map(({ image }) => image));
        const ownImages = unique(images).filter((image) => !isPublicImage(image));
        return unique(ownImages.map(withoutTag)).length;
      });

    return all.map(({ unit }) => (container, workload) => {
      const manifestPath = manifestPathOf(workload, unit);
      const scope = this.scopes.find(({ root }) => isInside(root, manifestPath)) ?? this.scopes[0];
      const query = {
        image: container.image,
        names: [container.name, workload.object.name],
        manifestPath,
        // Manifests that came through a pipe have no path on disk.
        isOnlyImageIn: (folder: string) =>
          isInside(folder, manifestPath) &&
          ownImagesIn(folder) === 1 &&
          statOf(manifestPath) !== undefined,
      };
      return scope && container.image !== '' ? this.#imageFor(query, container, scope) : undefined;
    });
  }

  /** Returns the given paths' Dockerfiles that no container uses. Call it after all units. */
  unmatched(): { object: KubeObject; image: Image }[] {
    return this.scopes.flatMap((scope) => {
      const all = scope.files.filter(isDockerfile);
      return all
        .filter((path) => !this.#used.has(path) && isAskedFor(path, scope))
        .filter((path) => scope.given.includes(path) || !productionVariantOf(path, all))
        .flatMap((path) => this.#evaluateAlone(path, scope) ?? []);
    });
  }

  #evaluateAlone(path: string, { root, given }: Scope) {
    const { context } = this;
    const name = context.nameOf(path);
    try {
      const build = { dockerfile: path, isTargetUnknown: true };
      const { image, target } = evaluateBuild(build, root, context);
      this.#matches.set(name, { dockerfile: name, ...(target && { target }) });
      return { image, object: dockerfileObject(name) };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (given.includes(path)) context.problems.push(problemOf(error));
      else context.unseen.push(UNREADABLE.about(name, error.location ?? { file: name }));
      return undefined;
    }
  }

  #imageFor(query: ImageQuery, container: Container, scope: Scope): Image | undefined {
    const { context } = this;
    const { repository: image, name } = parseImageReference(query.image);
    const candidates = this.#candidatesFor(query, scope);
    const [only, ...others] = candidates;
    if (!only) return undefined;
    if (others.length > 0) {
      const names = candidates.map(({ build: { dockerfile, target } }) =>
        target ? `${context.nameOf(dockerfile)} to ${target}` : context.nameOf(dockerfile),
      );
      context.unseen.push(AMBIGUOUS.about(`${image} (${list(names)})`));
      return undefined;
    }

    const { build, evidence } = only;
    const built = getOrCreate(
      getOrCreate(this.#built, build, () => new Map()),
      name,
      () => context.attempt(() => evaluateBuild(build, scope.root, context, name)) ?? null,
    );
    if (built && contradictsGuess(built, evidence, container)) return undefined;
    this.#used.add(build.dockerfile);
    if (!built) return undefined;
    if (built.ambiguousStages) {
      const subject = `${image} (${context.nameOf(build.dockerfile)} to ${list(built.ambiguousStages)})`;
      context.unseen.push(AMBIGUOUS_STAGE.about(subject));
      return undefined;
    }
    const match = {
      image,
      dockerfile: context.nameOf(build.dockerfile),
      ...(built.target && { target: built.target }),
      by: typeof evidence === 'string' ? `its ${evidence}` : context.nameOf(evidence.declaredIn),
    };
    this.#matches.set(JSON.stringify(match), match);
    return built.image;
  }

  #candidatesFor(query: ImageQuery, scope: Scope): Candidate[] {
    const setting = this.context.options.images.find(({ matches }) => matches(query.image));
    if (setting) return setting.build ? [{ build: setting.build, evidence: setting }] : [];
    return this.#matchers.get(scope)?.candidatesFor(query) ?? [];
  }
}

function matcherFor(scope: Scope, context: LoadContext): Matcher {
  const { root, files } = scope;
  const declared = files
    .filter(declaresBuilds)
    .flatMap((path) => buildsDeclaredIn(path, context))
    .filter(({ dockerfile }) => statOf(dockerfile)?.isFile() && isReallyInside(root, dockerfile));
  const dockerfiles = files.filter(isDockerfile);
  const forCluster = declared.flatMap((build): DeclaredBuild | [] => {
    const production =
      isLocalCompose(build.declaredIn) && productionVariantOf(build.dockerfile, dockerfiles);
    if (!production) return build;
    if (declared.some(({ dockerfile }) => dockerfile === production)) return [];
    return { ...build, dockerfile: production, isTargetUnknown: true, arguments: new Map() };
  });
  return new Matcher(
    forCluster,
    dockerfiles.filter((path) => !productionVariantOf(path, dockerfiles)),
    root,
    (folder) => packageNameIn(folder, scope, context),
  );
}

function contradictsGuess(
  { image, bases }: BuiltImage,
  evidence: Evidence,
  container: Container,
): boolean {
  // A Dockerfile does not build its own base image, whatever its name or location suggests.
  if (typeof evidence === 'string' && bases.includes(withoutTag(container.image))) return true;
  const exposed = image.exposedPorts.filter(isKnown);
  const declared = container.ports.flatMap(({ number }) => number ?? []).map(String);
  const servesOtherPorts =
    exposed.length > 0 && declared.length > 0 && !declared.some((port) => exposed.includes(port));
  return evidence === 'place' && servesOtherPorts;
}

function withoutTag(image: string): string {
  return parseImageReference(image).repository;
}

function isAskedFor(dockerfile: string, { given }: Scope): boolean {
  const isInTests = (folder: string) =>
    relative(folder, dockerfile).split(sep).some(isForDevelopment);
  return given.some(
    (path) => path === dockerfile || (isInside(path, dirname(dockerfile)) && !isInTests(path)),
  );
}

function packageNameIn(folder: string, { files }: Scope, context: LoadContext): string | undefined {
  const path = resolve(folder, 'package.json');
  if (!files.includes(path)) return undefined;
  const name = ignoringBadInput(() => new JsonFile(textOfFile(context.read(path))).word('name'));
  return name?.value.replace(/.*\//, '');
}
