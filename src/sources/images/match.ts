import { basename, dirname, relative, sep } from 'node:path';
import { append, getOrCreate, groupBy, unique } from '../../base/collections.ts';
import { isInside, upFrom } from '../../base/paths.ts';
import { matchesShellPattern } from '../../base/wildcard.ts';
import { isKnown, UNKNOWN, type Word } from '../../container/text.ts';
import { parseImageReference } from '../../kube/objects/image-reference.ts';
import { type Build, commonBuildOf, type DeclaredBuild } from './build.ts';
import { isForDevelopment, isForProduction, variantOf } from './naming.ts';
import { isPublicImage } from './public-images.ts';
import { hasWords, normalised, serviceInTag } from './tags.ts';

/** What is known about a container whose Dockerfile is being looked for. */
export interface ImageQuery {
  readonly image: string;
  /** Whether the image is the one that `helm create` wrote, so that its name says nothing. */
  readonly isStarter?: boolean;
  /** The names of the container and of its workload, with and without a release in front. */
  readonly names: readonly string[];
  /** The path of its manifest, or of its chart or overlay. */
  readonly manifestPath: string;
  /** Returns the path of its own template, which may be in a subchart. Finding that takes time. */
  templatePath(): string;
  /** Whether a folder above the manifest deploys no other image of the repository's own. */
  isOnlyImageIn(folder: string): boolean;
}

/** A build that may produce an image. Several candidates make the image ambiguous. */
export interface Candidate {
  readonly build: Build;
  readonly evidence: Evidence;
  readonly strength: Strength;
}

/** Why a Dockerfile matches an image: a file declares it, or its name or location suggests it. */
export type Evidence = { readonly declaredIn: string } | 'reference' | 'name' | 'place';

/** What it takes for a match to count as proof. A weak one is always a guess. */
export type Strength = 'certain' | 'unless-ports-differ' | 'if-ports-agree' | 'weak';

/** Folder names that say nothing about what is built in them. */
const GENERIC =
  /^\.?(src|source|app|docker|dockerfiles?|build|deploy|deployment|container|images?|package|prod|production|release)$/i;

/** Finds the Dockerfiles that may build an image, by the best evidence that there is. */
export class Matcher {
  /** The declared builds by their image's name, or under UNKNOWN if a variable hides a part of it. */
  readonly #byImage: ReadonlyMap<string, DeclaredBuild[]>;
  /** The builds by the name of their folder, file, package, compose service or bake target. */
  readonly #byName = new Map<string, Build[]>();
  /** The builds that no skaffold, compose or bake file claims for an image, by their project. */
  readonly #unclaimedIn = new Map<string, Build[]>();
  /** The Dockerfiles that nothing gives a name, by each folder above them. */
  readonly #namelessIn = new Map<string, string[]>();
  readonly #ownNames = new Map<string, readonly string[]>();
  readonly #claimed = new Set<string>();
  readonly #common = new Map<string, Build>();

  constructor(
    declared: readonly DeclaredBuild[],
    dockerfiles: readonly string[],
    private readonly root: string,
    private readonly packageNameIn: (folder: string) => string | undefined,
  ) {
    this.#byImage = groupBy(declared, ({ image = '' }) =>
      isKnown(nameIn(image)) ? nameIn(image) : UNKNOWN,
    );
    for (const build of declared) {
      if (build.image === undefined && build.name)
        append(this.#byName, normalised(build.name), build);
      // A command may tag an image for the moment, and push it under another name.
      if (build.image !== undefined && !build.isCommand) this.#claimed.add(build.dockerfile);
    }
    const byDockerfile = groupBy(declared, ({ dockerfile }) => dockerfile);
    for (const dockerfile of dockerfiles) {
      if (!relative(root, dockerfile).split(sep).some(isForDevelopment))
        this.#add(dockerfile, byDockerfile.get(dockerfile) ?? []);
    }
  }

  #add(dockerfile: string, declarations: readonly DeclaredBuild[]): void {
    const build = likeliestBuild(dockerfile, declarations);
    if (!this.#claimed.has(dockerfile))
      append(this.#unclaimedIn, this.#projectOf(dockerfile), build);
    if (declarations.every(({ isCommand }) => isCommand))
      for (const folder of upFrom(dirname(dockerfile)))
        append(this.#namelessIn, folder, dockerfile);
    const names = this.#namesOf(dockerfile);
    this.#ownNames.set(dockerfile, names);
    for (const name of names) {
      // A compose service of the same name knows better how it is built.
      const isTaken = declarations.some(
        (each) => each.image === undefined && normalised(each.name ?? '') === name,
      );
      if (!isTaken) append(this.#byName, name, build);
    }
  }

  candidatesFor(query: ImageQuery): Candidate[] {
    if (query.isStarter)
      return this.#byLocation(query).map((each) => ({ ...each, strength: 'weak' }));
    if (isPublicImage(query.image)) return [];
    const { repository, name } = parseImageReference(query.image);
    // The image shop-cart may be the build "cart" if the container or workload is named cart.
    const endings = query.names.filter((each) => normalised(name).endsWith(`-${each}`));
    const tagged = serviceNamedByTag(query);
    const names = [normalised(name), ...endings, ...tagged];
    // The registry is ignored in the end, since it differs between local builds and a cluster.
    const namesakes = this.#withTag(this.#byImage.get(name) ?? [], query);
    const unclear = this.#byImage.get(UNKNOWN) ?? [];
    const forCluster = namesakes.filter(({ isLocal }) => !isLocal);
    const isExact = ({ image }: DeclaredBuild) => image === repository;
    const mayBeExact = ({ image = '' }: DeclaredBuild) =>
      matchesShellPattern(repository, image.replaceAll(UNKNOWN, '*'));
    const certain = (builds: readonly DeclaredBuild[]) =>
      builds.map((build): Candidate => ({ build, evidence: build, strength: 'certain' }));
    const likely = (builds: readonly DeclaredBuild[]) =>
      builds.map((build) => ({ build, evidence: build, strength: this.#backing(build, names) }));
    const searches = [
      () => certain(forCluster.filter(isExact)),
      () => certain(forCluster),
      // With an owner or a registry, a compose file names what is pushed, and not a laptop's copy.
      () => (repository === name ? [] : certain(namesakes.filter(mayBeExact))),
      () => likely(namesakes),
      () =>
        likely(
          this.#withTag(
            unclear.filter((each) => mayBeNamed(each, name)),
            query,
          ),
        ),
      () =>
        likely(unclear.filter((each) => !each.image && tagged.includes(each.serviceInTag ?? ''))),
      () => this.#named(tagged, 'if-ports-agree', query),
      () => this.#named([normalised(name)], 'unless-ports-differ', query),
      () => this.#named(endings, 'if-ports-agree', query),
      () => this.#byLocation(query),
      () => this.#namedByFolder(normalised(name), query),
    ];
    for (const search of searches) {
      const all = search();
      if (all.length === 0) continue;
      const found = this.#onePerDockerfile(nearest(all, query.manifestPath));
      const hasNamesake = unique(all.map(({ build }) => build.dockerfile)).length > found.length;
      const isBacked = ({ build, evidence }: Candidate) =>
        evidence !== 'name' || this.#holdsManifest(build.dockerfile, query);
      return found.map((each) =>
        hasNamesake && !isBacked(each) ? { ...each, strength: 'weak' } : each,
      );
    }
    return [];
  }

  /** Keeps the builds of an image's name that its tag does not rule out. */
  #withTag(
    builds: readonly DeclaredBuild[],
    { image, names }: ImageQuery,
  ): readonly DeclaredBuild[] {
    const wanted = serviceInTag(image);
    const same = builds.filter((build) => (build.serviceInTag ?? '') === wanted);
    if (same.length > 0 || wanted === '') return same.length > 0 ? same : builds;
    // A tag may also name a branch or an environment, as in prod-cart.
    const within = builds.filter(
      ({ serviceInTag: own = '' }) => hasWords(wanted, own) && names.includes(own),
    );
    const isOtherService = ({ serviceInTag: own = '', name = '', dockerfile }: DeclaredBuild) =>
      own !== '' && [normalised(name), ...(this.#ownNames.get(dockerfile) ?? [])].includes(own);
    return within.length > 0 ? within : builds.filter((build) => !isOtherService(build));
  }

  /** A laptop's name for a build counts if its folder agrees, or if no other could be the image. */
  #backing(build: Build, names: readonly string[]): Strength {
    const { dockerfile } = build;
    const hasName = this.#namesGivenTo(build).some((name) => names.includes(name));
    return hasName || this.#isAloneIn(this.root, dockerfile) ? 'unless-ports-differ' : 'weak';
  }

  /** A Dockerfile that many services share learns from an argument which of them to build. */
  #namesGivenTo({ dockerfile, arguments: given = new Map() }: Build): string[] {
    const values = [...given.values()].map(({ value }: Word) => normalised(basename(value)));
    return [...(this.#ownNames.get(dockerfile) ?? []), ...values];
  }

  #holdsManifest(dockerfile: string, query: ImageQuery): boolean {
    const project = this.#projectOf(dockerfile);
    return isInside(project, query.manifestPath) || isInside(project, query.templatePath());
  }

  #isAloneIn(folder: string, dockerfile: string): boolean {
    return this.#namelessIn.get(folder)?.every((each) => each === dockerfile) ?? true;
  }

  #named(names: readonly string[], usual: Strength, query: ImageQuery): Candidate[] {
    const strengthOf = (build: Build, name: string): Strength => {
      const { dockerfile } = build;
      const isOwnName = this.#ownNames.get(dockerfile)?.includes(name);
      // A file says that this Dockerfile builds an image of another name.
      if (isOwnName && this.#claimed.has(dockerfile)) return 'if-ports-agree';
      if (this.#isAloneIn(this.root, dockerfile)) return 'unless-ports-differ';
      if (isOwnName && this.#holdsManifest(dockerfile, query)) return 'unless-ports-differ';
      return this.#namesGivenTo(build).includes(name) ? usual : 'weak';
    };
    return names.flatMap((name) =>
      (this.#byName.get(name) ?? []).map((build): Candidate => ({
        build,
        evidence: 'name',
        strength: strengthOf(build, name),
      })),
    );
  }

  /** The image shop-cart may be the build "cart", whatever its container is named, if that folder holds its manifest. */
  #namedByFolder(image: string, query: ImageQuery): Candidate[] {
    const endings = Array.from(image.matchAll(/-/g), ({ index }) => image.slice(index + 1));
    return endings
      .flatMap((ending) => this.#byName.get(ending) ?? [])
      .filter(
        ({ dockerfile }) =>
          this.#projectOf(dockerfile) !== this.root && this.#holdsManifest(dockerfile, query),
      )
      .map((build) => ({ build, evidence: 'name', strength: 'if-ports-agree' }));
  }

  #byLocation(query: ImageQuery): Candidate[] {
    // Vendors publish their product as NAME/NAME, and location alone is too weak to overrule that.
    if (/^(docker\.io\/)?([^/]+)\/\2$/.test(parseImageReference(query.image).repository)) return [];
    return [...upFrom(query.manifestPath)].flatMap((folder) => {
      const builds = this.#unclaimedIn.get(folder);
      if (!builds || !query.isOnlyImageIn(folder)) return [];
      return builds.map((build): Candidate => ({
        build,
        evidence: 'place',
        strength: this.#isAloneIn(folder, build.dockerfile) ? 'unless-ports-differ' : 'weak',
      }));
    });
  }

  /** Several declarations of one Dockerfile settle only what they agree on. */
  #onePerDockerfile(candidates: readonly Candidate[]): Candidate[] {
    const groups = groupBy(candidates, ({ build }) => build.dockerfile);
    return [...groups.values()].flatMap(([first, ...others]) => {
      if (!first || others.length === 0) return first ?? [];
      const build = commonBuildOf(
        first.build,
        others.map((each) => each.build),
      );
      // Equal builds share one object, by which their image is cached.
      const values = [...(build.arguments ?? [])].map(([name, { value }]) => [name, value]);
      const key = JSON.stringify({
        ...build,
        arguments: values,
        platforms: build.platforms?.value,
      });
      return { ...first, build: getOrCreate(this.#common, key, () => build) };
    });
  }

  /** Returns the nearest folder above a Dockerfile whose name is not generic. */
  #projectOf(dockerfile: string): string {
    const isSpecific = (folder: string) => folder === this.root || !GENERIC.test(basename(folder));
    return [...upFrom(dirname(dockerfile))].find(isSpecific) ?? this.root;
  }

  #namesOf(dockerfile: string): string[] {
    const folder = this.#projectOf(dockerfile);
    const project = basename(folder);
    const variant = variantOf(dockerfile);
    const names =
      variant === '' || GENERIC.test(variant)
        ? [
            project,
            basename(dirname(dockerfile)),
            `${basename(dirname(folder))}-${project}`,
            this.packageNameIn(folder) ?? project,
          ]
        : [variant, `${project}-${variant}`];
    return unique(names.map(normalised));
  }
}

/** Returns the service that an image's tag names, if its container or workload has that name too. */
export function serviceNamedByTag({ image, names }: Pick<ImageQuery, 'image' | 'names'>): string[] {
  const service = serviceInTag(image);
  return names.includes(service) ? [service] : [];
}

/** A declared context always applies, but a declared stage may be that of another program. */
function likeliestBuild(dockerfile: string, declarations: readonly DeclaredBuild[]): Build {
  const forCluster = declarations.filter(({ isLocal }) => !isLocal);
  const [command, ...commands] = forCluster;
  // Commands whose tag is a variable build whatever image this Dockerfile is for.
  if (command && forCluster.every(({ isCommand, image }) => isCommand && image === undefined))
    return commonBuildOf(command, commands);
  const [first, ...others] = declarations.filter(
    ({ target }) => !target || isForProduction(target),
  );
  if (!first) return { dockerfile, context: declarations[0]?.context, isTargetUnknown: true };
  const common = commonBuildOf(first, others);
  return { ...common, isTargetUnknown: common.target === undefined };
}

function nameIn(repository: string): string {
  const lastPart = repository.slice(repository.lastIndexOf('/') + 1);
  // In `${REGISTRY}web` the variable ends with a slash, and so is no part of the name.
  const isAfterRegistry = lastPart.startsWith(UNKNOWN) && /^.[a-z\d]/i.test(lastPart);
  return lastPart.slice(isAfterRegistry ? 1 : 0);
}

function mayBeNamed({ image = '' }: DeclaredBuild, name: string): boolean {
  return matchesShellPattern(name, nameIn(image).replaceAll(UNKNOWN, '*'));
}

/** Keeps the candidates whose Dockerfiles share the longest path with the manifest. */
function nearest(candidates: readonly Candidate[], manifestPath: string): readonly Candidate[] {
  if (candidates.length === 1) return candidates;
  const byCloseness = groupBy(
    candidates,
    ({ build }) =>
      [...upFrom(build.dockerfile)].find((folder) => isInside(folder, manifestPath))?.length ?? 0,
  );
  return byCloseness.get(Math.max(...byCloseness.keys())) ?? [];
}
