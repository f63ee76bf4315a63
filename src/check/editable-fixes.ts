import { type Change, firstOf } from '../base/change.ts';
import { Field } from '../base/field.ts';
import type { Report } from '../rules/rule.ts';

/** Takes the fix from a finding that lies in a real image, and from one that would have to edit the image. */
export function withoutEditsOfImages(report: Report): Report {
  const { fix, marks } = report;
  if (!fix) return report;
  if (marks[0].at.isInImage) return { ...report, fix: undefined };
  if (!fix.changes.some(editsImage)) return report;
  const changes = changesOutsideImages(fix.changes);
  return { ...report, fix: changes && { ...fix, changes } };
}

/** What an image's configuration says is placed at the manifest's `image` field, which holds none of it. */
function editsImage(change: Change): boolean {
  if (change.type === 'choice') return change.ways.some((way) => way.some(editsImage));
  return change.type === 'rewrite' && (change.at.isInImage === true || isImageField(change.at));
}

function isImageField(at: unknown): boolean {
  return at instanceof Field && at.key === 'image';
}

/** Drops the ways that would edit an image. Returns undefined if that leaves a change with no way. */
function changesOutsideImages(changes: readonly Change[]): Change[] | undefined {
  const steps = changes.map((change) => {
    if (change.type !== 'choice') return editsImage(change) ? [] : [change];
    return firstOf(...change.ways.map((way) => changesOutsideImages(way) ?? []));
  });
  return steps.every(({ length }) => length > 0) ? steps.flat() : undefined;
}
