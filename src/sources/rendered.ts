import { Field, type Origin } from '../base/field.ts';
import { type Problem, problemOf } from '../base/problem.ts';
import { locationOf } from '../base/source-file.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import { type Document, DocumentError } from '../yaml/document.ts';
import { objectsIn, parseManifest } from './objects.ts';

/**
 * Reads one document of a program's output. Its lines are in no file of the user's, so every
 * position, even that of an error, comes from the origin.
 */
export function readRendered(
  document: Document,
  originOf: (value: unknown) => Origin,
  namespace: string,
  problems: Problem[],
): KubeObject[] {
  try {
    const { value } = parseManifest(document);
    return objectsIn(new Field(value, originOf(value)), namespace, (error) =>
      problems.push(problemOf(error)),
    );
  } catch (error) {
    if (!(error instanceof DocumentError)) throw error;
    const { file } = locationOf(originOf(undefined).locate([]));
    problems.push({
      message: `What this renders cannot be read: ${error.reason}.`,
      location: { file },
    });
    return [];
  }
}

export const CORRECT_OR_EXCLUDE = 'Correct it, or leave it out with exclude in seatrial.yaml.';
