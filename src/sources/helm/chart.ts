import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Field } from '../../base/field.ts';
import { statOf } from '../../base/paths.ts';
import { parseSingleDocument } from '../../yaml/split-documents.ts';
import { ignoringBadInput } from '../best-effort.ts';
import type { LoadContext } from '../context.ts';

export const CHART_FILE = 'Chart.yaml';

export interface Dependency {
  readonly name: string;
  /** The name that the parent chart uses, in its values and in `# Source:` comments. */
  readonly alias: string;
  readonly range: string;
  readonly repository: string;
  /** Whether some of its values are copied into the parent's. */
  readonly importsValues: boolean;
}

export interface Chart {
  readonly folder: string;
  readonly name: string;
  readonly version: string;
  readonly isLibrary: boolean;
  readonly dependencies: readonly Dependency[];
}

export function isChart(folder: string): boolean {
  return existsSync(join(folder, CHART_FILE));
}

/**
 * @param from The folder whose repository the chart must be in.
 * @throws InputError
 */
export function readChart(folder: string, context: LoadContext, from = folder): Chart {
  const root = parseSingleDocument(context.readConfined(join(folder, CHART_FILE), from));
  const requirements = join(folder, 'requirements.yaml');
  const declaring = existsSync(requirements)
    ? parseSingleDocument(context.readConfined(requirements, from))
    : root;
  return {
    folder,
    name: scalarText(root.get('name')),
    version: scalarText(root.get('version')),
    isLibrary: root.get('type').value === 'library',
    dependencies: declaring.get('dependencies').items().map(readDependency),
  };
}

/** Returns `undefined` for a missing or broken chart. A broken one is reported when it is rendered. */
export function chartAt(folder: string, context: LoadContext, from = folder): Chart | undefined {
  return isChart(folder) ? ignoringBadInput(() => readChart(folder, context, from)) : undefined;
}

/** Returns the paths of the entries in a chart's `charts/` folder. */
export function vendoredIn({ folder }: Chart): string[] {
  const charts = join(folder, 'charts');
  return statOf(charts)?.isDirectory() ? readdirSync(charts).map((name) => join(charts, name)) : [];
}

function readDependency(field: Field): Dependency {
  const name = scalarText(field.get('name'));
  return {
    name,
    alias: field.get('alias').text() ?? name,
    range: scalarText(field.get('version')),
    repository: field.get('repository').text() ?? '',
    importsValues: field.get('import-values').isSet,
  };
}

export function scalarText({ value }: Field): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
}
