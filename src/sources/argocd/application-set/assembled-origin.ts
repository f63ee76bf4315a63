import type { Field, Key, Origin } from '../../../base/field.ts';
import type { Place } from '../../../base/source-file.ts';

/** The origin of a mapping or a list that is put together from fields which keep their own places. */
export class AssembledOrigin implements Origin {
  readonly isGenerated = true;

  constructor(
    private readonly childAt: (key: Key | undefined) => Field | undefined,
    private readonly whole: Field,
  ) {}

  locate([key, ...rest]: readonly Key[]): Place {
    return (this.childAt(key)?.get(...rest) ?? this.whole).locate();
  }

  /** Returns the field of the set that gives a path, or that would give it. */
  writerOf(path: readonly Key[]): Field {
    const field = this.childAt(path[0])?.get(...path.slice(1)) ?? this.whole.get(...path);
    return field.origin instanceof AssembledOrigin ? field.origin.writerOf(field.path) : field;
  }
}
