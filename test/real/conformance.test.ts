import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { beforeAll, expect, it } from 'vitest';
import { type Api, connect } from '../conformance/api.ts';
import { differencesBetween, predict, verdictOn } from '../conformance/comparison.ts';
import { CORNER_CASES } from '../conformance/corner-cases.ts';
import { prepareMarker } from '../conformance/marker.ts';
import { perform } from '../conformance/operations.ts';
import { PRIORITY_CLASS } from '../conformance/pod-spec.ts';
import { type Scenario, scenarioOf } from '../conformance/scenario.ts';
import { setUp } from '../conformance/set-up.ts';
import { Site } from '../conformance/site.ts';
import { startCluster } from '../support/cluster.ts';

// Random scenarios run on a real API server, controller manager and scheduler, and must end as
// `simulate` foretold. SEEDS=200 runs the first 200, and SEEDS=31-40 those ten. RECORD=FOLDER keeps
// each one's snapshot and ending there.

/** Each operation, in scenarios that end alike wherever their pods are first put. */
const USUAL_SEEDS = [8, 9, 20, 31, 38, 67, 81, 82, 104];
const SIDE_BY_SIDE = 24;
const TIMEOUT_MS = 900_000;

function seedsIn(range: string) {
  const [, first = '1', last] = /^(?:(\d+)-)?(\d+)$/.exec(range) ?? [];
  if (!last) throw new Error(`SEEDS is "${range}". Give a count, or a range such as 31-40.`);
  return Array.from({ length: Number(last) - Number(first) + 1 }, (_, at) => Number(first) + at);
}

const { SEEDS, RECORD } = process.env;
const scenarios = SEEDS
  ? seedsIn(SEEDS).map(scenarioOf)
  : [...USUAL_SEEDS.map(scenarioOf), ...CORNER_CASES];
const runs = new Map<Scenario, ReturnType<typeof run>>();

async function run(api: Api, sendMarker: () => Promise<void>, scenario: Scenario) {
  const { name, title, operation } = scenario;
  const site = new Site(api, sendMarker, scenario);
  try {
    await setUp(site, scenario);
    const snapshot = await site.snapshot();
    const predicted = await predict(snapshot, operation);
    const observed = await perform(site, operation);
    if (RECORD) {
      const verdict = verdictOn(predicted, observed);
      const record = {
        title,
        operation,
        verdict,
        observed,
        snapshot,
        after: await site.snapshot(),
      };
      mkdirSync(RECORD, { recursive: true });
      writeFileSync(join(RECORD, `${name}.json`), JSON.stringify(record));
    }
    return { predicted, observed };
  } finally {
    await site.clear();
  }
}

beforeAll(async () => {
  const cluster = await startCluster();
  try {
    const api = await connect(cluster);
    await api.create(PRIORITY_CLASS);
    const sendMarker = await prepareMarker(api);
    // Most of a scenario's time goes in waiting, so all are begun here, and each test awaits its own.
    const limit = pLimit(SIDE_BY_SIDE);
    for (const scenario of scenarios) runs.set(scenario, limit(run, api, sendMarker, scenario));
    void Promise.allSettled(runs.values());
    return async () => {
      limit.clearQueue();
      await cluster.down();
      api.close();
    };
  } catch (error) {
    await cluster.down();
    throw error;
  }
});

for (const scenario of scenarios) {
  it(`${scenario.name}: ${scenario.title}`, { timeout: TIMEOUT_MS }, async () => {
    const { predicted, observed } = await (runs.get(scenario) as ReturnType<typeof run>);
    expect(differencesBetween(predicted, observed)).toEqual([]);
  });
}
