import { expect, it } from 'vitest';
import { JobTracker } from './jobs.ts';

const STOP = Symbol('stop');

/** A number among the lines is a pause of that many seconds. */
function jobsAfter(lines) {
  const jobs = new JobTracker();
  let now = 0;
  for (const line of lines)
    if (typeof line === 'number') now += line;
    else if (line === STOP) jobs.noteStop();
    else jobs.add(line, now);
  return jobs;
}

const unfinishedAfter = (lines) => jobsAfter(lines).unfinished.map(({ text }) => text);

const FIRST = ['start job 1', 2, 'done 1'];

it('finds the job that has a start and no end', () => {
  expect(unfinishedAfter([...FIRST, 'start job 2'])).toEqual(['start job 2']);
});

it.each([
  ['that has ended', [...FIRST, 'start job 2', 2, 'done 2']],
  ['that was put back', [...FIRST, 'start job 2', 'requeued 2']],
  ['before any has ended', ['start job 1']],
  ['in a poll', ['poll 1', 1, 'poll 2', 1, 'poll 3']],
  ['in a pid', ['[pid 7] idle', 1, '[pid 7] woke', '[pid 7] idle']],
  ['in the time of day', ['10:00:01 idle', 0.5, '10:00:01 woke', 1, '10:00:02 idle']],
  ['in lines of one moment', ['got 1', 'put 1', 1, 'got 2']],
])('sees no job %s', (_title, lines) => expect(unfinishedAfter(lines)).toEqual([]));

it('does not take a step of a job for its end', () => {
  const lines = ['start 1', 'fetched 1', 2, 'done 1', 'start 2', 'fetched 2'];
  expect(unfinishedAfter(lines)).toEqual(['start 2']);
});

it('tells the id of a job from the ids of its process and thread', () => {
  const line = (jid, what) =>
    `2026-01-05T10:00:00.120Z pid=1 tid=a9x class=Mail jid=${jid} ${what}`;
  const lines = [line('4f1', 'start'), 1, line('4f1', 'elapsed=1.002 done'), line('9c2', 'start')];
  expect(unfinishedAfter(lines)).toEqual([line('9c2', 'start')]);
});

it.each([
  [['signal during job 2'], ['signal during job 2']],
  [['signal during job 2', 2, 'done 2'], []],
  [[2, 'finished 2, and leaving'], []],
  [[0.3, 'done 2'], []],
])('doubts an end that is both early and new: %j', (lines, doubted) => {
  expect(jobsAfter([...FIRST, 'start job 2', STOP, ...lines]).unusualEnds).toEqual(doubted);
});
