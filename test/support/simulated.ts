import { expect } from 'vitest';
import { simulationResultSchema } from '../../src/simulate/result-schema.ts';
import type { SimulationResult } from '../../src/simulate/result.ts';
import { manifests } from './manifests.ts';
import { poolSettings } from './placed.ts';
import { project, seatrial } from './project.ts';

/** A folder with these fragments as its manifests, and these pools in its settings. */
export function cluster(fragments: string, ...pools: string[]) {
  return project({
    'app.yaml': manifests(fragments),
    ...(pools.length > 0 && { 'seatrial.yaml': poolSettings(...pools) }),
  });
}

/** Runs `simulate` in both formats, and holds each to its form. */
export async function simulated(cwd: string, line: string) {
  const args = ['simulate', ...line.split(' ')];
  const { code, stdout, stderr } = await seatrial(cwd, [...args, '--format', 'json']);
  if (stdout === '') throw new Error(`simulate gave no result:\n${stderr}`);
  const result: SimulationResult = JSON.parse(stdout);
  // Parsing drops the fields that the schema lacks.
  expect(simulationResultSchema.parse(result)).toEqual(result);
  const { stdout: text } = await seatrial(cwd, args);
  expect(text.split('\n').filter((each) => each.length > 80)).toEqual([]);
  expect(text).not.toMatch(/undefined|NaN|\[object /);
  return { ...result, code, text };
}

export const namesOf = (references: readonly { workload: string }[]) =>
  references.map(({ workload }) => workload).toSorted();
