import { basename, dirname, relative, sep } from 'node:path';
import { append, groupBy, unique } from '../../base/collections.ts';
import { isInside, upFrom } from '../../base/paths.ts';
import { matchesShellPattern } from '../../base/wildcard.ts';
import { UNKNOWN } from '../../container/text.ts';
import { parseImageReference } from '../../kube/objects/image-reference.ts';
import type { Build, DeclaredBuild } from './build.ts';
import { isForDevelopment, isForProduction, variantOf } from './naming.ts';
import { isPublicImage } from './public-images.ts';

/** What is known about a container whose Dockerfile is being looked for. */
export interface ImageQuery {
  readonly image: string;
  /** The names of the container and of its workload. */
  readonly names: readonly string[];
  /** The path of its manifest, or of its chart or overlay. */
  readonly manifestPath: string;
  /** Whether the manifest is in a folder that deploys no other image of the repository's own. */
  isOnlyImageIn(folder: string): boolean;
}

/** A build that may produce an image. Several candidates make the image ambiguous. */
export interface Candidate {
  readonly build: Build;
  readonly evidence: Evidence;
}

/** Why a Dockerfile matches an image: a file declares it, or its name or location suggests it. */
export type Evidence = { readonly declaredIn: string } | 'name' | 'place';

/** Folder names that say nothing about what is built in them. */
const GENERIC =
  /^\.?(src|source|app|docker|dockerfiles?|build|deploy|deployment|container|images?|package|prod|production|release)$/i;

const normalised = (name: string) => name.toLowerCase().replaceAll(/[_.]/g, '-');

/** Finds the Dockerfiles that may build an image, by the best evidence that there is. */
export class Matcher {
  readonly #byName = new Map<string, Build[]>();
  /** The builds for which no skaffold, compose or bake file names an image. */
  readonly #unclaimed: Build[] = [];

  constructor(
    private readonly declared: readonly DeclaredBuild[],
    dockerfiles: readonly string[],
    private readonly root: string,
    private readonly packageNameIn: (folder: string) => string | undefined,
  ) {
    for (const build of declared) {
      if (build.image === undefined && build.name)
        append(this.#byName, normalised(build.name), build);
    }
    for (const dockerfile of dockerfiles) {
      if (relative(root, dockerfile).split(sep).some(isForDevelopment)) continue;
      const declarations = declared.filter((each) => each.dockerfile === dockerfile);
      const build = likeliestBuild(dockerfile, declarations);
      if (declarations.every(({ image }) => image === undefined)) this.#unclaimed.push(build);
      for (const name of this.#namesOf(dockerfile)) {
        // A compose service of the same name knows better how it is built.
        const isTaken = this.#byName.get(name)?.some((each) => each.dockerfile === dockerfile);
        if (!isTaken) append(this.#byName, name, build);
      }
    }
  }

  candidatesFor(query: ImageQuery): Candidate[] {
    if (isPublicImage(query.image)) return [];
    const { repository, name } = parseImageReference(query.image);
    const searches = [
      () => this.#declaredAs((image) => image === repository),
      // Ignore the registry, which differs between local builds and a cluster.
      () => this.#declaredAs((image) => mayBeNamed(image, name)),
      () => this.#named([name]),
      // The image shop-cart matches the build "cart" if the container or workload is named cart.
      () =>
        this.#named(
          query.names.filter((each) => normalised(name).endsWith(`-${normalised(each)}`)),
        ),
      () => this.#byLocation(query),
    ];
    for (const search of searches) {
      const found = nearest(search(), query.manifestPath);
      if (found.length > 0) return found;
    }
    return [];
  }

  #declaredAs(matches: (image: string) => boolean): Candidate[] {
    return this.declared
      .filter(({ image }) => image !== undefined && matches(image))
      .map((build) => ({ build, evidence: build }));
  }

  #named(names: readonly string[]): Candidate[] {
    return names
      .flatMap((name) => this.#byName.get(normalised(name)) ?? [])
      .map((build) => ({ build, evidence: 'name' }));
  }

  #byLocation(query: ImageQuery): Candidate[] {
    // Vendors publish their product as NAME/NAME, and location alone is too weak to overrule that.
    if (/^(docker\.io\/)?([^/]+)\/\2$/.test(parseImageReference(query.image).repository)) return [];
    return this.#unclaimed
      .filter(({ dockerfile }) => query.isOnlyImageIn(this.#projectOf(dockerfile)))
      .map((build) => ({ build, evidence: 'place' }));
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

/** A declared context always applies, but a declared stage may be that of another program. */
function likeliestBuild(dockerfile: string, declarations: readonly DeclaredBuild[]): Build {
  const [first, ...others] = declarations.filter(
    ({ target }) => !target || isForProduction(target),
  );
  if (!first || others.length > 0)
    return { dockerfile, context: declarations[0]?.context, isTargetUnknown: true };
  return { ...first, isTargetUnknown: first.target === undefined };
}

function mayBeNamed(image: string, name: string): boolean {
  const lastPart = image.slice(image.lastIndexOf('/') + 1);
  // In `${REGISTRY}web` the variable ends with a slash, and so is no part of the name.
  const isAfterRegistry = lastPart.startsWith(UNKNOWN) && /^.[a-z\d]/i.test(lastPart);
  return matchesShellPattern(
    name,
    lastPart.slice(isAfterRegistry ? 1 : 0).replaceAll(UNKNOWN, '*'),
  );
}

/** Keeps the candidates whose Dockerfiles share the longest path with the manifest. */
function nearest(candidates: readonly Candidate[], manifestPath: string): Candidate[] {
  const closeness = ({ build }: Candidate) =>
    [...upFrom(build.dockerfile)].find((folder) => isInside(folder, manifestPath))?.length ?? 0;
  const best = Math.max(...candidates.map(closeness));
  const distinct = groupBy(
    candidates.filter((each) => closeness(each) === best),
    ({ build }) => `${build.dockerfile} ${build.target ?? ''}`,
  );
  return [...distinct.values()].flatMap(([first]) => first ?? []);
}
