import { basename, dirname, relative, sep } from 'node:path';
import { append, groupBy, unique } from '../../base/collections.ts';
import { isInside, upFrom } from '../../base/paths.ts';
import { matchesGlob } from '../../base/wildcard.ts';
import { UNKNOWN } from '../../container/text.ts';
import { parseImageReference } from '../../kube/objects/image-reference.ts';
import type { Build, DeclaredBuild } from './build.ts';
import { isForDevelopment, isForProduction, variantOf } from './naming.ts';
import { isPublicImage } from './public-images.ts';

/** A container that wants its Dockerfile. */
export interface Wanted {
  readonly image: string;
  /** Of the container and of its workload. */
  readonly names: readonly string[];
  /** The path of its manifest, or of its chart or overlay. */
  readonly place: string;
  /** Whether it is in a folder, and no other image there can be the repository's own. */
  isOnlyImageIn(folder: string): boolean;
}

/** Several mean that we cannot tell. */
export interface Candidate {
  readonly build: Build;
  readonly evidence: Evidence;
}

/** Why a Dockerfile is taken for an image: a file declares it, or we guess by its name or its place. */
export type Evidence = { readonly declaredIn: string } | 'name' | 'place';

/** Folders that say nothing of what is built in them. */
const GENERIC =
  /^\.?(src|source|app|docker|dockerfiles?|build|deploy|deployment|container|images?|package|prod|production|release)$/i;

const normal = (name: string) => name.toLowerCase().replaceAll(/[_.]/g, '-');

/** Finds the Dockerfiles that may build an image, by the best evidence that there is. */
export class Matcher {
  readonly #byName = new Map<string, Build[]>();
  /** Those for which no file names an image. */
  readonly #unclaimed: Build[] = [];

  constructor(
    private readonly declared: readonly DeclaredBuild[],
    dockerfiles: readonly string[],
    private readonly root: string,
    private readonly packageNameIn: (folder: string) => string | undefined,
  ) {
    for (const build of declared) {
      if (build.image === undefined && build.name) append(this.#byName, normal(build.name), build);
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

  candidatesFor(wanted: Wanted): Candidate[] {
    if (isPublicImage(wanted.image)) return [];
    const { repository, name } = parseImageReference(wanted.image);
    const searches = [
      () => this.#declaredAs((image) => image === repository),
      // Registries differ between a laptop and a cluster.
      () => this.#declaredAs((image) => mayBeNamed(image, name)),
      () => this.#named([name]),
      // shop-cart is cart's, if the manifest calls it cart too.
      () => this.#named(wanted.names.filter((each) => normal(name).endsWith(`-${normal(each)}`))),
      () => this.#around(wanted),
    ];
    for (const search of searches) {
      const found = nearest(search(), wanted.place);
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
      .flatMap((name) => this.#byName.get(normal(name)) ?? [])
      .map((build) => ({ build, evidence: 'name' }));
  }

  #around(wanted: Wanted): Candidate[] {
    // Vendors publish their product as NAME/NAME, and a place is too little to say otherwise.
    if (/^(docker\.io\/)?([^/]+)\/\2$/.test(parseImageReference(wanted.image).repository))
      return [];
    return this.#unclaimed
      .filter(({ dockerfile }) => wanted.isOnlyImageIn(this.#projectOf(dockerfile)))
      .map((build) => ({ build, evidence: 'place' }));
  }

  /** The nearest folder whose name says what is in it. */
  #projectOf(dockerfile: string): string {
    const isTelling = (folder: string) => folder === this.root || !GENERIC.test(basename(folder));
    return [...upFrom(dirname(dockerfile))].find(isTelling) ?? this.root;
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
    return unique(names.map(normal));
  }
}

/** A declared context holds however a Dockerfile is matched, but a stage may be another program's. */
function likeliestBuild(dockerfile: string, declarations: readonly DeclaredBuild[]): Build {
  const [first, ...others] = declarations.filter(
    ({ target }) => !target || isForProduction(target),
  );
  if (!first || others.length > 0)
    return { dockerfile, context: declarations[0]?.context, isTargetOpen: true };
  return { ...first, isTargetOpen: first.target === undefined };
}

function mayBeNamed(image: string, name: string): boolean {
  const lastPart = image.slice(image.lastIndexOf('/') + 1);
  // In `${REGISTRY}web` the variable ends with a slash, and so is no part of the name.
  const isAfterRegistry = lastPart.startsWith(UNKNOWN) && /^.[a-z\d]/i.test(lastPart);
  return matchesGlob(name, lastPart.slice(isAfterRegistry ? 1 : 0).replaceAll(UNKNOWN, '*'));
}

/** Of namesakes, those that share the longest path with the manifests. */
function nearest(candidates: readonly Candidate[], place: string): Candidate[] {
  const closeness = ({ build }: Candidate) =>
    [...upFrom(build.dockerfile)].find((folder) => isInside(folder, place))?.length ?? 0;
  const best = Math.max(...candidates.map(closeness));
  const distinct = groupBy(
    candidates.filter((each) => closeness(each) === best),
    ({ build }) => `${build.dockerfile} ${build.target ?? ''}`,
  );
  return [...distinct.values()].flatMap(([first]) => first ?? []);
}
