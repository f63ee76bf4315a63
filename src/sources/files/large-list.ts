import { closeSync, openSync, readSync } from 'node:fs';
import { Field, isMapping } from '../../base/field.ts';
import { statOf } from '../../base/paths.ts';
import { InputError, problemOf, reasonOf } from '../../base/problem.ts';
import { SourceFile } from '../../base/source-file.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import { readJsonList } from '../../yaml/json-list.ts';
import { withoutBulk } from '../cluster/redact.ts';
import type { LoadContext } from '../context.ts';
import { objectsIn } from '../objects.ts';
import { sharingParts } from './shared-parts.ts';

/** Nobody edits a list larger than this, so its findings need no lines. */
const LARGEST_WITH_LINES = 8 * 2 ** 20;
const HEAD_BYTES = 4096;
/** Matches the start of a list as `seatrial snapshot`, kubectl or the API server writes it. */
const LIST_START =
  /^\ufeff?\s*\{\s*("(apiVersion|kind)"\s*:\s*"[^"]*"\s*,\s*|"metadata"\s*:\s*\{[^{}]*\}\s*,\s*)*"items"\s*:\s*\[/;

export function isLargeList(path: string): boolean {
  const stats = statOf(path);
  if (!stats?.isFile() || stats.size <= LARGEST_WITH_LINES) return false;
  try {
    return LIST_START.test(headOf(path));
  } catch {
    // The ordinary reader then takes the file, and reports why it cannot be read.
    return false;
  }
}

/** @throws InputError */
export function readLargeList(path: string, context: LoadContext): KubeObject[] {
  const place = { file: new SourceFile(context.nameOf(path), '') };
  const origin = { locate: () => place };
  const reject = (error: InputError) => context.problems.push(problemOf(error));
  return listsIn(path, place.file.name)
    .map((list) => new Field(list, origin))
    .filter(isKubernetesList)
    .flatMap((list) => objectsIn(list, context.options.namespace, reject));
}

function headOf(path: string): string {
  const head = Buffer.alloc(HEAD_BYTES);
  const descriptor = openSync(path, 'r');
  try {
    return head.toString('utf8', 0, readSync(descriptor, head));
  } finally {
    closeSync(descriptor);
  }
}

function listsIn(path: string, name: string): unknown[] {
  let previous: unknown;
  const keep = (item: unknown) =>
    (previous = sharingParts(isMapping(item) ? withoutBulk(item) : item, previous));
  try {
    return readJsonList(path, keep);
  } catch (error) {
    const fault =
      error instanceof SyntaxError
        ? 'This list is cut short, or is not valid JSON'
        : 'Cannot read this file';
    throw new InputError(`${fault}: ${reasonOf(error)}.`, { file: name });
  }
}

/** Whether a list holds Kubernetes objects. Plenty of other JSON has `items` too. */
function isKubernetesList(list: Field): boolean {
  return list.get('apiVersion').isSet || list.get('items', 0, 'apiVersion').isSet;
}
