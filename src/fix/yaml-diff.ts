import { diffArrays } from 'diff';

export interface DiffPart {
  readonly value: string;
  readonly added: boolean;
  readonly removed: boolean;
}

/** A key or a list's item, which holds the lines that are indented below it. */
interface Holder {
  readonly column: number;
  readonly isItem: boolean;
  label: string;
}

/**
 * Compares two dumps of YAML line by line. Lines are equal only under the same keys and in items of the
 * same name. A plain diff would keep a moved container where it is, and move its surroundings instead.
 */
export function diffYaml(before: string, after: string): DiffPart[] {
  return diffArrays(placedLinesOf(before), placedLinesOf(after), {
    comparator: (a, b) => a.text === b.text && a.place === b.place,
  }).map(({ value, added, removed }) => ({
    value: value.map(({ text }) => text).join(''),
    added,
    removed,
  }));
}

function placedLinesOf(yaml: string): { text: string; place: string }[] {
  let open: Holder[] = [];
  const lines = yaml.split(/(?<=\n)/).map((text) => {
    const indent = text.search(/\S/);
    if (indent === -1) return { text, holders: open };
    const isItem = text.startsWith('- ', indent);
    const column = isItem ? indent + 2 : indent;
    const holders = open.filter((each) => each.column < indent);
    if (isItem) holders.push({ column: indent, isItem, label: '' });
    const parent = holders.at(-1);
    if (parent?.isItem && text.startsWith('name: ', column)) parent.label = text.slice(column);
    open = [...holders, { column, isItem: false, label: text.slice(column) }];
    return { text, holders };
  });
  // An item's name may come after its other lines, so places are known only now.
  return lines.map(({ text, holders }) => ({
    text,
    place: holders.map(({ label }) => label).join(''),
  }));
}
