import { basename, dirname, relative, sep } from 'node:path';
import { matchesGlob } from '../../image/glob.ts';
import { UNKNOWN } from '../../image/text.ts';
import { parseImageReference } from '../../kube/image-reference.ts';
import { groupBy } from '../../source/collections.ts';
import { isInside, upFrom } from '../paths.ts';
import { type Build, type DeclaredBuild, isForDevelopment, variantOf } from './build.ts';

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
  /** The file that declares it, or how it was guessed. */
  readonly by: string;
}

export const BY_NAME = 'its name';
export const BY_PLACE = 'its place';

/** Folders that say nothing of what is built in them. */
const GENERIC =
  /^\.?(src|source|app|docker|dockerfiles?|build|deploy|deployment|container|images?|package|prod|production|release)$/i;
const PUBLIC_IMAGE =
  /^((docker\.io\/)?(library\/)?(nginx|httpd|redis|valkey|memcached|mysql|mariadb|postgres|mongo|rabbitmq|php|node|python|ruby|golang|busybox|alpine|debian|ubuntu|haproxy|traefik|caddy|fluentd|elasticsearch|wordpress)$|(docker\.io\/)?(bitnami\w*|prom|grafana|envoyproxy|istio|nginx|nginxinc|hipages|oliver006|fluent|otel|datadog|hashicorp|curlimages)\/|quay\.io\/(prometheus|oauth2-proxy)|gcr\.io\/(distroless|cloud-?sql))/;

/** Whether it is somebody else's, whatever our folders are called. */
export function isPublicImage(image: string): boolean {
  return PUBLIC_IMAGE.test(parseImageReference(image).repository);
}

const normal = (name: string) => name.toLowerCase().replaceAll(/[_.]/g, '-');

/** Finds the Dockerfiles that may build an image, by the best evidence that there is. */
export class Matcher {
  readonly #byName: ReadonlyMap<string, Build[]>;
  readonly #undeclared: readonly Build[];

  constructor(
    private readonly declared: readonly DeclaredBuild[],
    dockerfiles: readonly string[],
    private readonly root: string,
    private readonly packageNameIn: (folder: string) => string | undefined,
  ) {
    const named = declared.filter(({ isOnlyAName }) => !isOnlyAName);
    // What compose knows of a Dockerfile, such as its context, holds however it is matched.
    const builds = dockerfiles
      .filter((path) => !relative(root, path).split(sep).some(isForDevelopment))
      .map((dockerfile): Build => {
        const [only, ...others] = declared.filter((each) => each.dockerfile === dockerfile);
        return only && others.length === 0 ? only : { dockerfile, context: only?.context };
      });
    const entries = [
      ...builds.flatMap((build) =>
        this.#namesOf(build.dockerfile).map((name) => ({ name, build })),
      ),
      ...declared
        .filter(({ isOnlyAName }) => isOnlyAName)
        .map((build) => ({ name: normal(build.image), build })),
    ];
    this.#byName = new Map(
      [...groupBy(entries, ({ name }) => name)].map(([name, alike]) => [
        name,
        alike.map(({ build }) => build),
      ]),
    );
    this.#undeclared = builds.filter(
      ({ dockerfile }) => !named.some((each) => each.dockerfile === dockerfile),
    );
  }

  candidatesFor(wanted: Wanted): Candidate[] {
    const { repository, name } = parseImageReference(wanted.image);
    const guessed = (by: string, builds: readonly Build[] = []) =>
      builds.map((build) => ({ build, by }));
    const declared = (matches: (image: string) => boolean) =>
      this.declared
        .filter(({ image, isOnlyAName }) => !isOnlyAName && matches(image))
        .map((build) => ({ build, by: build.declaredIn }));
    const lastPart = (image: string) => image.slice(image.lastIndexOf('/') + 1);
    const isNamed = (image: string) =>
      /\w/.test(lastPart(image)) && matchesGlob(name, lastPart(image).replaceAll(UNKNOWN, '*'));

    const searches = isPublicImage(wanted.image)
      ? []
      : [
          () => declared((image) => image === repository),
          // Registries differ between a laptop and a cluster.
          () => declared(isNamed),
          () => guessed(BY_NAME, this.#byName.get(normal(name))),
          // shop-cart is cart's, if the manifest calls it cart too.
          () =>
            guessed(
              BY_NAME,
              wanted.names
                .map(normal)
                .filter((each) => normal(name).endsWith(`-${each}`))
                .flatMap((each) => this.#byName.get(each) ?? []),
            ),
          () =>
            guessed(
              BY_PLACE,
              this.#undeclared.filter(({ dockerfile }) =>
                wanted.isOnlyImageIn(this.#projectOf(dockerfile)),
              ),
            ),
        ];
    for (const search of searches) {
      const found = nearest(search(), wanted.place);
      if (found.length > 0) return found;
    }
    return [];
  }

  #projectOf(dockerfile: string): string {
    return (
      [...upFrom(dirname(dockerfile))].find(
        (folder) => folder === this.root || !GENERIC.test(basename(folder)),
      ) ?? this.root
    );
  }

  #namesOf(dockerfile: string): string[] {
    const project = basename(this.#projectOf(dockerfile));
    const variant = variantOf(dockerfile);
    const parent = basename(dirname(this.#projectOf(dockerfile)));
    const names =
      variant === '' || GENERIC.test(variant)
        ? [
            project,
            basename(dirname(dockerfile)),
            `${parent}-${project}`,
            this.packageNameIn(this.#projectOf(dockerfile)) ?? project,
          ]
        : [variant, `${project}-${variant}`];
    return [...new Set(names.map(normal))];
  }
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
