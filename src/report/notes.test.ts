import { expect, it } from 'vitest';
import type { WorkloadResult } from '../check/result.ts';
import { describeNoteGroup, noteGroupsOf } from './notes.ts';

function sentenceFor(...operationsOfEach: string[][]): string {
  const workloads = operationsOfEach.map((operations, at) => ({
    kind: 'Deployment',
    namespace: '',
    name: `web-${at}`,
    notes: [{ verdict: 'unseen', operations, reason: 'Not read', remedy: 'Read it' }],
  }));
  return noteGroupsOf(workloads as WorkloadResult[], 'unseen')
    .map(describeNoteGroup)
    .join();
}

it('gives verdicts to all workloads of a note only if each has them all', () => {
  expect(sentenceFor(['deploy'], ['deploy'])).toContain('. That gives ? for deploy.');
  expect(sentenceFor(['deploy'], ['peak'])).toContain(
    'That gives ? for deploy and peak, except where a workload has another verdict.',
  );
});
