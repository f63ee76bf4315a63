import { groupBy } from '../base/collections.ts';
import type { RuleId } from '../rules/catalogue.ts';
import type { Rule } from '../rules/rule.ts';
import type { FileEdit } from '../yaml/edit/editor.ts';
import type { Found } from './survey.ts';

/** Edits, and the findings that they mend: several where units share a base or a template. */
export interface AppliedFix {
  readonly found: readonly [Found, ...Found[]];
  readonly edits: readonly FileEdit[];
}

/** Fixes whose edits do not touch, unless they are the same, as when two workloads share a Dockerfile. */
export class FixBatch {
  rule: Rule<RuleId> | undefined;
  readonly #byEdits = new Map<string, { found: [Found, ...Found[]]; edits: readonly FileEdit[] }>();
  readonly #editsByLine = new Map<string, string>();

  /** Those that share an edit stand or fall together, as when overlays share a base. */
  get groups(): AppliedFix[][] {
    const mends: AppliedFix[] = [...this.#byEdits.values()];
    const byEdit = groupBy(
      mends.flatMap((mend) => mend.edits.map((edit) => ({ mend, key: spell(edit) }))),
      ({ key }) => key,
    );
    const ungrouped = new Set(mends);
    const groups: AppliedFix[][] = [];
    for (const first of ungrouped) {
      const group = new Set([first]);
      for (const mend of group) {
        ungrouped.delete(mend);
        for (const edit of mend.edits)
          for (const sharing of byEdit.get(spell(edit))?.splice(0) ?? []) group.add(sharing.mend);
      }
      groups.push([...group]);
    }
    return groups;
  }

  /** @returns False if it must wait for a later round. */
  add(found: Found, edits: readonly FileEdit[]): boolean {
    const key = edits.map(spell).join();
    const same = this.#byEdits.get(key);
    same?.found.push(found);
    if (same) return true;
    const claims = edits.flatMap((edit) =>
      linesOf(edit).map((line) => [line, spell(edit)] as const),
    );
    if (claims.some(([line, edit]) => (this.#editsByLine.get(line) ?? edit) !== edit)) return false;
    for (const [line, edit] of claims) this.#editsByLine.set(line, edit);
    this.#byEdits.set(key, { found: [found], edits });
    this.rule = found.rule;
    return true;
  }
}

export function spell({ file, start, end, text }: FileEdit): string {
  return JSON.stringify([file.name, start, end, text]);
}

function linesOf({ file, start, end }: FileEdit): string[] {
  const [first, last] = [file.lineAt(start).number, file.lineAt(end).number];
  return Array.from({ length: last - first + 1 }, (_, at) => `${first + at} ${file.name}`);
}
