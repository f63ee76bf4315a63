import { Field, type SourceValue } from '../base/field.ts';
import { isVirtualFile, type Locatable, locationOf, type Place } from '../base/source-file.ts';
import type { Mark } from '../rules/rule.ts';
import { entriesOf } from './excerpts/entries.ts';
import { excerptOf, excerptOfValue } from './excerpts/excerpt.ts';
import type { Excerpt, RelatedLocation } from './result.ts';

/** The lines that a mark stands for. Only a field that a chart rendered has more than the first. */
interface MarkLines {
  readonly mark: Mark;
  /** Where the field is written, or else the object that deploys its chart. */
  readonly written: RelatedLocation;
  /** The template of a chart that lies outside the repository. */
  readonly foreign?: RelatedLocation | undefined;
  readonly source?: SourceValue | undefined;
  /** The line of the value that is printed there. */
  readonly value?: RelatedLocation | undefined;
  /** That same line, if it is the release's own and the user can edit it. */
  readonly own?: RelatedLocation | undefined;
}

export interface FindingLines {
  readonly first: RelatedLocation;
  /** Each line costs a second reading of its document, and a report may never show these. */
  readonly related: () => readonly RelatedLocation[];
  /** Returns what is equal for the findings of a rule that one edit would mend. */
  readonly cause: (objectName: string) => unknown;
}

/** A chain of charts that render each other's values is followed this far. */
const MOST_STEPS = 8;

/** Puts first the line that the user would edit, which for a chart is often a value of the release. */
export function linesOf(marks: readonly [Mark, ...Mark[]]): FindingLines {
  const head = linesOfMark(marks[0], marks);
  let lookedUp: MarkLines[] | undefined;
  const others = () => (lookedUp ??= marks.slice(1).map((each) => linesOfMark(each, marks)));
  const telling = () => others().filter(({ mark }) => !mark.isIncidental);
  // A chart that lies elsewhere cannot be edited, so any value that has a part in the fault will do.
  const blamed = head.own || !head.foreign ? head : (telling().find(({ own }) => own) ?? head);
  const first = blamed.own ?? head.written;
  const template: RelatedLocation = { ...(head.foreign ?? head.written), role: 'template' };
  const related = () => [
    ...(head.own ? [{ ...template, message: 'is printed here' }] : []),
    ...(!head.own && head.foreign ? [template] : []),
    ...(!head.own && head.value ? [{ ...head.value, message: 'takes this value' }] : []),
    ...others()
      .filter((each) => each !== blamed)
      .map(shownFor),
  ];
  const cause = (objectName: string) => {
    // One line can hold a placeholder that gives each release another value.
    if (blamed.own) return [first.location, valueOf(blamed)];
    const { location } = template;
    const hasLine = location.line !== undefined || head.value !== undefined;
    return [
      first.location,
      location,
      hasLine ? '' : objectName,
      head.source && [head.source.key, head.value?.location, valueOf(head)],
      // Where no value was found, different numbers still show that there are different causes.
      typeof valueOf(head) === 'number' && valueOf(head),
      telling().map((each) => (each.foreign ?? each.written).location),
    ];
  };
  return { first, related, cause };
}

/** Returns the files that an ignore's `path` may name: that of the finding, and that of its template. */
export function filesOf(marks: readonly [Mark, ...Mark[]]): string[] {
  const { at } = marks[0];
  const isOfChart = at instanceof Field && at.origin.valueBehind !== undefined;
  return [at.locate().file.name, ...(isOfChart ? [linesOf(marks).first.location.file] : [])];
}

function shownFor({ own, foreign, value, written }: MarkLines): RelatedLocation {
  if (own || !foreign) return own ?? written;
  return value ?? { ...foreign, role: 'template' };
}

function valueOf({ mark: { at } }: MarkLines): unknown {
  return at instanceof Field ? at.value : undefined;
}

function linesOfMark(mark: Mark, marks: readonly Mark[]): MarkLines {
  const { at, label } = mark;
  if (!(at instanceof Field) || !at.origin.valueBehind)
    return { mark, written: lineAt(at, at.locate(), label, marks) };
  const elsewhere = at.origin.elsewhere?.(at.path);
  const source = sourceOf(at);
  const place = source?.at?.locate();
  const excerpt = place && withEntries(excerptOfValue(at, place), at, marks);
  const value: RelatedLocation | undefined = place && {
    message: label,
    location: locationOf(place),
    ...(excerpt && { excerpt }),
    role: 'value',
  };
  return {
    mark,
    written: elsewhere
      ? lineAt(elsewhere.declaredAt, at.locate(), 'brings in the chart')
      : lineAt(at, at.locate(), label, marks),
    foreign: elsewhere && lineAt(at, elsewhere.template, label, marks),
    source,
    value,
    own: source?.isDefault || (place && isVirtualFile(place.file.name)) ? undefined : value,
  };
}

/** A value may itself have been printed by a chart, as in an Application that a chart renders. */
function sourceOf(at: Locatable): SourceValue | undefined {
  let source = at instanceof Field ? at.origin.valueBehind?.(at) : undefined;
  for (let step = 0; source?.at && step < MOST_STEPS; step++) {
    const earlier = source.at.origin.valueBehind?.(source.at);
    if (!earlier?.at || isVirtualFile(earlier.at.locate().file.name)) break;
    source = { ...source, at: earlier.at };
  }
  return source;
}

/** @param marks Those of the finding. A line that only leads to the fault is given none, and shows no entries. */
function lineAt(
  at: Locatable,
  place: Place,
  message: string,
  marks?: readonly Mark[],
): RelatedLocation {
  const line = excerptOf(at, place);
  const excerpt = marks && at instanceof Field ? withEntries(line, at, marks) : line;
  return { message, location: locationOf(place), ...(excerpt && { excerpt }) };
}

function withEntries(
  excerpt: Excerpt | undefined,
  field: Field,
  marks: readonly Mark[],
): Excerpt | undefined {
  const entries = excerpt && entriesOf(field, excerpt.text, marks);
  return excerpt && entries?.length ? { ...excerpt, entries } : excerpt;
}
