import { basename, dirname } from 'node:path';
import { append } from '../../base/collections.ts';
import type { FileIndex } from '../file-index.ts';

/** `values-prod.yaml`, `values.prod.yaml`, `prod-values.yaml` and `prod.values.yaml`. */
const NAMED_VALUES = /^(?:values[-_.](.+)|(.+)[-_.]values)\.ya?ml$/;
/** Such a file is a layer under each environment's own. */
const SHARED = /^(common|base|shared|globals?|defaults?)$/;
/** Such a file is no whole environment: it is a sample, or holds only credentials. */
const NO_ENVIRONMENT =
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

  constructor({ all }: FileIndex, chartFolders: readonly string[]) {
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
  }

  beside(chart: string): { environments: EnvironmentValues[]; ofTests: readonly string[] } {
    const named = (this.#named.get(chart) ?? []).filter(({ name }) => !NO_ENVIRONMENT.test(name));
    const shared = named.filter(({ name }) => SHARED.test(name));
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
