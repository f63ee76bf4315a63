import { rememberedBriefly } from '../base/collections.ts';
import { parseImageReference } from '../kube/objects/image-reference.ts';
import { Environment } from './environment.ts';
import { Files } from './files.ts';
import { architectureIn, type Image } from './image.ts';
import type { BaseImage, KnownServer } from './known-server.ts';
import { UNKNOWN_NPM } from './npm/npm-versions.ts';
import { withStock } from './stock-files.ts';
import { isKnown, UNKNOWN, type Word } from './text.ts';

const OFFICIAL =
  /^((index\.)?docker\.io\/|public\.ecr\.aws\/docker\/|mirror\.gcr\.io\/)?((library|amd64|arm64v8|ppc64le|s390x)\/)?/;
/** Official images with no entrypoint, built on Debian or Ubuntu unless the tag says otherwise. */
const PLAIN = /^(debian|ubuntu|buildpack-deps|python|ruby|rust|perl|elixir)$/;

/** Images of the Red Hat family, whose /bin/sh is bash. */
const RED_HAT_FAMILY =
  /^(amazonlinux|fedora|centos|rockylinux|almalinux|oraclelinux|public\.ecr\.aws\/amazonlinux\/amazonlinux|(registry\.access\.redhat\.com|redhat)\/ubi\d*(-minimal|\/ubi(-minimal)?)?)$/;

function baseNamed(
  repository: string,
  tag: string,
  isPinned: boolean,
  servers: readonly KnownServer[],
): BaseImage | undefined {
  const name = repository.slice(OFFICIAL.exec(repository)?.[0].length);
  const shell = shellOfTag(tag) ?? (isKnown(tag) || tag.includes('slim') ? 'dash' : undefined);
  if (name === 'scratch') return { shell: 'none' };
  if (name === 'alpine' || name === 'busybox') return { shell: 'ash' };
  if (RED_HAT_FAMILY.test(name)) return { shell: 'bash' };
  if (PLAIN.test(name)) return { shell: /debian|ubuntu/.test(name) ? 'dash' : shell };

  if (name.startsWith('gcr.io/distroless/')) return distroless(name, tag);
  if (name.startsWith('cgr.dev/')) return chainguard(name, tag);
  const image = { name, tag, isPinned, shell };
  for (const server of servers) {
    const base = server.baseImage?.(image);
    if (base) return base;
  }
  return undefined;
}

function distroless(name: string, tag: string): BaseImage {
  const program = /\/(nodejs|python3|java(?!-base))/.exec(name)?.[1] ?? '';
  const entrypoint = { nodejs: ['node'], python3: ['python3'], java: ['java', '-jar'] }[program];
  // An unknown tag may be that of a debug variant, which has BusyBox.
  const usualShell = isKnown(tag) ? 'none' : undefined;
  return {
    shell: tag.includes('debug') ? 'ash' : usualShell,
    entrypoint,
    user: tag.includes('nonroot') ? '65532' : undefined,
  };
}

/** Chainguard's images for applications, from their settings in chainguard-images/images. */
const CHAINGUARD = new Map<string, Partial<BaseImage>>([
  ['static', { shell: 'none' }],
  ['glibc-dynamic', { shell: 'none' }],
  ['python', { shell: 'none', entrypoint: ['/usr/bin/python'] }],
  ['jre', { shell: 'none', entrypoint: ['/usr/bin/java'], folder: '/app' }],
  ['node', { entrypoint: ['/usr/bin/node'], folder: '/app' }],
  ['wolfi-base', { shell: 'ash', user: 'root' }],
]);

function chainguard(name: string, tag: string): BaseImage | undefined {
  const base = CHAINGUARD.get(name.replace(/.*\//, ''));
  const mayHaveShell = base?.shell === 'none' && (tag.includes('dev') || !isKnown(tag));
  return base && { user: '65532', ...base, shell: mayHaveShell ? undefined : base.shell };
}

const NO_HOMES: ReadonlyMap<string, string> = new Map();
const ANY_VARIABLES = new Environment().opened();

/** Describes an image from its reference: fully if it is well known, and otherwise by hints. */
export function imageNamed(reference: Word, servers: readonly KnownServer[]): Image {
  const { at } = reference;
  const { base, shell, architecture } = hintsIn(reference, servers);
  const word = (text: string) => ({ value: text, at });
  const words = (texts: readonly string[] = []) => base && texts.map(word);
  return {
    base: reference,
    servers,
    system: {
      shell: shell && { value: shell, at },
      npm: base?.npm ?? UNKNOWN_NPM,
      isKnown: base !== undefined,
      homes: base?.homes ? new Map(Object.entries(base.homes)) : NO_HOMES,
      pathsWithChangedAccess: [],
      hasUnseenPackages: false,
    },
    files: base ? filesOf(base, at) : new Files(),
    environment: base
      ? new Environment().with(
          Object.entries(base.variables ?? {}).map(([name, text]) => [name, word(text)]),
        )
      : ANY_VARIABLES,
    folder: base?.folder ?? '/',
    user: base && word(base.user ?? 'root'),
    entrypoint: words(base?.entrypoint),
    command: words(base?.command),
    stopSignal: base && word(base.stopSignal ?? 'TERM'),
    architecture,
    exposedPorts: [],
    volumes: [],
  };
}

function filesOf({ links = {}, files = {} }: BaseImage, at: Word['at']): Files {
  return Object.entries(links).reduce(
    (all, [path, target]) => all.link(path, target),
    withStock(new Files(), files, at),
  );
}

export function hintsAtShellOrArchitecture(
  reference: Word,
  servers: readonly KnownServer[],
): boolean {
  const { shell, architecture } = hintsIn(reference, servers);
  return shell !== undefined || architecture !== undefined;
}

function hintsIn({ value, at }: Word, servers: readonly KnownServer[]) {
  const { repository, tag } = partsOf(value);
  const isPinned = value.includes('@');
  const base = baseNamed(repository, tag, isPinned, servers);
  return {
    base,
    shell: base ? base.shell : shellHintedBy(repository, tag),
    architecture: architectureIn({ value: isPinned ? value.replace(/@.*/, '') : value, at }),
  };
}

/** Splits an image reference into its repository and tag, either of which may hold UNKNOWN. */
function partsOf(reference: string): { repository: string; tag: string } {
  const { repository, tag = '' } = parseImageReference(
    isKnown(reference) ? reference : reference.replaceAll(UNKNOWN, '_'),
  );
  const tagAt = repository.length + 1;
  return {
    repository: reference.slice(0, repository.length),
    tag: reference.slice(tagAt, tagAt + tag.length),
  };
}

function shellHintedBy(repository: string, tag: string): BaseImage['shell'] {
  const shell = shellOfTag(tag);
  if (shell === 'none') return /debug|shell/.test(repository) ? undefined : shell;
  // Docker's hardened images name their system in the tag, but as a rule only -dev has its shell.
  return repository.startsWith('dhi.io/') && !tag.includes('dev') ? undefined : shell;
}

/** Guesses the shell from the tag, since publishers name variants after their base system. */
const shellOfTag = rememberedBriefly((tag): BaseImage['shell'] => {
  if (/chiseled|distroless/.test(tag)) return /debug|shell/.test(tag) ? undefined : 'none';
  if (tag.includes('alpine')) return 'ash';
  const isDebian = /stretch|buster|bullseye|bookworm|trixie|bionic|focal|jammy|noble/;
  return isDebian.test(tag) ? 'dash' : undefined;
});
