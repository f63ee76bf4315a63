import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { check, InputError, simulate, type SimulateOptions } from '../src/index.ts';
import { formatSimulation } from '../src/report/simulation.ts';
import { Terminal } from '../src/report/terminal.ts';
import { simulationResultSchema } from '../src/simulate/result-schema.ts';
import { objectsOf } from './support/manifests.ts';
import { changesTo, mutatedText } from './support/mutations.ts';
import {
  apart,
  app,
  budgetOf,
  eksctl,
  instanceGroup,
  karpenter,
  node,
  podOn,
  requesting,
  running,
  spreadByZone,
  tainted,
  tolerating,
  unit,
  ZONE,
} from './support/placed.ts';
import { project } from './support/project.ts';

const ROLLING = 'minReadySeconds: 5, strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}';
const WEB = `${apart()}, ${spreadByZone()}, ${requesting('cpu: 1')}, ${tolerating('edge')}, priority: 5`;
const AROUND = [
  budgetOf('maxUnavailable: 1'),
  '{kind: ResourceQuota, spec: {hard: {pods: 12}}}',
  '{kind: HorizontalPodAutoscaler, spec: {minReplicas: 2, behavior: {scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: 60}]}}}}',
];
const INPUTS = {
  'a snapshot': unit(
    node('node-1', { labels: `${ZONE}: a` }),
    node('node-2', { labels: `${ZONE}: b` }),
    node('node-3', { labels: `${ZONE}: b`, spec: tainted('edge') }),
    running(['node-1', 'node-2'], WEB, { spec: ROLLING }),
    running(['node-1'], '', { kind: 'StatefulSet', name: 'db', spec: 'ordinals: {start: 0}' }),
    running(['node-1', 'node-2'], '', { kind: 'DaemonSet', name: 'logs' }),
    podOn('node-2', 'migrate-x', { owner: 'Job/migrate', label: 'db', status: 'phase: Succeeded' }),
    AROUND,
  ),
  'a set of pools': unit(
    instanceGroup('node', 'minSize: 2, maxSize: 3, machineType: m5.large, subnets: [eu-west-1a]'),
    eksctl('nodeGroups: [{name: edge, desiredCapacity: 1, taints: {edge: NoSchedule}}]'),
    karpenter(`requirements: [{key: ${ZONE}, operator: In, values: [a]}]`),
    app(2, WEB, { spec: ROLLING }),
    app(2, '', { kind: 'StatefulSet', name: 'db' }),
    AROUND,
  ),
};
const OPERATIONS: SimulateOptions[] = [
  { operation: 'drain', node: 'node-1' },
  { operation: 'deploy', workload: 'web', cpu: 300 },
  { operation: 'restart', withoutBetaLabels: true },
  { operation: 'upgrade' },
];

/** The report, and then the findings of the rules, which use the same model. */
async function outputOf(options: SimulateOptions) {
  const result = await simulate(options).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
  });
  const report = result && formatSimulation(simulationResultSchema.parse(result), new Terminal(60));
  const { findings } = await check({ ...options, confirmFixes: false });
  return [report, ...findings.flatMap(({ message, detail }) => [message, detail])].join('\n');
}

describe.each(Object.entries(INPUTS))('%s', (_name, fragments) => {
  const objects = objectsOf(fragments);
  const inputOf = (changes = []) => ({ paths: ['-'], stdin: mutatedText(objects, changes) });

  it.each(OPERATIONS)('can be put through a $operation when whole', async (options) => {
    const { steps } = await simulate({ ...options, ...inputOf(), cwd: project({}) });
    expect(steps).not.toEqual([]);
  });

  it('never makes seatrial fail when damaged', async () => {
    const cwd = project({});
    const changes = changesTo(objects, 12);
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...OPERATIONS), changes, async (options, wrongs) => {
        const output = await outputOf({ ...options, ...inputOf(wrongs), cwd });
        expect(output).not.toMatch(/undefined|NaN|\[object /);
      }),
    );
  }, 120_000);
});
