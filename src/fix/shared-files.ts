import { getOrCreate } from '../base/collections.ts';
import type { Refusal } from '../base/refusal.ts';
import type { EditableFiles, FileEdit } from '../yaml/edit/editor.ts';

/** Remembers the files in which a fix harmed another environment, so that it is planned again without them. */
export class SharedFiles {
  readonly #byFinding = new Map<string, Map<string, Refusal>>();

  /** Returns whether that rules out a file which was still allowed. */
  ruleOut(finding: string, edits: readonly FileEdit[], why: Refusal): boolean {
    const barred = getOrCreate(this.#byFinding, finding, () => new Map<string, Refusal>());
    const { size } = barred;
    for (const { file } of edits) if (!barred.has(file.name)) barred.set(file.name, why);
    return barred.size > size;
  }

  /** Returns why a file was first ruled out, which says more than that no other will do. */
  reasonFor(finding: string): Refusal | undefined {
    return this.#byFinding.get(finding)?.values().next().value;
  }

  filesFor(finding: string, files: EditableFiles): EditableFiles {
    const barred = this.#byFinding.get(finding);
    if (!barred) return files;
    return {
      ...files,
      requireEditable(file) {
        const why = barred.get(file.name);
        if (why) throw why;
        files.requireEditable(file);
      },
    };
  }

  /** One fix can clear the way for another. */
  clear(): void {
    this.#byFinding.clear();
  }
}
