import { expect, it } from 'vitest';
import type { FixResult } from '../fix/result.ts';
import { formatFix } from './fix.ts';
import { Terminal } from './terminal.ts';

it('tells the side effect of each fix that waits for --unsafe', () => {
  const left = ['web', 'db'].map((name) => ({
    finding: { rule: 'rule', severity: 'warning', message: name, location: { file: 'a.yaml' } },
    status: 'unsafe',
    summary: 'set it',
    effect: `A drain can then evict ${name}.`,
  }));
  const result = { fixed: [], left, files: [], problems: [] } as unknown as FixResult;
  expect(formatFix(result, new Terminal()).match(/evict \w+/g)).toEqual(['evict web', 'evict db']);
});
