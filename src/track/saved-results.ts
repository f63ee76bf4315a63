import { basename, resolve } from 'node:path';
import { groupBy, unique } from '../base/collections.ts';
import type { Problem } from '../base/problem.ts';
import { readSourceFile } from '../base/read-file.ts';
import { mergeResults } from '../check/merge.ts';
import { checkResultSchema } from '../check/result-schema.ts';
import type { CheckResult } from '../check/result.ts';
import { parseStored } from './stored.ts';

/**
 * Reads what `check --format json` printed, and makes one result of several.
 * @throws InputError
 */
export function readResults(files: readonly string[], cwd: string): CheckResult {
  const saved = [...new Map(files.map((file) => [resolve(cwd, file), file])).values()].map(
    (file) => {
      const { text } = readSourceFile(resolve(cwd, file), file);
      return {
        file,
        result: withProblemCodes(
          parseStored(text, checkResultSchema, 'a result of `seatrial check --format json`', {
            file,
          }),
        ),
      };
    },
  );
  const [first, second] = saved;
  if (first && !second) return first.result;
  // CI often checks every repository out into a folder of the same name.
  const namesakes = groupBy(saved, ({ result }) => result.repository);
  const haveOwnNames = unique(saved.map(({ file }) => basename(file))).length === saved.length;
  return mergeResults(
    saved.map(({ file, result }) =>
      result.repository === undefined || namesakes.get(result.repository)?.length === 1
        ? result
        : { ...result, repository: (haveOwnNames ? basename(file) : file).replace(/\.json$/, '') },
    ),
  );
}

/** The first release wrote no `code`, and began this problem's message with these words. */
const FIRST_WORDING = 'No workloads were found, so nothing was checked.';

function withProblemCodes(result: CheckResult): CheckResult {
  const problems = result.problems.map((problem): Problem =>
    problem.message.startsWith(FIRST_WORDING) ? { ...problem, code: 'nothing-checked' } : problem,
  );
  return { ...result, problems };
}
