import { type Field, isMapping } from '../../../base/field.ts';
import { LIMITS } from '../../../base/limits.ts';
import { type Entry, mappingOf, merged, parsedAt, refusal, valueAt, withValues } from './fields.ts';
import { generatorsIn, NEEDS_CLUSTER, rowsOf, tooMany } from './generators.ts';
import type { GeneratorScope } from './scope.ts';
import type { Row, StandIn } from './templating.ts';
import { NotExpanded, UNKNOWN, unlessNotExpanded } from './unknown.ts';

export interface GeneratedApplication {
  readonly field: Field;
  readonly standIn: StandIn | undefined;
}

/**
 * Makes the Applications of a set. What cannot be worked out goes into `scope.gaps`.
 * @throws InputError
 */
export async function applicationsOf(scope: GeneratorScope): Promise<GeneratedApplication[]> {
  const spec = scope.set.field.get('spec');
  const generators = spec.get('generators').items().flatMap(generatorsIn);
  const results = await Promise.all(
    generators.map(async (generator) => {
      const rows = await unlessNotExpanded(rowsOf(generator, scope), scope.gaps);
      // A generator's template has to repeat the required fields, so its empty ones do not count.
      const template = merged(spec.get('template'), generator.get('template'), isEmpty);
      return rows.map((row) => ({ row, template }));
    }),
  );
  const planned = results.flat();
  if (planned.length > LIMITS.releases) throw tooMany(spec.get('generators'));
  const applications = planned.map(({ row, template }) =>
    unlessNotExpanded(
      applicationFor(row, template, scope).then((field) => [{ field, standIn: row.standIn }]),
      scope.gaps,
    ),
  );
  return (await Promise.all(applications)).flat();
}

function isEmpty(value: unknown): boolean {
  return !value || (Array.isArray(value) && value.length === 0);
}

async function applicationFor(row: Row, template: Field, scope: GeneratorScope): Promise<Field> {
  const { set, templating } = scope;
  const written = set.field.get('spec', 'templatePatch');
  const [filled, patchText] = await Promise.all([
    templating.fill(template, row),
    templating.fill(written, row),
  ]);
  if (patchText.value === UNKNOWN) throw new NotExpanded(NEEDS_CLUSTER, written);
  const patch = parsedAt(patchText.text() ?? '', written);
  if (patch.isSet && !isMapping(patch.value))
    throw refusal('its templatePatch does not give a mapping', written);
  // No list of an Application's spec has a merge key, so a patch replaces each list whole.
  const patched = patch.isSet ? merged(filled, patch) : filled;
  const type: Entry[] = [
    ['apiVersion', valueAt(set.apiVersion, set.field.get('apiVersion'))],
    ['kind', valueAt('Application', set.field.get('kind'))],
  ];
  return withValues(mappingOf([...patched.entries(), ...type], template), {
    metadata: { namespace: set.namespace },
  });
}
