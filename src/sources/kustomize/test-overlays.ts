import { relative, sep } from 'node:path';
import { isInside, statOf } from '../../base/paths.ts';
import type { LoadContext } from '../context.ts';
import { type Kustomization, withIncluded } from './kustomization.ts';

const TEST_FOLDER = /(^|[._-])(tests?|testing|testdata|e2e|fixtures?)($|[._-])/i;
/** An entry with these signs is a patch written in place, and no path. */
const INLINE_PATCH = /[{[]|: /;

/**
 * Whether a kustomization belongs to a test and names a file that is not there, which the test's script
 * writes. A folder that the user named is meant to render, so only folders below it count as a test's.
 */
export function awaitsTestScript(kustomization: Kustomization, context: LoadContext): boolean {
  const isInTests = ({ folder }: Kustomization) => {
    const given = (context.options.named ?? []).filter((path) => isInside(path, folder));
    const leadsThroughTests = (path: string) =>
      relative(path, folder)
        .split(sep)
        .some((name) => TEST_FOLDER.test(name));
    return given.length > 0 && given.every(leadsThroughTests);
  };
  return (
    isInTests(kustomization) && withIncluded(kustomization).filter(isInTests).some(namesMissingFile)
  );
}

function namesMissingFile({ paths }: Kustomization): boolean {
  return [...paths].some(
    ([path, field]) => !statOf(path) && !INLINE_PATCH.test(field.text() ?? ''),
  );
}
