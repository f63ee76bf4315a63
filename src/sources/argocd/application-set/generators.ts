import type { Field } from '../../../base/field.ts';
import { LIMITS } from '../../../base/limits.ts';
import { InputError } from '../../../base/problem.ts';
import { locationOf } from '../../../base/source-file.ts';
import { Unseen } from '../../../base/unseen.ts';
import { match, readSelector } from '../../../kube/objects/selector.ts';
import { clusterRows, LOCAL_CLUSTER } from './cluster-generator.ts';
import { type Entry, flattened, goText, listOf, mappingOf, refusal, valueAt } from './fields.ts';
import { gitRows } from './git-generator.ts';
import { listRows } from './list-generator.ts';
import { type GeneratorScope, joined, withGeneratorValues } from './scope.ts';
import { isTemplated, type Row } from './templating.ts';
import { holdsUnknown, NotExpanded, UNKNOWN, unlessNotExpanded } from './unknown.ts';

const ASKS_A_SERVICE = new Unseen(
  'release-not-followed',
  'ApplicationSet generators that ask a service, such as those for pull requests and plugins',
);
export const NEEDS_CLUSTER = new Unseen(
  'release-not-followed',
  "ApplicationSets whose sources depend on clusters that are not known; add the clusters' Secrets, which need no credentials",
);

/** A matrix runs its second generator for this many rows at once, and then looks at the limit. */
const ROWS_AT_ONCE = 100;
/** A row is counted again by each generator that it passes through. */
const MOST_WORK = 10 * LIMITS.releases;

type Generate = (spec: Field, scope: GeneratorScope) => Promise<readonly Row[]>;

const GENERATORS = new Map<string, Generate>([
  ['list', async (spec, scope) => listRows(await withOuterRow(spec, scope), scope)],
  ['git', (spec, scope) => rowsWithValues(gitRows, spec, scope)],
  ['clusters', clusterRowsOrList],
  ['matrix', matrixRows],
  ['merge', mergeRows],
]);

/** Returns the part of an item of `generators` that is the generator, such as its `list`. */
export function generatorsIn(item: Field): Field[] {
  return item.entries().flatMap(([key, spec]) => (key !== 'selector' && spec.isSet ? [spec] : []));
}

/**
 * Runs a generator, and applies the selector that is written beside it.
 * @throws InputError
 * @throws NotExpanded
 */
export async function rowsOf(spec: Field, scope: GeneratorScope): Promise<readonly Row[]> {
  const generate = GENERATORS.get(String(spec.key));
  if (!generate) throw new NotExpanded(ASKS_A_SERVICE, spec);
  if (scope.work.rows > MOST_WORK) throw tooMany(spec);
  const rows = await generate(spec, scope);
  scope.work.rows += rows.length;
  if (rows.length > LIMITS.releases) throw tooMany(spec);
  const selector = spec.parent && readSelector(spec.parent.get('selector'));
  if (!selector) return rows;
  return rows.filter(({ parameters, standIn }) => {
    const labels = new Map(flattened(parameters).map(([key, { value }]) => [key, goText(value)]));
    const decided = selector.filter(
      ({ key }) => !standIn || labels.has(key) || !key.startsWith('metadata.'),
    );
    return match(decided, labels) !== 'no';
  });
}

export function tooMany(at: Field): InputError {
  return new InputError(
    `This ApplicationSet generates more than the limit of ${LIMITS.releases} Applications, so none was rendered.`,
    locationOf(at.locate()),
  );
}

/** Fills a matrix's first row into its second generator. Its `values` wait for the generator's own parameters. */
async function withOuterRow(spec: Field, { outer, templating }: GeneratorScope): Promise<Field> {
  if (!outer) return spec;
  const own = spec.entries().filter(([key]) => key !== 'values' && key !== 'template');
  const filled = await templating.fill(mappingOf(own, spec), outer);
  const decidesRows = filled.entries().filter(([key]) => key !== 'elements');
  if (decidesRows.some(([, { value }]) => holdsUnknown(value)))
    throw new NotExpanded(NEEDS_CLUSTER, spec);
  return filled;
}

async function rowsWithValues(
  generate: (spec: Field, scope: GeneratorScope) => Row[] | Promise<Row[]>,
  spec: Field,
  scope: GeneratorScope,
): Promise<Row[]> {
  const rows = await generate(await withOuterRow(spec, scope), scope);
  return Promise.all(rows.map((row) => withGeneratorValues(row, spec.get('values'), scope)));
}

async function clusterRowsOrList(spec: Field, scope: GeneratorScope): Promise<Row[]> {
  const rows = await rowsWithValues(clusterRows, spec, scope);
  if (spec.get('flatList').value !== true) return rows;
  if (rows.some(({ standIn }) => standIn)) throw new NotExpanded(NEEDS_CLUSTER, spec);
  const clusters = rows.map(({ parameters }) => parameters);
  return [{ parameters: mappingOf([['clusters', listOf(clusters, spec)]], spec) }];
}

function childrenOf(spec: Field): Field[] {
  return spec
    .get('generators')
    .items()
    .map((item) => {
      const [only, another] = generatorsIn(item);
      if (!only || another) throw refusal('each item here must hold exactly one generator', item);
      return only;
    });
}

async function matrixRows(spec: Field, scope: GeneratorScope): Promise<Row[]> {
  const [first, second, third] = childrenOf(spec);
  if (!first || !second || third) throw refusal('a matrix takes exactly two generators', spec);
  const firstRows = await rowsOf(first, scope);
  const fixed = isTemplated(second.value) ? undefined : await rowsOf(second, scope);
  const secondRowsFor = async (row: Row) => {
    const outer = scope.outer ? joined(row, scope.outer) : row;
    return fixed ?? unlessNotExpanded(rowsOf(second, { ...scope, outer }), scope.gaps);
  };
  const factors: (readonly [Row, readonly Row[]])[] = [];
  let size = 0;
  for (let at = 0; at < firstRows.length; at += ROWS_AT_ONCE) {
    const some = firstRows.slice(at, at + ROWS_AT_ONCE).map(async (row) => {
      const seconds = await secondRowsFor(row);
      if ((size += seconds.length) > LIMITS.releases) throw tooMany(spec);
      return [row, seconds] as const;
    });
    factors.push(...(await Promise.all(some)));
  }
  return factors.flatMap(([row, seconds]) =>
    seconds.map((other) => {
      if (!scope.templating.isGo) refuseClash(row, other);
      return joined(other, row);
    }),
  );
}

function refuseClash(first: Row, second: Row): void {
  for (const [key, field] of second.parameters.entries()) {
    const value = first.parameters.valueAt(key);
    if (value !== undefined && value !== field.value && !holdsUnknown([value, field.value]))
      throw refusal(`both generators of a matrix give ${key}, with different values`, field);
  }
}

async function mergeRows(spec: Field, scope: GeneratorScope): Promise<readonly Row[]> {
  const [base, ...others] = childrenOf(spec);
  const keys = spec.get('mergeKeys').texts();
  if (!base || others.length === 0) throw refusal('a merge takes two or more generators', spec);
  if (keys.length === 0) throw refusal('a merge needs mergeKeys', spec);
  const keysOf = ({ parameters }: Row) =>
    mappingOf(
      keys.map((key) => [key, parameters.get(key)]),
      parameters,
    );
  const keyOf = (row: Row) => JSON.stringify(keysOf(row).value);
  const byKey = (rows: readonly Row[]) => {
    const index = new Map<string, Row>();
    for (const row of rows.filter((each) => !holdsUnknown(keyOf(each)))) {
      if (index.has(keyOf(row)))
        throw refusal('two results of one generator have the same mergeKeys', row.parameters);
      index.set(keyOf(row), row);
    }
    return index;
  };

  const gaps: NotExpanded[] = [];
  const layers = await Promise.all(others.map((other) => rowsOf(other, { ...scope, gaps })));
  // What was left out of a later generator could change any row.
  if (gaps[0]) throw gaps[0];
  let rows = await rowsOf(base, { ...scope, mergedOver: layers.flat().map(keysOf) });
  byKey(rows);
  for (const layer of layers) {
    const overrides = byKey(layer);
    const unplaced = layer.filter((row) => holdsUnknown(keyOf(row)));
    rows = rows.map((row) => {
      const over = overrides.get(keyOf(row));
      return over ? joined(row, over) : unplaced.reduce(withDoubt, row);
    });
  }
  return rows;
}

/** A row for a cluster that is not known may or may not be merged over another, so what it would change is unknown. */
function withDoubt(row: Row, over: Row): Row {
  if (row.parameters.valueAt('server') === LOCAL_CLUSTER.server) return row;
  const doubted = (own: Field, other: Field): Field => {
    if (other.entries().length === 0)
      return own.value === other.value || (own.isSet && holdsUnknown(other.value))
        ? own
        : valueAt(UNKNOWN, other);
    const entries = other.entries().map(([key, each]): Entry => [key, doubted(own.get(key), each)]);
    return mappingOf([...own.entries(), ...entries], own);
  };
  return {
    parameters: doubted(row.parameters, over.parameters),
    standIn: row.standIn ?? over.standIn,
  };
}
