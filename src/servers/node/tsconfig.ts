import { posix } from 'node:path';
import { type Files, resolvePath } from '../../container/files.ts';
import { jsonAt, type NearestFile, nearestJson } from '../../container/json-file.ts';

const MOST_EXTENDED = 8;

/** The tsconfig.json that governs a folder, with those that it extends. */
export class TsConfig {
  /** The file and those that it extends, in order of precedence. */
  readonly #files: NearestFile[] = [];

  constructor(files: Files, start: string) {
    const add = (config: NearestFile | undefined) => {
      if (!config || this.#files.push(config) >= MOST_EXTENDED) return;
      // If it extends several files, the last one wins.
      for (const name of config.json.texts('extends').slice(-MOST_EXTENDED).toReversed())
        add(configNamed(name, config.folder, files));
    };
    add(nearestJson(files, start, 'tsconfig.json'));
  }

  get folder(): string | undefined {
    return this.#files[0]?.folder;
  }

  /** Resolves a path option against the folder of the file that sets it. */
  path(option: 'outDir' | 'rootDir' | 'baseUrl'): string | undefined {
    for (const { folder, json } of this.#files) {
      const word = json.word('compilerOptions', option);
      if (word) return resolvePath(folder, word.value);
    }
    return undefined;
  }

  /** The `paths` option, and the folder that its targets are relative to. */
  get aliases(): { patterns: [string, unknown][]; folder: string } {
    for (const { folder, json } of this.#files) {
      const patterns = json.entries('compilerOptions', 'paths');
      if (patterns.length > 0) return { patterns, folder: this.path('baseUrl') ?? folder };
    }
    return { patterns: [], folder: '/' };
  }
}

function configNamed(name: string, folder: string, files: Files): NearestFile | undefined {
  if (!name.startsWith('.')) return undefined;
  const path = resolvePath(folder, name);
  const extended = jsonAt(files, path) ?? jsonAt(files, `${path}.json`);
  return extended && { folder: posix.dirname(path), json: extended };
}
