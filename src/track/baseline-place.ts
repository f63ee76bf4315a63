import { posix } from 'node:path';
import type { BaselineEntry } from '../check/result.ts';

/** An entry as it applies to one unit. One in a shared base has a listing for each overlay. */
export interface Listing {
  readonly entry: BaselineEntry;
  /** `undefined` if the entry names no units, because its files tell where it is. */
  readonly unit: string | undefined;
}

export function listingsOf(entry: BaselineEntry): Listing[] {
  return entry.units?.length
    ? entry.units.map((unit) => ({ entry, unit }))
    : [{ entry, unit: undefined }];
}

export function filesOf({ file, related = [] }: BaselineEntry): string[] {
  return [file, ...related];
}

/** Whether a path is, or lies in, a unit or folder. Both are names as a result gives them. */
export function holdsPath(folder: string, path: string): boolean {
  return folder === '.' ? !/^[/<]/.test(path) : path === folder || path.startsWith(`${folder}/`);
}

/** Whether a listing is about the unit in which something was found, and not another environment. */
export function isSameUnit(
  { entry, unit: listed }: Listing,
  found: BaselineEntry,
  unit: string,
  isGone: (path: string) => boolean,
): boolean {
  if (listed === unit) return true;
  if (listed === undefined)
    return (
      // An older baseline named no units if any one of them held the files.
      entry.fault === undefined ||
      filesOf(entry).some((file) => holdsPath(unit, file)) ||
      filesOf(found).every((file) => holdsPath(unit, file))
    );
  // A unit of plain files is named after the path that was checked, which can be wider or narrower.
  const shared = filesOf(entry).filter((file) => filesOf(found).includes(file));
  if (shared.some((file) => holdsPath(listed, file) && holdsPath(unit, file))) return true;
  const haveFilesMovedAlong =
    filesOf(entry).some((file) => holdsPath(listed, file)) &&
    filesOf(found).some((file) => holdsPath(unit, file));
  return (posix.basename(listed) === posix.basename(unit) || haveFilesMovedAlong) && isGone(listed);
}
