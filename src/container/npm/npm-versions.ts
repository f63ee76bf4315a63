/** Ranges of npm releases that behave alike in all that we predict, oldest first. */
const RELEASES = [
  { version: '6', relay: 'forwards', notifier: 'retired-flag' },
  { version: '7 to 8.5', relay: 'forwards', notifier: 'harmless' },
  { version: '8.6 to 9.6.6', relay: 'forwards', notifier: 'crashes' },
  { version: '9.6.7 to 10.2.4', relay: 'holds', notifier: 'crashes' },
  { version: '10.2.5', relay: 'holds', notifier: 'harmless' },
  { version: '10.3 to 11.4', relay: 'forwards', notifier: 'harmless' },
  { version: '11.5', relay: 'leaves', notifier: 'harmless' },
  { version: '11.6 or later', relay: 'forwards', notifier: 'harmless' },
] as const;

export type NpmRelease = (typeof RELEASES)[number];

/** Which npm an image has. */
export interface Npm {
  /** The releases that a build made today can get. */
  readonly current: readonly NpmRelease[];
  /** The releases that any build of the Dockerfile can have got, since tags like `node:20` move. */
  readonly ever: readonly NpmRelease[];
}

export const UNKNOWN_NPM: Npm = { current: RELEASES, ever: RELEASES };

type Version = readonly [major: number, minor: number, patch: number];
/** Pairs of a version, and the range of npm releases that applies from that version on. */
type Steps = readonly (readonly [from: Version, release: NpmRelease['version']])[];

const BY_NPM: Steps = [
  [[0, 0, 0], '6'],
  [[7, 0, 0], '7 to 8.5'],
  [[8, 6, 0], '8.6 to 9.6.6'],
  [[9, 6, 7], '9.6.7 to 10.2.4'],
  [[10, 2, 5], '10.2.5'],
  [[10, 3, 0], '10.3 to 11.4'],
  [[11, 5, 0], '11.5'],
  [[11, 6, 0], '11.6 or later'],
];

// These steps follow the npm that each Node release bundles.
const BY_NODE: Steps = [
  [[0, 0, 0], '6'],
  [[15, 0, 0], '7 to 8.5'],
  [[16, 15, 1], '8.6 to 9.6.6'],
  [[17, 0, 0], '7 to 8.5'],
  [[18, 0, 0], '8.6 to 9.6.6'],
  [[18, 17, 0], '9.6.7 to 10.2.4'],
  [[18, 20, 0], '10.3 to 11.4'],
  [[19, 0, 0], '8.6 to 9.6.6'],
  [[20, 3, 0], '9.6.7 to 10.2.4'],
  [[20, 12, 0], '10.3 to 11.4'],
  [[21, 0, 0], '9.6.7 to 10.2.4'],
  [[21, 7, 0], '10.3 to 11.4'],
  [[24, 5, 0], '11.5'],
  [[24, 8, 0], '11.6 or later'],
];

const CODE_NAMES = new Map([
  ['carbon', '8'],
  ['dubnium', '10'],
  ['erbium', '12'],
  ['fermium', '14'],
  ['gallium', '16'],
  ['hydrogen', '18'],
  ['iron', '20'],
  ['jod', '22'],
  ['krypton', '24'],
]);
const NEWEST: Npm = { current: RELEASES.slice(-1), ever: RELEASES.slice(-1) };

/** @param isFrozen Whether the tag comes with a digest, so the image may be of any age. */
export function npmOfNodeTag(tag: string, isFrozen: boolean): Npm {
  const version = /^\d[\d.]*/.exec(tag)?.[0] ?? CODE_NAMES.get(tag.replace(/-.*/, ''));
  // `lts-buster` and the like stopped moving when their system was retired.
  const hasStopped = isFrozen || /stretch|buster|alpine3\.(\d|1\d)\b/.test(tag);
  if (version === undefined) return hasStopped ? UNKNOWN_NPM : NEWEST;
  const npm = npmAt(version, BY_NODE);
  return isFrozen ? { current: npm.ever, ever: npm.ever } : npm;
}

/** Returns the npm that an image has after `npm install -g npm@SPECIFIER`. */
export function npmOfSpecifier(specifier: string): Npm {
  if (specifier === '' || specifier === 'latest') return NEWEST;
  const [, range, version] = /^([~^]?)v?(\d[\d.]*)/.exec(specifier) ?? [];
  if (version === undefined) return UNKNOWN_NPM;
  // A caret fixes only the major version, and a tilde the minor one too.
  const fixedParts = { '^': 1, '~': 2 }[range ?? ''] ?? 3;
  return npmAt(version.split('.').slice(0, fixedParts).join('.'), BY_NPM);
}

function npmAt(partial: string, steps: Steps): Npm {
  const written = partial.split('.').filter(Boolean).map(Number);
  const stepAt = (missing: number) =>
    steps.findLastIndex(
      ([from]) => rank(from) <= rank([0, 1, 2].map((at) => written[at] ?? missing)),
    );
  const ever = steps
    .slice(stepAt(0), stepAt(999) + 1)
    .flatMap(([, release]) => RELEASES.filter(({ version }) => version === release));
  return { current: ever.slice(-1), ever };
}

function rank(version: readonly number[]): number {
  return version.reduce((total, part) => total * 1000 + part, 0);
}
