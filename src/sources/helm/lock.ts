import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseSingleDocument } from '../../yaml/split-documents.ts';
import { ignoringBadInput } from '../best-effort.ts';
import type { LoadContext } from '../context.ts';
import { isInRange } from '../repositories/versions.ts';
import { type Chart, type Dependency, scalarText } from './chart.ts';

const LOCK_FILES = ['Chart.lock', 'requirements.lock'];

/** Returns the version in the chart's lock file, or the dependency's own range if that has none that fits. */
export function lockedRangeOf(
  { folder }: Chart,
  { name, range }: Dependency,
  context: LoadContext,
): string {
  const file = LOCK_FILES.map((each) => join(folder, each)).find(existsSync);
  const lock =
    file === undefined
      ? undefined
      : ignoringBadInput(() => parseSingleDocument(context.readConfined(file)));
  const versions = (lock?.get('dependencies').items() ?? [])
    .filter((entry) => entry.get('name').value === name)
    .map((entry) => scalarText(entry.get('version')));
  return versions.find((version) => isInRange(version, range)) ?? range;
}
