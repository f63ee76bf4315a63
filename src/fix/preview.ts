import { diffLines } from 'diff';
import { dump } from 'js-yaml';
import type { Change, FieldChange, Rewrite } from '../base/change.ts';
import { groupBy } from '../base/collections.ts';
import { EmbeddedFile } from '../base/embedded.ts';
import { wordsIn } from '../base/redaction/known-words.ts';
import { firstAllowed, Refusal, unlessRefused } from '../base/refusal.ts';
import { SourceFile } from '../base/source-file.ts';
import { applyEdits } from '../base/text-edit.ts';
import { redactCodeLine } from '../check/excerpts/code-line.ts';
import { redactManifestLine } from '../check/excerpts/manifest-line.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { titleOf } from '../kube/objects/object.ts';
import { redactObject } from '../kube/objects/redact.ts';
import { plainValueOf } from '../yaml/edit/path-edit.ts';
import { changedValue, objectAround } from './objects.ts';
import { editOfRewrite } from './plan.ts';
import { type DiffPart, diffYaml } from './yaml-diff.ts';

/** Shows an unmade fix as a diff of the rendered objects. Returns '' if it cannot be shown. */
export function previewOf(changes: readonly Change[], inventory: Inventory): string {
  return unlessRefused(() => linesOf(changes, inventory).join('\n')) ?? '';
}

function linesOf(changes: readonly Change[], inventory: Inventory): string[] {
  const fieldChanges: FieldChange[] = [];
  const others = changes.flatMap((change) => {
    if (change.type === 'choice')
      return firstAllowed(change.ways, (way) => linesOf(way, inventory), '');
    if (change.type === 'rewrite') return rewriteLines(change);
    if (change.type === 'add')
      return outlineOfChange(diffLines('', yamlOf(plainValueOf(change.value))));
    fieldChanges.push(change);
    return [];
  });
  const byObject = groupBy(fieldChanges, ({ field }) => objectAround(field, inventory));
  const objects = [...byObject].flatMap(([object, own]) => {
    if (!object) throw new Refusal('');
    const [before, after] = [yamlOf(object.field.value), yamlOf(changedValue(object, own))];
    // The words that a change brings are our own.
    const [read, written] = [wordsIn(yamlOf(redactObject(object.field.value))), wordsIn(before)];
    const isKnown = (word: string) => read.has(word) || !written.has(word);
    const show = (line: string) => redactManifestLine(line, isKnown);
    return [`# ${titleOf(object)}`, ...outlineOfChange(diffYaml(before, after), show)];
  });
  return [...others, ...objects];
}

function rewriteLines(change: Rewrite): string[] {
  const { file, ...edit } = editOfRewrite(change);
  const name = file instanceof EmbeddedFile ? file.holder.key : file.name;
  const edited = applyEdits(file.text, [edit]);
  const show: LineRedactor = (line, start, isAdded) => {
    const marked = { start: edit.start, end: isAdded ? edit.start + edit.text.length : edit.end };
    const source = new SourceFile(file.name, isAdded ? edited : file.text);
    const holder = file instanceof EmbeddedFile ? file.holder : undefined;
    return redactCodeLine(source, { start, end: start + line.length }, marked, holder);
  };
  return [`# ${name}`, ...outlineOfChange(diffLines(file.text, edited), show)];
}

function yamlOf(value: unknown): string {
  return dump(value, { lineWidth: -1, noRefs: true });
}

/** @param start The line's offset in the text after the change if it was added, or else before. */
type LineRedactor = (line: string, start: number, isAdded: boolean) => string;

/** Returns only the changed lines and their parents, since other lines may hold secrets. */
function outlineOfChange(
  parts: readonly DiffPart[],
  show: LineRedactor = (line) => line,
): string[] {
  const shown: string[] = [];
  let enclosing: { line: string; start: number }[] = [];
  const indentOf = (line: string) => line.search(/\S/);
  let [beforeAt, afterAt] = [0, 0];
  for (const { value, added, removed } of parts) {
    for (const { 0: line, index } of value.matchAll(/[^\r\n]+/g)) {
      if (line.trim() === '') continue;
      const start = (added ? afterAt : beforeAt) + index;
      enclosing = enclosing.filter((outer) => indentOf(outer.line) < indentOf(line));
      if (!added && !removed) enclosing.push({ line, start });
      else
        shown.push(
          ...enclosing.splice(0).map((outer) => `  ${show(outer.line, outer.start, false)}`),
          `${added ? '+' : '-'} ${show(line, start, added)}`,
        );
    }
    if (!added) beforeAt += value.length;
    if (!removed) afterAt += value.length;
  }
  return shown;
}
