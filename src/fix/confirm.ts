import { append } from '../base/collections.ts';
import type { Analysis } from '../check/analyse.ts';
import type { Finding } from '../check/result.ts';
import type { FixSafety } from '../rules/rule.ts';
import type { RunConfig } from '../workspace/options.ts';
import { FixRun } from './fix-run.ts';

/** Some findings, and the run of `fix` that their promise is about. */
export interface FixTrial {
  readonly isJudged: (finding: Pick<Finding, 'severity'>) => boolean;
  readonly withAdvice: boolean;
}

/** Runs `fix --unsafe` in memory, and leaves a fix only to the judged findings that it mends. */
export async function withConfirmedFixes(
  findings: readonly Finding[],
  { isJudged, withAdvice }: FixTrial,
  config: RunConfig,
  analysed: Analysis | undefined,
): Promise<Finding[]> {
  const run = await FixRun.start(
    { ...config, load: { ...config.load, onProgress: undefined } },
    analysed,
  );
  const { counted } = await run.fix(({ severity }) => withAdvice || severity !== 'advice', true);
  // Two copies of an object in one file have findings with one id, and each is counted once.
  const kindsById = new Map<string | undefined, FixSafety[]>();
  for (const [members, kind] of counted)
    for (const id of run.idsOf(members)) append(kindsById, id, kind);
  return findings.map((finding) => {
    if (!finding.fix || !isJudged(finding)) return finding;
    const { fix: _untried, ...unfixed } = finding;
    const fix = kindsById.get(finding.id)?.shift();
    return fix ? { ...finding, fix, isFixConfirmed: true } : unfixed;
  });
}
