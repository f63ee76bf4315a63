import { Field, isMapping } from '../../base/field.ts';
import type { Unit } from '../../inventory/unit.ts';

const mappingIn = ({ value }: Field) => (isMapping(value) ? value : {});

/** Adds `spec.commonMetadata` to each object's own metadata. Selectors and pod templates get none of it. */
export function withCommonMetadata(unit: Unit, common: Field): Unit {
  if (!common.isSet) return unit;
  const objects = unit.objects.map((object) => {
    const { field } = object;
    const metadata = { ...mappingIn(field.get('metadata')) };
    for (const key of ['labels', 'annotations'].filter((each) => common.get(each).isSet))
      metadata[key] = { ...mappingIn(field.get('metadata', key)), ...mappingIn(common.get(key)) };
    const value = { ...mappingIn(field), metadata };
    return { ...object, field: new Field(value, field.origin, field.parent, field.key) };
  });
  return { ...unit, objects };
}
