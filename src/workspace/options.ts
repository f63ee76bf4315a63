import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { isInside, isStream, nameFrom, statOf } from '../base/paths.ts';
import { InputError, refuseEmpty } from '../base/problem.ts';
import {
  formatKubeVersion,
  givenKubeVersion,
  type KubeVersion,
  NEWEST_KNOWN_VERSION,
} from '../kube/versions/version.ts';
import { RULE_IDS } from '../rules/catalogue.ts';
import type { ClusterReading } from '../sources/cluster/address.ts';
import type { LoadOptions, MappedSource, Progress } from '../sources/context.ts';
import { STDIN_PATH } from '../sources/file-index.ts';
import { findSettings, NO_SETTINGS, readSettings, type Settings } from './settings/settings.ts';

/** These options override the settings file. Paths are relative to `cwd`. */
export interface InputOptions {
  /** Files and folders; "-" reads `stdin`. Default: the settings' paths, else the working folder. */
  readonly paths?: readonly string[];
  /** Default: the process's working folder. */
  readonly cwd?: string;
  /** The text behind the path "-", or a function that fetches it. */
  readonly stdin?: string | Uint8Array | (() => Promise<Uint8Array>);
  /** A settings file, or false for none. Default: the nearest `seatrial.yaml`. */
  readonly config?: string | false;
  /** The version in use, such as "1.33". Charts are rendered for it. Default: the cluster's, else the newest known. */
  readonly kubeVersion?: string;
  /** The version to be ready for. Default: `kubeVersion`. */
  readonly targetVersion?: string;
  /**
   * The namespace for charts and for objects that name none. Default: "default". In a cluster, only
   * this namespace is read.
   */
  readonly namespace?: string;
  /** Values files for every chart. */
  readonly values?: readonly string[];
  /** Assignments for every chart, as for helm's `--set`. */
  readonly set?: readonly string[];
  /** Default: "release-name", as in helm. */
  readonly releaseName?: string;
  /** Only what is deployed in the environment of this name. Default: every environment. */
  readonly environment?: string;
  /** Read a live cluster through kubectl. With it, no path is read unless one is given. */
  readonly cluster?: boolean;
  /** kubectl's context. Default: the current one. */
  readonly context?: string;
  readonly kubeconfig?: string;
  /** Files with Node objects, or with the node pools of kOps, eksctl or Karpenter. */
  readonly nodes?: readonly string[];
  /** Each is URL=DIR, which maps a git repository to its checkout, or a chart repository to a folder of charts. */
  readonly sources?: readonly string[];
  /** Fetch charts, their dependencies, git sources and remote bases. Default: false. */
  readonly allowRemote?: boolean;
  /** Fetch images from their registries, to read them. Default: false. */
  readonly pull?: boolean;
  /** Let Kustomize run plugins, which are programs of the repository's. Default: false. */
  readonly allowPlugins?: boolean;
  /** Called as each chart or overlay starts and ends. */
  readonly onProgress?: (progress: Progress) => void;
}

export interface CheckOptions extends InputOptions {
  /** An earlier version to compare with: a path or a git ref. */
  readonly against?: string;
  /** Report only what is new or worse than in `against`. Default: false. */
  readonly newOnly?: boolean;
  /** Whether to look for advice, which renders each chart twice. Default: true. */
  readonly advice?: boolean;
  /** Whether to make the fixes in memory, to see which of them `fix` will make. Default: true. */
  readonly confirmFixes?: boolean;
  /** The label that names a workload's owner. Default: the settings', else "team" or "owner". */
  readonly ownerLabel?: string;
  /** What to call this repository when results are merged. Default: the name of its folder. */
  readonly repository?: string;
}

/** The options and the settings, merged. */
export interface RunConfig {
  readonly paths: readonly string[];
  readonly load: LoadOptions;
  readonly versions: GivenVersions;
  readonly cluster: ClusterReading | undefined;
  readonly nodes: readonly string[];
  readonly environment: string | undefined;
  readonly against: string | undefined;
  readonly isNewOnly: boolean;
  readonly wantsAdvice: boolean;
  readonly ownerLabels: readonly string[];
  readonly repository: string | undefined;
  readonly settings: Settings;
  /** Some options as the user gave them, before the settings were merged in and paths were resolved. */
  readonly given: Pick<CheckOptions, 'paths' | 'config' | 'kubeVersion' | 'values'>;
}

/** @throws InputError */
export function settingsFor({
  config,
  cwd: given = '.',
  paths = [],
}: CheckOptions): Promise<Settings> {
  if (config === false) return Promise.resolve(NO_SETTINGS);
  const cwd = resolve(given);
  const path = config === undefined ? nearestSettings(paths, cwd) : resolve(cwd, config);
  if (path === undefined) return Promise.resolve(NO_SETTINGS);
  return readSettings({ path, isNamed: config !== undefined }, cwd, RULE_IDS);
}

/**
 * Returns the settings file that applies to some paths if none is named.
 * @throws InputError
 */
export function nearestSettings(paths: readonly string[], cwd: string): string | undefined {
  const start = resolve(cwd, paths.find((path) => path !== STDIN_PATH) ?? '.');
  return findSettings(start, cwd) ?? findSettings(cwd, cwd);
}

/** @throws InputError */
export function configOf(options: CheckOptions, settings: Settings): RunConfig {
  refuseEmpty({
    'A path': options.paths,
    '--values': options.values,
    '--nodes': options.nodes,
    '--context': options.context,
    '--kubeconfig': options.kubeconfig,
    '--against': options.against,
    '--environment': options.environment,
    '--namespace': options.namespace,
    '--release-name': options.releaseName,
  });
  const cwd = resolve(options.cwd ?? '.');
  const versions = {
    inUse: givenKubeVersion(options.kubeVersion ?? settings.kubeVersion),
    target: givenKubeVersion(options.targetVersion ?? settings.targetVersion),
  };
  const { kubeVersion } = versionsOf(versions, undefined);
  const { cluster, context, kubeconfig, namespace, stdin } = options;
  if (!cluster && (context ?? kubeconfig) !== undefined)
    throw new InputError('--context and --kubeconfig are for --cluster, which was not given.');
  if (options.newOnly && options.against === undefined)
    throw new InputError('--new-only needs --against, to name the earlier version.');
  const wantsAdvice = options.advice ?? true;
  const collisions = settings.rules?.['releases-collide'] ?? 'advice';

  return {
    paths: cluster && !options.paths?.length ? [] : pathsOf(options, cwd, settings),
    versions,
    cluster: cluster ? { context, kubeconfig, namespace, cwd, withConfigMaps: true } : undefined,
    nodes: options.nodes ?? [],
    environment: options.environment,
    against: options.against,
    isNewOnly: options.newOnly ?? false,
    wantsAdvice,
    ownerLabels: [options.ownerLabel ?? settings.owners?.label ?? ['team', 'owner']].flat(),
    repository: options.repository,
    settings,
    given: {
      paths: options.paths,
      config: options.config,
      values: options.values,
      kubeVersion: options.kubeVersion && formatKubeVersion(kubeVersion),
    },
    load: {
      cwd,
      kubeVersion,
      namespace: options.namespace ?? settings.namespace ?? 'default',
      release: {
        values: (options.values ?? []).map((path) => valuesFile(resolve(cwd, path), cwd)),
        set: options.set ?? [],
        releaseName: options.releaseName,
        namespace: options.namespace,
      },
      charts: settings.charts,
      images: settings.images,
      isExcluded: settings.isExcluded,
      sources: [
        ...(options.sources ?? []).map((each) => mappedSource(each, cwd)),
        ...settings.sources,
      ],
      run: {},
      allowRemote: options.allowRemote ?? false,
      pull: options.pull ?? false,
      allowPlugins: options.allowPlugins ?? false,
      secondRelease: collisions === 'advice' ? wantsAdvice : collisions !== 'off',
      skipsNextRelease: settings.rules?.['secret-regenerated'] === 'off',
      stdin:
        typeof stdin === 'function' || stdin === undefined
          ? stdin
          : () => Promise.resolve(Buffer.from(stdin)),
      onProgress: options.onProgress,
    },
  };
}

interface GivenVersions {
  readonly inUse: KubeVersion | undefined;
  readonly target: KubeVersion | undefined;
}

/** @throws InputError */
export function versionsOf(
  { inUse, target }: GivenVersions,
  clusterVersion: KubeVersion | undefined,
) {
  // If only a target version is given, the cluster is assumed to be no newer than that.
  const kubeVersion = inUse ?? Math.min(target ?? Infinity, clusterVersion ?? NEWEST_KNOWN_VERSION);
  const targetVersion = target ?? kubeVersion;
  if (targetVersion >= kubeVersion) return { kubeVersion, targetVersion };
  throw new InputError(
    `The target version, ${formatKubeVersion(targetVersion)}, is older than the one in use, ${formatKubeVersion(kubeVersion)}.`,
  );
}

/**
 * Returns the paths to check. The settings' `paths` replace the settings file's own folder, and
 * replace the working folder if the settings file was named.
 */
export function pathsOf(
  { paths = [], config }: CheckOptions,
  cwd: string,
  settings: Settings,
): string[] {
  const byDefault = (config && settings.paths.length > 0 && settings.folder) || '.';
  return (paths.length > 0 ? paths : [byDefault]).flatMap((path) => {
    const isSettingsFolder = path !== STDIN_PATH && resolve(cwd, path) === settings.folder;
    if (!isSettingsFolder || settings.paths.length === 0) return path;
    const charts = settings.charts.map((chart) => chart.path);
    return [
      ...settings.paths,
      ...charts.filter((chart) => !settings.paths.some((each) => isInside(each, chart))),
    ];
  });
}

function mappedSource(text: string, cwd: string): MappedSource {
  // Either side may hold an equals sign, so the split is where a folder follows.
  const splits = [...text.matchAll(/(?<=.)=(?=.)/g)].map(({ index }) => ({
    url: text.slice(0, index),
    // A shell does not expand a tilde in the middle of a word.
    folder: resolve(cwd, text.slice(index + 1).replace(/^~(?=\/|$)/, homedir)),
  }));
  const found = splits.find(({ folder }) => statOf(folder)?.isDirectory());
  if (found) return found;
  const last = splits.at(-1);
  if (!last)
    throw new InputError(
      '--source wants URL=DIR, such as https://github.com/acme/charts=../charts.',
    );
  throw new InputError('There is no such folder, which --source names.', {
    file: nameFrom(cwd, last.folder),
  });
}

function valuesFile(path: string, cwd: string): string {
  const location = { file: nameFrom(cwd, path) };
  if (!statOf(path)) throw new InputError('There is no such values file.', location);
  if (isStream(path))
    throw new InputError(
      'Values are read once for each render, so they must be in a file.',
      location,
    );
  return path;
}
