import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Field } from '../../base/field.ts';
import {
  boundaryOf,
  describeOutside,
  folderOf,
  isInside,
  isReallyInside,
  nameFrom,
  objectionToReading,
  repositoryOf,
  statOf,
  upFrom,
} from '../../base/paths.ts';
import { InputError } from '../../base/problem.ts';
import { readSourceFile } from '../../base/read-file.ts';
import { matchesShellPattern } from '../../base/wildcard.ts';
import type { DescribedDatabase } from '../../inventory/described-database.ts';
import type { PoolDescription } from '../../kube/nodes/node-pool.ts';
import { parseImageReference } from '../../kube/objects/image-reference.ts';
import type { LoadOptions, MappedSource } from '../../sources/context.ts';
import { argumentsIn } from '../../sources/images/build.ts';
import { readDescribedDatabase } from './database-settings.ts';
import { readPoolSettings } from './pool-settings.ts';
import type { SettingsData } from './settings-schema.ts';

const SETTINGS_FILES = ['seatrial.yaml', 'seatrial.yml'];

export interface Ignore {
  readonly rule: string | undefined;
  readonly namespace: string | undefined;
  /** Tests an object's name, given as KIND/NAME. */
  readonly matchesObject: (name: string) => boolean;
  /** Tests an absolute path. */
  readonly matchesPath: ((path: string) => boolean) | undefined;
  readonly reason: string;
}

/** A settings file, with its paths made absolute and its patterns compiled. */
export interface Settings extends Pick<
  SettingsData,
  'namespace' | 'kubeVersion' | 'targetVersion' | 'failOn' | 'rules' | 'owners' | 'exclude'
> {
  readonly folder?: string;
  readonly paths: readonly string[];
  readonly charts: LoadOptions['charts'];
  readonly images: LoadOptions['images'];
  readonly sources: readonly MappedSource[];
  readonly pools: readonly PoolDescription[];
  readonly databases: readonly DescribedDatabase[];
  readonly isExcluded: (path: string) => boolean;
  readonly ignores: readonly Ignore[];
}

export const NO_SETTINGS: Settings = {
  paths: [],
  charts: [],
  images: [],
  sources: [],
  pools: [],
  databases: [],
  isExcluded: () => false,
  ignores: [],
};

/**
 * Finds the nearest settings file at or above a path, within its repository or the working folder.
 * @throws InputError
 */
export function findSettings(start: string, cwd: string): string | undefined {
  const folder = folderOf(start);
  const top = boundaryOf(folder, cwd);
  const path = [...upFrom(folder)]
    .filter((each) => isInside(top, each))
    .flatMap((each) => SETTINGS_FILES.map((name) => join(each, name)))
    .find(existsSync);
  const objection = path && objectionToReading(path, boundaryOfSettings(path));
  if (!objection) return path;
  throw new InputError(`These settings were not read: ${objection}. Name them with --config.`, {
    file: nameFrom(cwd, path),
  });
}

/** Returns the folder that a settings file may not point out of, unless the user named the file. */
function boundaryOfSettings(path: string): string {
  return repositoryOf(dirname(path)) ?? dirname(path);
}

/** @throws InputError */
export async function readSettings(
  { path, isNamed }: { readonly path: string; readonly isNamed: boolean },
  cwd: string,
  ruleIds: readonly string[],
): Promise<Settings> {
  const [{ parseSettings, errorAt }, { globMatcher, pathMatcher }] = await Promise.all([
    import('./settings-file.ts'),
    import('../../base/glob.ts'),
  ]);
  const file = nameFrom(cwd, path);
  const { data, root } = parseSettings(readSourceFile(path, file), ruleIds);
  const folder = dirname(path);
  const boundary = isNamed ? boundaryOf(folder, cwd) : boundaryOfSettings(path);

  // The file comes with the repository, so it must not lead us to read anything else.
  const existing = (field: Field) => {
    const target = resolve(folder, field.text() ?? '');
    if (!statOf(target))
      throw errorAt(field, `There is no file or folder ${field.text()}, counting from this file.`);
    if (!isReallyInside(boundary, target))
      throw errorAt(
        field,
        `${field.text()} is ${describeOutside(boundary)}. Give it on the command line instead.`,
      );
    const objection = objectionToReading(target, boundary);
    if (objection) throw errorAt(field, `${field.text()} was not read: ${objection}.`);
    return target;
  };
  // A pipeline may save an image outside the repository. Settings that the user has named may say so.
  const archiveAt = (field: Field) => {
    const target = resolve(folder, field.text() ?? '');
    const stats = isNamed ? statOf(target) : undefined;
    return stats?.isFile() || stats?.isDirectory() ? target : existing(field);
  };

  return {
    ...data,
    folder,
    paths: root.get('paths').items().map(existing),
    isExcluded: pathMatcher(data.exclude ?? [], folder, file),
    charts: (data.charts ?? []).map(({ set = [], releaseName, namespace }, index) => {
      const chart = root.get('charts', index);
      const chartFolder = existing(chart.get('path'));
      if (!existsSync(join(chartFolder, 'Chart.yaml')))
        throw errorAt(chart.get('path'), 'This folder has no Chart.yaml.');
      const values = chart.get('values').items().map(existing);
      return { path: chartFolder, values, set, releaseName, namespace };
    }),
    images: (data.images ?? []).map(({ image, dockerfile, archive, context, target }, index) => {
      const entry = root.get('images', index);
      if (dockerfile === undefined && archive === undefined)
        throw errorAt(
          entry,
          `images[${index}].dockerfile is required, unless there is an archive.`,
        );
      return {
        declaredIn: path,
        matches: (written: string) => {
          const { repository, name } = parseImageReference(written);
          return [written, repository, name].some((each) => matchesShellPattern(each, image));
        },
        archive: archive === undefined ? undefined : archiveAt(entry.get('archive')),
        build:
          dockerfile === false || dockerfile === undefined
            ? undefined
            : {
                dockerfile: existing(entry.get('dockerfile')),
                context: context === undefined ? undefined : existing(entry.get('context')),
                target,
                arguments: argumentsIn(entry.get('args')),
              },
      };
    }),
    sources: (data.sources ?? []).map(({ url, path: written }, index) => {
      const field = root.get('sources', index, 'path');
      // Checkouts usually lie beside the repository. Settings that the user has named may say so.
      const checkout = isNamed ? resolve(folder, written) : existing(field);
      if (!statOf(checkout)?.isDirectory())
        throw errorAt(field, `There is no folder ${written}, counting from this file.`);
      return { url, folder: checkout };
    }),
    pools: (data.pools ?? []).map(({ role }, index) =>
      readPoolSettings(root.get('pools', index), role),
    ),
    databases: root.get('databases').items().map(readDescribedDatabase),
    ignores: (data.ignore ?? []).map(({ rule, namespace, object, path: pattern, reason }) => ({
      rule,
      namespace,
      reason,
      matchesObject: object
        ? globMatcher([object.includes('/') ? object : `*/${object}`], { nocase: true }, file)
        : () => true,
      matchesPath: pattern === undefined ? undefined : pathMatcher([pattern], folder, file),
    })),
  };
}
