import type { Field } from '../../../base/field.ts';
import type { KubeObject } from '../../../kube/objects/object.ts';
import type { LoadContext } from '../../context.ts';
import type { Surroundings } from '../../source.ts';
import { type Entry, mappingOf, merged } from './fields.ts';
import type { Row, Templating } from './templating.ts';
import type { NotExpanded } from './unknown.ts';

/** What a generator works with. */
export interface GeneratorScope {
  readonly set: KubeObject;
  readonly around: Surroundings;
  readonly context: LoadContext;
  readonly templating: Templating;
  /** The row of a matrix's first generator, while the second one runs. */
  readonly outer?: Row | undefined;
  /** The merge keys of the rows that will be merged over this generator's, which may name clusters. */
  readonly mergedOver?: readonly Field[] | undefined;
  /** Collects the parts that were left out. */
  readonly gaps: NotExpanded[];
  /** Counts the rows of all of the set's generators. */
  readonly work: { rows: number };
}

/** Joins two rows. Where both have a parameter, that of `over` counts. */
export function joined(base: Row, over: Row): Row {
  return {
    parameters: merged(base.parameters, over.parameters),
    standIn: base.standIn ?? over.standIn,
  };
}

/** Adds a generator's `values`, which may use the row's other parameters. */
export async function withGeneratorValues(
  row: Row,
  values: Field,
  scope: GeneratorScope,
): Promise<Row> {
  if (values.entries().length === 0) return row;
  const { templating, outer } = scope;
  const filled = await templating.fill(values, outer ? joined(row, outer) : row);
  const added: Entry[] = templating.isGo
    ? [['values', filled]]
    : filled.entries().map(([key, value]) => [`values.${key}`, value]);
  return { ...row, parameters: mappingOf([...row.parameters.entries(), ...added], row.parameters) };
}

/** Makes a text a DNS name, as Argo CD's `normalize` does. */
export function normalized(name: string): string {
  return name
    .toLowerCase()
    .replaceAll(/[^-a-z\d.]/gu, '-')
    .slice(0, 253)
    .replaceAll(/^[-.]+|[-.]+$/g, '');
}
