import { type Field, isMapping } from '../../../base/field.ts';
import { type Entry, mappingOf, parsedAt, refusal } from './fields.ts';
import type { GeneratorScope } from './scope.ts';
import type { Row } from './templating.ts';

/** @throws InputError */
export function listRows(list: Field, { templating }: GeneratorScope): Row[] {
  const elements = mappingsIn(list.get('elements'));
  const yaml = list.get('elementsYaml');
  return [
    ...(templating.isGo ? elements : elements.map(flatElement)),
    ...mappingsIn(parsedAt(yaml.text() ?? '', yaml)),
  ].map((parameters) => ({ parameters }));
}

/** @throws InputError */
export function mappingsIn(list: Field): Field[] {
  const items = list.items();
  const odd =
    list.isSet && !Array.isArray(list.value) ? list : items.find(({ value }) => !isMapping(value));
  if (odd) throw refusal('a generator takes a list of mappings here', odd);
  return items;
}

function flatElement(element: Field): Field {
  const entries = element
    .entries()
    .flatMap(([key, field]): Entry[] =>
      key === 'values' && isMapping(field.value)
        ? field.entries().map(([name, value]) => [`values.${name}`, value])
        : [[key, field]],
    );
  const odd = entries.find(([, field]) => field.text() === undefined);
  if (odd) throw refusal(`without goTemplate, ${odd[0]} must be a text; put it in quotes`, odd[1]);
  return mappingOf(entries, element);
}
