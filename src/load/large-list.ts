import { closeSync, openSync, readSync } from 'node:fs';
import type { KubeObject } from '../kube/object.ts';
import { Field, isMapping } from '../source/field.ts';
import { readJsonList } from '../source/json-list.ts';
import { InputError, problemOf, reasonOf } from '../source/problem.ts';
import { SourceFile } from '../source/source-file.ts';
import { withoutBulk } from './cluster/redact.ts';
import type { LoadContext } from './context.ts';
import { objectsIn } from './objects.ts';
import { statOf } from './paths.ts';

/** Nobody edits a list larger than this, so its findings need no lines. */
const LARGEST_WITH_LINES = 8 * 2 ** 20;
/** As `seatrial snapshot`, kubectl and the API server each begin a list. */
const LIST_START =
  /^\ufeff?\s*\{\s*("(apiVersion|kind)"\s*:\s*"[^"]*"\s*,\s*|"metadata"\s*:\s*\{[^{}]*\}\s*,\s*)*"items"\s*:\s*\[/;

export function isLargeList(path: string): boolean {
  const stats = statOf(path);
  if (!stats?.isFile() || stats.size <= LARGEST_WITH_LINES) return false;
  try {
    const [descriptor, head] = [openSync(path, 'r'), Buffer.alloc(1024)];
    readSync(descriptor, head);
    closeSync(descriptor);
    return LIST_START.test(head.toString());
  } catch {
    return false;
  }
}

/** @throws InputError */
export function readLargeList(path: string, context: LoadContext): KubeObject[] {
  const place = { file: new SourceFile(context.nameOf(path), '') };
  try {
    const { envelope, items } = readJsonList(path, (item) =>
      isMapping(item) ? withoutBulk(item) : item,
    );
    const root = new Field(
      { ...(isMapping(envelope) && envelope), items },
      { locate: () => place },
    );
    return root.get('apiVersion').isSet
      ? objectsIn(root, context.options.namespace, (error) =>
          context.problems.push(problemOf(error)),
        )
      : [];
  } catch (error) {
    const fault =
      error instanceof SyntaxError
        ? 'This list is cut short, or is not valid JSON'
        : 'Cannot read this file';
    throw new InputError(`${fault}: ${reasonOf(error)}.`, { file: place.file.name });
  }
}
