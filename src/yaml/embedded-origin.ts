import type { EmbeddedFile } from '../base/embedded.ts';
import type { Key, Origin } from '../base/field.ts';
import type { Place } from '../base/source-file.ts';
import type { Document } from './document.ts';

/** The origin of a YAML document that is itself a value in another, such as an inline patch. */
export class EmbeddedOrigin implements Origin {
  constructor(
    readonly file: EmbeddedFile,
    readonly document: Document,
  ) {}

  get isGenerated(): boolean {
    return this.file.holder.origin.isGenerated === true;
  }

  locate(path: readonly Key[]): Place {
    return this.file.outerPlace(this.document.locate(path));
  }
}
