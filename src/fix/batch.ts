import { groupBy } from '../base/collections.ts';
import type { FileEdit } from '../yaml/edit/editor.ts';
import type { TrackedFinding } from './indexed-analysis.ts';

/** The new text of each file that is to change, by its name. */
export type Drafts = ReadonlyMap<string, string>;

/** Edits, and the findings that they fix. There are several if units share a base or template. */
export interface AppliedFix {
  readonly findings: readonly [TrackedFinding, ...TrackedFinding[]];
  readonly edits: readonly FileEdit[];
}

/** Fixes that can be tried together, because any edits that share a line are identical. */
export class FixBatch {
  readonly #byEdits = new Map<
    string,
    { findings: [TrackedFinding, ...TrackedFinding[]]; edits: readonly FileEdit[] }
  >();
  readonly #editsByLine = new Map<string, string>();

  /** Groups the fixes that share an edit, and so stand or fall together, as in a shared base. */
  get groups(): AppliedFix[][] {
    const fixes: AppliedFix[] = [...this.#byEdits.values()];
    const byEdit = groupBy(
      fixes.flatMap((fix) => fix.edits.map((edit) => ({ fix, key: editKey(edit) }))),
      ({ key }) => key,
    );
    const ungrouped = new Set(fixes);
    const groups: AppliedFix[][] = [];
    for (const first of ungrouped) {
      const group = new Set([first]);
      for (const fix of group) {
        ungrouped.delete(fix);
        for (const edit of fix.edits)
          for (const sharing of byEdit.get(editKey(edit))?.splice(0) ?? []) group.add(sharing.fix);
      }
      groups.push([...group]);
    }
    return groups;
  }

  /** Adds a fix, or returns false if it collides with another and must wait for a later batch. */
  add(finding: TrackedFinding, edits: readonly FileEdit[]): boolean {
    const key = edits.map(editKey).join();
    const same = this.#byEdits.get(key);
    same?.findings.push(finding);
    if (same) return true;
    const claims = edits.flatMap((edit) =>
      linesOf(edit).map((line) => [line, editKey(edit)] as const),
    );
    if (claims.some(([line, edit]) => (this.#editsByLine.get(line) ?? edit) !== edit)) return false;
    for (const [line, edit] of claims) this.#editsByLine.set(line, edit);
    this.#byEdits.set(key, { findings: [finding], edits });
    return true;
  }
}

export function editKey({ file, start, end, text }: FileEdit): string {
  return JSON.stringify([file.name, start, end, text]);
}

function linesOf({ file, start, end }: FileEdit): string[] {
  const [first, last] = [file.lineAt(start).number, file.lineAt(end).number];
  return Array.from({ length: last - first + 1 }, (_, at) => `${first + at} ${file.name}`);
}
