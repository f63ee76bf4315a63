import { createHash } from 'node:crypto';
import { z } from 'zod';
import { sum, unique } from '../base/collections.ts';
import type { CheckResult } from '../check/result.ts';
import { RULES } from '../rules/catalogue.ts';

/** What a run could see, in so far as it takes to tell a fix from a loss of sight. */
export const sightSchema = z.object({
  paths: z.array(z.string()).describe('The checked paths, from the top of their repository.'),
  repositories: z.array(z.string()),
  options: z.string().describe('A digest of the options and settings that decide what is found.'),
  gaps: z.array(z.string()).describe('A digest of each problem, unseen input and unused rule.'),
  inputs: z
    .record(z.string(), z.object({ lacking: z.int(), seen: z.int(), failing: z.int() }))
    .describe(
      'For an input such as the image: the workloads without it, with it, and their faults.',
    ),
});

export type Sight = z.infer<typeof sightSchema>;

/** What a run was asked to look at, which its result does not tell. */
export interface RunRequest {
  readonly paths: readonly string[];
  /** Any JSON value. */
  readonly options?: unknown;
}

export function sightOf(result: CheckResult, { paths, options }: RunRequest): Sight {
  const { workloads, problems, unseen, rules, targetVersion, environment } = result;
  const gaps = [
    ...problems.map(({ location, message }) => ['problem', location?.file ?? message]),
    ...unseen.map(({ subject }) => ['unseen', subject]),
    ...(environment === undefined ? [] : [['environment', environment]]),
    ...RULES.filter(({ id }) => !(id in rules)).map(({ id }) => ['rule', id]),
    ...unique(workloads.flatMap(({ unchecked = [] }) => unchecked)).map((id) => ['partly', id]),
  ];
  const inputs = unique(workloads.flatMap((each) => each.unseen)).map((input) => {
    const seen = workloads.filter((each) => !each.unseen.includes(input));
    const failing = sum(seen.map((each) => each.failing.length));
    return [
      input,
      { lacking: workloads.length - seen.length, seen: seen.length, failing },
    ] as const;
  });
  return {
    paths: [...paths],
    repositories: unique(workloads.flatMap((each) => each.repository ?? result.repository ?? [])),
    options: digestOf([options, targetVersion]),
    gaps: unique(gaps.map(digestOf)),
    inputs: Object.fromEntries(inputs),
  };
}

function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('base64url').slice(0, 8);
}
