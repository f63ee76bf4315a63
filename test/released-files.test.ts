// The files in fixtures/released were written, or read, by version 0.1.0. Never write them anew.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runSchema } from '../src/track/history.ts';
import { checked, project, seatrial, write } from './support/project.ts';

const BASELINE = ['--baseline', 'baseline.json'];
const read = (root: string, file: string) => readFileSync(join(root, file), 'utf8');

function released() {
  const root = project({});
  cpSync('test/fixtures/released', root, { recursive: true });
  return root;
}

it('applies the settings', async () => {
  const { code, result, problems } = await checked(released());
  expect({ code, problems }).toEqual({ code: 1, problems: [] });
  expect(result).toMatchObject({
    kubeVersion: '1.33',
    targetVersion: '1.34',
    images: [{ dockerfile: 'shop/cart/Dockerfile' }],
    ignored: [{ rule: 'budget-holds-unhealthy' }],
    workloads: [{ owner: 'shop' }, { owner: 'shop' }, { owner: 'shop' }],
  });
  expect(result.rules).not.toHaveProperty('missing-identity-labels');
});

it('excuses all that the baseline lists', async () => {
  const { code, result } = await checked(released(), BASELINE);
  expect({ code, ...result.baseline }).toMatchObject({ code: 0, known: { length: 4 }, fixed: [] });
});

it('excuses no other fault by that baseline', async () => {
  const root = released();
  const later = read(root, 'shop/port.yaml').replace('99999', '80').replace(': 3', ': -1');
  write(root, { 'shop/port.yaml': later });
  const { found, result } = await checked(root, BASELINE);
  expect(found).toEqual(['error invalid-value']);
  expect(result.baseline?.fixed).toMatchObject([{ rule: 'invalid-value' }]);
});

it('reads every field of the history, and adds to it', async () => {
  const root = released();
  const before = read(root, 'history.jsonl');
  for (const line of before.trim().split('\n'))
    expect(runSchema.parse(JSON.parse(line))).toEqual(JSON.parse(line));
  const { stdout } = await seatrial(root, ['check', '--history', 'history.jsonl']);
  expect(stdout).toMatch(/errors +███ {2}2 → 2/);
  expect(read(root, 'history.jsonl').startsWith(before)).toBe(true);
});

it('draws no progress from that history to a run that excludes more', async () => {
  const root = released();
  write(root, {
    'seatrial.yaml': read(root, 'seatrial.yaml').replace('shop/drafts', 'shop/port.yaml'),
  });
  const { stdout } = await seatrial(root, ['check', '--history', 'history.jsonl']);
  expect(stdout).toContain('so it is not compared with them');
});

it('reports every field of the saved result', async () => {
  const root = released();
  const { stdout } = await seatrial(root, ['report', 'result.json', '--format', 'json']);
  expect(JSON.parse(stdout)).toMatchObject(JSON.parse(read(root, 'result.json')));
  expect((await seatrial(root, ['report', 'result.json', ...BASELINE])).code).toBe(0);
});

it('checks the snapshot', async () => {
  const root = released();
  const { found, problems, result } = await checked(root, ['snapshot.json', '--no-config']);
  expect(problems).toEqual([]);
  expect(result.workloads.map(({ name }) => name)).toEqual(['a', 'cart']);
  expect(found).toContain('error budget-allows-nothing');
});
