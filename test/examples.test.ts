import { expect, it } from 'vitest';
import { check } from '../src/index.ts';
import { PAIRED_EXAMPLE_PATHS } from './support/examples.ts';

const RULES = {
  'rollout-502s': ['signal-not-delivered', 'no-drain-delay'],
  'drain-hangs': ['budget-selects-unscalable'],
  'restart-zombie': ['retired-npm-flag', 'zombie-blind-probes'],
  'upgrade-breaks': ['removed-api'],
  'restart-beta-label': ['deprecated-node-label', 'node-no-longer-matches'],
  'peak-shared-pools': ['pool-not-pinned', 'pool-not-tainted'],
  'peak-avalanche': ['probe-shares-workers'],
};

async function rulesIn(...paths: string[]) {
  const { findings, problems } = await check({ paths, advice: false, confirmFixes: false });
  expect(problems).toEqual([]);
  return findings.map(({ rule }) => rule).toSorted();
}

it.each(Object.entries(RULES))('%s is broken as it says, and fixed', async (name, rules) => {
  expect(await rulesIn(`examples/${name}/broken`)).toEqual(rules.toSorted());
  expect(await rulesIn(`examples/${name}/fixed`)).toEqual([]);
});

it('finds the same when all are checked at once', async () => {
  expect(await rulesIn(...PAIRED_EXAMPLE_PATHS)).toEqual(Object.values(RULES).flat().toSorted());
});
