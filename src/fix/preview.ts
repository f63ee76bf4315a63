import { diffLines } from 'diff';
import { dump } from 'js-yaml';
import type { Change, FieldChange, Rewrite } from '../base/change.ts';
import { groupBy } from '../base/collections.ts';
import { EmbeddedFile } from '../base/embedded.ts';
import { firstAllowed, Refusal } from '../base/refusal.ts';
import { applyEdits } from '../base/text-edit.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { titleOf } from '../kube/objects/object.ts';
import { plainValueOf } from '../yaml/edit/path-edit.ts';
import { changedValue, objectAround } from './objects.ts';
import { editOfRewrite } from './plan.ts';

/** Shows an unmade fix as a diff of the rendered objects. Returns '' if it cannot be shown. */
export function previewOf(changes: readonly Change[], inventory: Inventory): string {
  try {
    return linesOf(changes, inventory).join('\n');
  } catch (error) {
    if (error instanceof Refusal) return '';
    throw error;
  }
}

function linesOf(changes: readonly Change[], inventory: Inventory): string[] {
  const fieldChanges: FieldChange[] = [];
  const others = changes.flatMap((change) => {
    if (change.type === 'choice')
      return firstAllowed(change.ways, (way) => linesOf(way, inventory), '');
    if (change.type === 'rewrite') return rewriteLines(change);
    if (change.type === 'add') return outlineOfChange('', yamlOf(plainValueOf(change.value)));
    fieldChanges.push(change);
    return [];
  });
  const byObject = groupBy(fieldChanges, ({ field }) => objectAround(field, inventory));
  const objects = [...byObject].flatMap(([object, own]) => {
    if (!object) throw new Refusal('');
    const [before, after] = [yamlOf(object.field.value), yamlOf(changedValue(object, own))];
    return [`# ${titleOf(object)}`, ...outlineOfChange(before, after)];
  });
  return [...others, ...objects];
}

function rewriteLines(change: Rewrite): string[] {
  const { file, ...edit } = editOfRewrite(change);
  const name = file instanceof EmbeddedFile ? file.holder.key : file.name;
  return [`# ${name}`, ...outlineOfChange(file.text, applyEdits(file.text, [edit]))];
}

function yamlOf(value: unknown): string {
  return dump(value, { lineWidth: -1, noRefs: true });
}

/** Returns only the changed lines and their parents, since other lines may hold secrets. */
function outlineOfChange(before: string, after: string): string[] {
  const shown: string[] = [];
  let enclosing: string[] = [];
  const indentOf = (line: string) => line.search(/\S/);
  for (const { value, added, removed } of diffLines(before, after)) {
    for (const line of value.split(/\r?\n/).filter((each) => each.trim() !== '')) {
      enclosing = enclosing.filter((outer) => indentOf(outer) < indentOf(line));
      if (!added && !removed) enclosing.push(line);
      else
        shown.push(
          ...enclosing.splice(0).map((outer) => `  ${outer}`),
          `${added ? '+' : '-'} ${line}`,
        );
    }
  }
  return shown;
}
