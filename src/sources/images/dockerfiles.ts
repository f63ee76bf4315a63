import { dirname, relative, resolve, sep } from 'node:path';
import { getOrCreate } from '../../base/collections.ts';
import { isInside, isReallyInside, statOf, upFrom } from '../../base/paths.ts';
import { InputError, problemOf } from '../../base/problem.ts';
import { Unseen } from '../../base/unseen.ts';
import { list } from '../../base/words.ts';
import type { BaseFinder } from '../../container/dockerfile/build.ts';
import type { Image } from '../../container/image.ts';
import { JsonFile } from '../../container/json-file.ts';
import { hasStarterImage } from '../../container/starter-image.ts';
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
import { parseUnitName } from '../unit-name.ts';
import type { Build, BuilderName, DeclaredBuild } from './build.ts';
import { Checkout } from './builders/checkout.ts';
import { Projects } from './builders/projects.ts';
import { namesOf } from './container-names.ts';
import { buildsDeclaredAmong } from './declared.ts';
import { type BuiltImage, evaluateBuild } from './evaluate.ts';
import { type Candidate, type ImageQuery, Matcher, serviceNamedByTag } from './match.ts';
import { isDockerfile, isForDevelopment, productionVariantsAmong } from './naming.ts';
import { isPublicImage } from './public-images.ts';
import type { DockerfileScope } from './scope.ts';
import { serviceInTag } from './tags.ts';

/** A Dockerfile that was read, and the image that it was matched to. */
export interface ImageMatch {
  /** With a `builder`, this is the file that stands for the project, such as its pom.xml. */
  readonly dockerfile: string;
  /** The tool that makes the image, if no Dockerfile does. */
  readonly builder?: BuilderName;
  readonly target?: string;
  /** The image is `undefined` for a Dockerfile that was checked on its own. */
  readonly image?: string;
  /** The file that declares the match, or else "its reference", "its name" or "its place". */
  readonly by?: string;
  /** Set if the Dockerfile or its stage is a guess, which carries neither an error nor a tick. */
  readonly guess?: true;
}

const AMBIGUOUS = new Unseen(
  'ambiguous',
  'Images that several Dockerfiles may build; name the right one under images in seatrial.yaml',
);
const AMBIGUOUS_STAGE = new Unseen(
  'ambiguous',
  'Images that several stages may build; name the target under images in seatrial.yaml',
);
const GUESSED_DOCKERFILE = new Unseen(
  'ambiguous',
  'its Dockerfile was only matched by name or place; name it under images in seatrial.yaml',
);
const GUESSED_PROJECT = new Unseen(
  'ambiguous',
  'its project was only matched by name; name the image in the settings of Jib, ko or buildpacks',
);
const GUESSED_STAGE = new Unseen(
  'ambiguous',
  'its stage was only matched by its place in the Dockerfile; name the target under images in seatrial.yaml',
);
const UNREADABLE = new Unseen(
  'unreadable',
  'Dockerfiles that no manifest uses, and that do not build as they stand',
);

/** Matches the repository's Dockerfiles to containers, and remembers which were used. */
export class Dockerfiles {
  readonly #matchers: ReadonlyMap<DockerfileScope, (query: ImageQuery) => Candidate[]>;
  readonly #built = new Map<Build, Map<string, BuiltImage | null>>();
  readonly #matches = new Map<string, ImageMatch>();
  readonly #used = new Set<string>();

  constructor(
    private readonly scopes: readonly DockerfileScope[],
    private readonly context: LoadContext,
    private readonly realBase?: BaseFinder,
  ) {
    this.#matchers = new Map(scopes.map((scope) => [scope, matcherFor(scope, context)]));
  }

  get matches(): ImageMatch[] {
    return [...this.#matches.values()];
  }

  /** Takes all units at once: a match by location holds only if no other image is deployed there. */
  findersFor(all: readonly Inventory[]): ImageFinder[] {
    const manifestPathOf = ({ object }: Workload, unit: Unit) =>
      resolve(
        this.context.options.cwd,
        object.field.origin.writtenIn?.name ??
          (unit.release ? parseUnitName(unit.name).path : unit.name),
      );
    let imagesByFolder: Map<string, Set<string>> | undefined;
    const ownImagesIn = (folder: string) =>
      (imagesByFolder ??= ownImagesByFolder(all, manifestPathOf)).get(folder)?.size;

    return all.map(({ unit }) => (container, workload) => {
      const manifestPath = manifestPathOf(workload, unit);
      const scope = this.scopes.find(({ root }) => isInside(root, manifestPath)) ?? this.scopes[0];
      const query = {
        image: container.image,
        isStarter: hasStarterImage(container, workload),
        names: namesOf(container, workload),
        manifestPath,
        templatePath: () =>
          workload.object.field.origin.writtenIn
            ? manifestPath
            : resolve(this.context.options.cwd, workload.object.field.locate().file.name),
        // Manifests that came through a pipe have no path on disk.
        isOnlyImageIn: (folder: string) =>
          ownImagesIn(folder) === 1 && statOf(manifestPath) !== undefined,
      };
      return scope && container.image !== '' ? this.#imageFor(query, container, scope) : undefined;
    });
  }

  /** Returns the given paths' Dockerfiles that no container uses. Call it after all units. */
  unmatched(): { object: KubeObject; image: Image }[] {
    return this.scopes.flatMap((scope) => {
      const all = scope.files.filter(isDockerfile);
      const variants = productionVariantsAmong(all);
      return all
        .filter((path) => !this.#used.has(path) && isAskedFor(path, scope))
        .filter((path) => scope.given.includes(path) || !variants.has(path))
        .flatMap((path) => this.#evaluateAlone(path, scope) ?? []);
    });
  }

  #evaluateAlone(path: string, { root, given }: DockerfileScope) {
    const { context } = this;
    const name = context.nameOf(path);
    try {
      const build = { dockerfile: path, isTargetUnknown: true };
      const { image, target, isGuess } = evaluateBuild(
        build,
        root,
        context,
        undefined,
        this.realBase,
      );
      this.#matches.set(name, {
        dockerfile: name,
        ...(target && { target }),
        ...(isGuess && { guess: true }),
      });
      return {
        image: isGuess ? { ...image, guess: GUESSED_STAGE } : image,
        object: dockerfileObject(name),
      };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (given.includes(path)) context.problems.push(problemOf(error));
      else context.unseen.push(UNREADABLE.about(name, error.location ?? { file: name }));
      return undefined;
    }
  }

  #imageFor(query: ImageQuery, container: Container, scope: DockerfileScope): Image | undefined {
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
    const ports = container.ports.flatMap(({ number }) => number ?? []).map(String);
    const wanted = { name, serviceInTag: serviceInTag(query.image), ports };
    const built = getOrCreate(
      getOrCreate(this.#built, build, () => new Map()),
      [name, wanted.serviceInTag, ...ports].join(' '),
      () =>
        context.attempt(() => evaluateBuild(build, scope.root, context, wanted, this.realBase)) ??
        null,
    );
    // A Dockerfile does not build its own base image, whatever its name or location suggests.
    if (typeof evidence === 'string' && built?.bases.includes(image)) return undefined;
    const agreement =
      built && !built.ambiguousStages ? comparePorts(built.image, ports) : 'unknown';
    if (evidence === 'place' && agreement === 'differ') return undefined;
    this.#used.add(build.dockerfile);
    if (!built) return undefined;
    if (built.ambiguousStages) {
      const subject = `${image} (${context.nameOf(build.dockerfile)} to ${list(built.ambiguousStages)})`;
      context.unseen.push(AMBIGUOUS_STAGE.about(subject));
      return undefined;
    }
    const stageGuess = built.isGuess ? GUESSED_STAGE : undefined;
    const doubt = build.builder ? GUESSED_PROJECT : GUESSED_DOCKERFILE;
    const guess = isProof(only, agreement) ? stageGuess : doubt;
    const match: ImageMatch = {
      image,
      dockerfile: context.nameOf(build.dockerfile),
      ...(build.builder && { builder: build.builder.name }),
      ...(built.target && { target: built.target }),
      by: typeof evidence === 'string' ? `its ${evidence}` : context.nameOf(evidence.declaredIn),
      ...(guess && { guess: true }),
    };
    this.#matches.set(JSON.stringify(match), match);
    return guess ? { ...built.image, guess } : built.image;
  }

  #candidatesFor(query: ImageQuery, scope: DockerfileScope): Candidate[] {
    const setting = this.context.options.images.find(({ matches }) => matches(query.image));
    if (setting)
      return setting.build
        ? [{ build: setting.build, evidence: setting, strength: 'certain' }]
        : [];
    return this.#matchers.get(scope)?.(query) ?? [];
  }
}

function matcherFor(
  scope: DockerfileScope,
  context: LoadContext,
): (query: ImageQuery) => Candidate[] {
  const { root, files } = scope;
  const checkout = new Checkout(scope, context);
  const declared = buildsDeclaredAmong(checkout, context).filter(
    ({ dockerfile }) => statOf(dockerfile)?.isFile() && isReallyInside(root, dockerfile),
  );
  const dockerfiles = files.filter(isDockerfile);
  const variants = productionVariantsAmong(dockerfiles);
  const built = new Set(declared.flatMap((each) => (each.isCommand ? [] : each.dockerfile)));
  const forCluster = declared.flatMap((build): DeclaredBuild | [] => {
    const production = variants.get(build.dockerfile);
    if (!production || !(build.isLocal || build.isCommand)) return build;
    if (build.isCommand || built.has(production)) return [];
    return { ...build, dockerfile: production, isTargetUnknown: true, arguments: new Map() };
  });
  const packages = new Set(files.filter((path) => path.endsWith('package.json')));
  const matcher = new Matcher(
    forCluster,
    dockerfiles.filter((path) => !variants.has(path)),
    root,
    (folder) => packageNameIn(folder, packages, context),
  );
  const projects = new Projects(checkout);
  return (query) => {
    const matched = matcher.candidatesFor(query);
    const [referred] = projects.referredToBy(query);
    // A file that declares the same project may set more, such as its base.
    const declaration = matched.find(
      ({ build }) => build.dockerfile === referred?.build.dockerfile,
    );
    const found = referred ? [declaration ?? referred] : matched;
    return found.length > 0 ? found : projects.namedLike(query);
  };
}

/** Lists, for each folder, the repository's own images that the manifests below it deploy. */
function ownImagesByFolder(
  all: readonly Inventory[],
  manifestPathOf: (workload: Workload, unit: Unit) => string,
): Map<string, Set<string>> {
  const byFolder = new Map<string, Set<string>>();
  for (const { workloads, unit } of all) {
    for (const workload of workloads) {
      const images = workload.pod.containers.filter(
        (each) => !isPublicImage(each.image) || hasStarterImage(each, workload),
      );
      const own = images.map((container) => {
        const { image } = container;
        const tagged = serviceNamedByTag({ image, names: namesOf(container, workload) });
        return [parseImageReference(image).repository, ...tagged].join(':');
      });
      for (const folder of upFrom(manifestPathOf(workload, unit)))
        for (const image of own) getOrCreate(byFolder, folder, () => new Set()).add(image);
    }
  }
  return byFolder;
}

type PortAgreement = 'agree' | 'differ' | 'unknown';

function comparePorts({ exposedPorts }: Image, declared: readonly string[]): PortAgreement {
  if (declared.some((port) => exposedPorts.includes(port))) return 'agree';
  return declared.length > 0 && exposedPorts.some(isKnown) ? 'differ' : 'unknown';
}

function isProof({ strength }: Candidate, ports: PortAgreement): boolean {
  if (strength === 'unless-ports-differ') return ports !== 'differ';
  return strength === 'if-ports-agree' ? ports === 'agree' : strength === 'certain';
}

function isAskedFor(dockerfile: string, { given }: DockerfileScope): boolean {
  const isInTests = (folder: string) =>
    relative(folder, dockerfile).split(sep).some(isForDevelopment);
  return given.some(
    (path) => path === dockerfile || (isInside(path, dirname(dockerfile)) && !isInTests(path)),
  );
}

function packageNameIn(
  folder: string,
  packages: ReadonlySet<string>,
  context: LoadContext,
): string | undefined {
  const path = resolve(folder, 'package.json');
  if (!packages.has(path)) return undefined;
  const name = ignoringBadInput(() => new JsonFile(textOfFile(context.read(path))).word('name'));
  return name?.value.replace(/.*\//, '');
}
