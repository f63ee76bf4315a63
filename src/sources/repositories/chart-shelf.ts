import { join } from 'node:path';
import { getOrCreate, groupBy } from '../../base/collections.ts';
import { SourceFile } from '../../base/source-file.ts';
import { Unseen } from '../../base/unseen.ts';
import { parseSingleDocument } from '../../yaml/split-documents.ts';
import { entriesOrNone, ignoringBadInput } from '../best-effort.ts';
import type { LoadContext, LoadOptions } from '../context.ts';
import { filesInArchive } from '../helm/archive.ts';
import { chartAt, isChart, scalarText } from '../helm/chart.ts';
import type { WantedChart } from './fetchable.ts';
import { mappedChartFolders } from './mapped.ts';
import { unpackedChart } from './unpack.ts';
import { bestVersion, newestFirst } from './versions.ts';

export const OTHER_VERSION = new Unseen(
  'guessed',
  'Versions of charts that the mapped folder lacks; another was rendered in their place',
);

interface Shelved {
  readonly name: string;
  readonly version: string;
  /** A chart's folder, or its archive. */
  readonly path: string;
  readonly isArchive: boolean;
}

export interface MappedChart {
  readonly folder: string;
  readonly version: string;
  readonly isInRange: boolean;
}

const shelves = new WeakMap<LoadOptions, Map<string, Map<string, Shelved[]>>>();
const unpacked = new WeakMap<Shelved, string>();

/**
 * Finds a chart in the folders that its repository is mapped to: the newest in the range, or else the newest.
 * @param widerRange What to prefer if the range is a locked version that is not there.
 * @throws InputError
 */
export function mappedChart(
  { url, name, range }: WantedChart,
  context: LoadContext,
  widerRange = range,
): MappedChart | undefined {
  const known = getOrCreate(
    shelves,
    context.options,
    () => new Map<string, Map<string, Shelved[]>>(),
  );
  const all = mappedChartFolders(url, name, context.options).flatMap(
    (folder) =>
      getOrCreate(known, folder, () =>
        groupBy(chartsUnder(folder, context), (each) => each.name),
      ).get(name) ?? [],
  );
  const versions = all.map(({ version }) => version);
  const best = bestVersion(versions, range);
  const nearest = best ?? bestVersion(versions, widerRange);
  const found =
    all.find(({ version }) => version === nearest) ??
    all.toSorted((a, b) => newestFirst(a.version, b.version))[0];
  return (
    found && {
      folder: found.isArchive
        ? getOrCreate(unpacked, found, () => unpackedChart(found.path))
        : found.path,
      version: found.version,
      isInRange: best !== undefined || range === '',
    }
  );
}

/** Nearer charts come first. Links are not followed, and a chart's own sub-charts are not on offer. */
function chartsUnder(top: string, context: LoadContext): Shelved[] {
  const found: Shelved[] = [];
  const folders = [top];
  for (const folder of folders) {
    const chart = chartAt(folder, context, top);
    if (chart) found.push({ ...chart, path: folder, isArchive: false });
    if (folder !== top && isChart(folder)) continue;
    for (const entry of entriesOrNone(folder)) {
      const path = join(folder, entry.name);
      if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
      if (entry.isDirectory()) folders.push(path);
      else if (entry.isFile() && entry.name.endsWith('.tgz')) found.push(...packagedAt(path));
    }
  }
  return found;
}

function packagedAt(path: string): Shelved[] {
  return filesInArchive(path, (name) => /^[^/]+\/Chart\.yaml$/.test(name)).flatMap(({ text }) => {
    const root = ignoringBadInput(() => parseSingleDocument(new SourceFile(path, text)));
    if (!root) return [];
    const [name, version] = [scalarText(root.get('name')), scalarText(root.get('version'))];
    return { name, version, path, isArchive: true };
  });
}
