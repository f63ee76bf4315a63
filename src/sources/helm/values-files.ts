import { basename, dirname } from 'node:path';
import { append } from '../../base/collections.ts';
import { parseSingleDocument } from '../../yaml/split-documents.ts';
import { ignoringBadInput } from '../best-effort.ts';
import type { LoadContext } from '../context.ts';
import type { FileIndex } from '../file-index.ts';

/** `values-prod.yaml`, `values.prod.yaml`, `prod-values.yaml` and `prod.values.yaml`. */
const NAMED_VALUES = /^(?:values[-_.](.+)|(.+)[-_.]values)\.ya?ml$/;
/** Such a file is a layer under each environment's own. */
const SHARED = /^(common|base|shared|globals?|defaults?)$/;
/** Such a file is no whole environment: it is a sample, or holds only credentials. */
const NOT_AN_ENVIRONMENT =
  /(^|[-_.])(examples?|samples?|template|schema|secrets?|enc|sops|ci|lint)([-_.]|$)/;

interface EnvironmentValues {
  readonly name: string;
  readonly path: string;
  /** The files to render with, of which `path` is the last. */
  readonly values: readonly string[];
}

/** Finds the values files that lie beside charts, or in their `values` and `ci` folders. */
export class ValuesFiles {
  readonly #named = new Map<string, { name: string; path: string }[]>();
  readonly #ofTests = new Map<string, string[]>();
  /** The names that would suggest a shared layer, and are those of environments here. */
  readonly #notShared: ReadonlySet<string>;

  constructor({ all }: FileIndex, chartFolders: readonly string[], context: LoadContext) {
    const charts = new Set(chartFolders);
    for (const { path } of all.filter((file) => /\.ya?ml$/.test(file.path))) {
      const folder = dirname(path);
      const [, after, before] = NAMED_VALUES.exec(basename(path)) ?? [];
      const name = after ?? before;
      const holder = charts.has(dirname(folder)) ? basename(folder) : undefined;
      if (charts.has(folder) && name !== undefined) append(this.#named, folder, { name, path });
      else if (holder === 'ci') append(this.#ofTests, dirname(folder), path);
      else if (holder === 'values')
        append(this.#named, dirname(folder), {
          name: name ?? basename(path).replace(/\.ya?ml$/, ''),
          path,
        });
    }
    this.#notShared = new Set(
      [...this.#named.values()].flatMap((files) => environmentsAmongShared(files, context)),
    );
  }

  beside(chart: string): { environments: EnvironmentValues[]; ofTests: readonly string[] } {
    const named = (this.#named.get(chart) ?? []).filter(
      ({ name }) => !NOT_AN_ENVIRONMENT.test(name),
    );
    const shared = named.filter(({ name }) => SHARED.test(name) && !this.#notShared.has(name));
    const own = named.filter((each) => !shared.includes(each));
    return {
      environments: own.map(({ name, path }) => ({
        name,
        path,
        values: [...shared.map((each) => each.path), path],
      })),
      ofTests: this.#ofTests.get(chart) ?? [],
    };
  }
}

/** A file that gives its own name under the same key as another file does, as in `name: base`, is that one's peer. */
function environmentsAmongShared(
  files: readonly { name: string; path: string }[],
  context: LoadContext,
): string[] {
  const namingKeysOf = ({ name, path }: (typeof files)[number]) =>
    [
      ...(ignoringBadInput(() => parseSingleDocument(context.readConfined(path)))?.descendants() ??
        []),
    ]
      .filter(({ value }) => value === name)
      .map((field) => field.path.join('.'));
  const peers = files.filter(({ name }) => !SHARED.test(name));
  return files
    .filter(
      (file) =>
        SHARED.test(file.name) &&
        namingKeysOf(file).some((key) => peers.some((peer) => namingKeysOf(peer).includes(key))),
    )
    .map(({ name }) => name);
}
