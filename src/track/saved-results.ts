import { basename, resolve } from 'node:path';
import { groupBy, unique } from '../base/collections.ts';
import type { Problem } from '../base/problem.ts';
import { readSourceFile } from '../base/read-file.ts';
import { mergeResults } from '../check/merge.ts';
import { checkResultSchema } from '../check/result-schema.ts';
import type { CheckResult, Finding } from '../check/result.ts';
import { operationsBrokenBy } from '../rules/impact.ts';
import { parseStored } from './stored.ts';

/**
 * Reads what `check --format json` printed, and makes one result of several.
 * @throws InputError
 */
export function readResults(files: readonly string[], cwd: string): CheckResult {
  const byPath = new Map(files.map((file) => [resolve(cwd, file), file]));
  const saved = [...byPath].map(([path, file]) => ({ file, result: readResult(path, file) }));
  const [first, second] = saved;
  if (first && !second) return first.result;
  // CI often checks every repository out into a folder of the same name.
  const byRepository = groupBy(saved, ({ result }) => result.repository);
  const haveOwnNames = unique(saved.map(({ file }) => basename(file))).length === saved.length;
  return mergeResults(
    saved.map(({ file, result }) =>
      result.repository === undefined || byRepository.get(result.repository)?.length === 1
        ? result
        : { ...result, repository: (haveOwnNames ? basename(file) : file).replace(/\.json$/, '') },
    ),
  );
}

/** A saved result may lack a problem's `code`. These are the words that it then has, whatever ours become. */
const NOTHING_CHECKED_MESSAGE = 'No workloads were found, so nothing was checked.';

function readResult(path: string, file: string): CheckResult {
  const what = 'a result of `seatrial check --format json`';
  const result = parseStored(readSourceFile(path, file).text, checkResultSchema, what, { file });
  const problems = result.problems.map((problem): Problem =>
    problem.message.startsWith(NOTHING_CHECKED_MESSAGE)
      ? { ...problem, code: 'nothing-checked' }
      : problem,
  );
  const { baseline } = result;
  return {
    ...result,
    problems,
    findings: result.findings.map(withOperations),
    baseline: baseline && { ...baseline, known: baseline.known.map(withOperations) },
  };
}

/** The first release saved no `operations`, and counted a finding for its rule's operation alone. */
function withOperations(finding: Finding): Finding {
  if (finding.operations.length > 0) return finding;
  return { ...finding, operations: operationsBrokenBy({ operation: finding.operation }) };
}
