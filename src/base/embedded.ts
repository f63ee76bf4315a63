import type { Field } from './field.ts';
import { type Locatable, type Place, type Range, SourceFile } from './source-file.ts';

/** A file that is the value of a YAML key, such as an inline patch or an entry of a ConfigMap. */
export class EmbeddedFile extends SourceFile {
  constructor(
    name: string,
    readonly holder: Field,
  ) {
    super(name, holder.text() ?? '');
  }

  /** Finds the same text in the holder's file, or the holder's key if it is spelt otherwise. */
  outerPlace({ range }: Place): Place {
    const key = this.holder.locate();
    if (!range || !key.range) return key;
    const inner = this.lineAt(range.start);
    const wanted = this.text.slice(inner.start, inner.end);
    const { file } = key;
    let outer = file.lineAt(key.range.start);
    for (let line = 0; line < inner.number; line++) {
      outer = file.lineAfter(outer.start);
    }
    const written = file.text.slice(outer.start, outer.end);
    if (!written.endsWith(wanted) || written.trim() !== wanted.trim()) return key;
    const shift = outer.end - inner.end;
    return file.at(range.start + shift, Math.min(range.end, inner.end) + shift);
  }
}

/** Part of an embedded file. It is shown in the holder's file, and edited in its own. */
export class EmbeddedSpan implements Locatable {
  constructor(
    readonly file: EmbeddedFile,
    readonly range: Range,
  ) {}

  locate(): Place {
    return this.file.outerPlace(this);
  }
}
