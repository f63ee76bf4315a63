import { join } from 'node:path';
import { expect, test } from 'vitest';
import { manifests } from '../../test/support/manifests.ts';
import { blocked, budget, deployment, project, sound } from '../../test/support/project.ts';
import { SeatrialValidation } from '../index.ts';
import type { Violation } from './validation-context.ts';

/** Validates the files under dist/, as cdk8s-cli would have it done. */
async function validate(files: Record<string, string>, properties: object = {}) {
  const root = project({ '.git/HEAD': '', ...files });
  const violations: Violation[] = [];
  const submitted: { status?: string; summary?: object } = {};
  await new SeatrialValidation(properties).validate({
    manifests: Object.keys(files)
      .filter((path) => path.startsWith('dist/'))
      .map((path) => join(root, path)),
    report: {
      addViolation: (violation) => void violations.push(violation),
      submit: (status, summary) => void Object.assign(submitted, { status, summary }),
    },
  });
  return { ...submitted, violations, rules: violations.map(({ ruleName }) => ruleName) };
}

const SOUND = { 'dist/shop.k8s.yaml': sound() };
const BLOCKED = { 'dist/shop.k8s.yaml': blocked() };
const UNBUDGETED = {
  'dist/shop.k8s.yaml': `${deployment()}---\n${manifests('{ kind: Service, metadata: { name: web } }')}`,
};

test('passes sound manifests, and says what it looked at', async () => {
  expect(await validate(SOUND, { kubeVersion: '1.32', targetVersion: '1.34' })).toMatchObject({
    status: 'success',
    violations: [],
    summary: {
      Workloads: '1',
      Kubernetes: '1.32 to 1.34',
      'Not seen': expect.stringContaining('nodes'),
    },
  });
});

test('gives a finding its rule, resource, line and help', async () => {
  expect(await validate(BLOCKED)).toMatchObject({
    status: 'failure',
    violations: [
      {
        ruleName: 'budget-allows-nothing',
        recommendation: expect.stringMatching(/^\[error, drain\] .*web/),
        fix: expect.stringContaining('maxUnavailable'),
        violatingResources: [
          {
            resourceName: 'web',
            manifestPath: expect.stringMatching(/dist\/shop\.k8s\.yaml$/),
            locations: [expect.stringMatching(/shop\.k8s\.yaml:\d+.* \(PodDisruptionBudget\): /)],
          },
        ],
      },
    ],
  });
});

test('lists a warning, and fails on it when the properties or the settings say so', async () => {
  const strict = { ...UNBUDGETED, 'seatrial.yaml': 'failOn: warning' };
  expect(await validate(UNBUDGETED)).toMatchObject({
    status: 'success',
    rules: expect.arrayContaining(['no-budget']),
  });
  expect((await validate(UNBUDGETED, { failOn: 'warning' })).status).toBe('failure');
  expect((await validate(strict)).status).toBe('failure');
  expect((await validate(strict, { failOn: 'error' })).status).toBe('success');
});

test('lists advice only on request', async () => {
  const advised = await validate(SOUND, { advice: true });
  expect(advised.status).toBe('success');
  expect(advised.rules).not.toEqual([]);
  expect(await validate(SOUND, { failOn: 'advice' })).toMatchObject({
    status: 'failure',
    rules: advised.rules,
  });
});

test.each([
  ['files', 'dist/a.k8s.yaml', 'dist/b.k8s.yaml'],
  ['folders', 'dist/a/web.k8s.yaml', 'dist/b/web.k8s.yaml'],
])('judges the charts of an app together, in %s', async (_, first, second) => {
  const { rules } = await validate({
    '.gitignore': 'dist/',
    [first]: deployment(),
    [second]: budget(2),
  });
  expect(rules).toEqual(['budget-allows-nothing']);
});

test('keeps apart charts that define one object differently', async () => {
  const files = {
    'dist/eu.k8s.yaml': sound(),
    'dist/us.k8s.yaml': sound().replace('web:1', 'web:2'),
  };
  expect(await validate(files)).toMatchObject({ status: 'success', summary: { Workloads: '2' } });
});

test('reads a chart that git ignores', async () => {
  const { rules } = await validate({
    '.gitignore': 'private/',
    'dist/public/web.k8s.yaml': sound(),
    'dist/private/api.k8s.yaml': blocked('api'),
  });
  expect(rules).toEqual(['budget-allows-nothing']);
});

test.each<[string, Record<string, string>, object, string]>([
  ['no manifest', {}, {}, 'wrote no .yaml file'],
  ['no workload', { 'dist/a.k8s.yaml': budget(1) }, {}, 'No workloads were found'],
  ['broken YAML', { ...SOUND, 'dist/b.k8s.yaml': 'apiVersion: v1\nkind: [' }, {}, 'YAML'],
  ['broken settings', { ...SOUND, 'seatrial.yaml': 'failOn: sometimes' }, {}, 'failOn'],
  ['a misspelt property', SOUND, { failon: 'error' }, 'Did you mean failOn?'],
  ['an unknown level', SOUND, { failOn: 'errors' }, 'failOn: '],
  ['a version as a number', SOUND, { kubeVersion: 1.3 }, 'in quotes'],
  ['no such version', SOUND, { targetVersion: 'next' }, 'is not a Kubernetes version'],
])('fails on %s, even with failOn never', async (_, files, properties, message) => {
  const { status, violations } = await validate(files, { failOn: 'never', ...properties });
  expect(status).toBe('failure');
  expect(violations[0]).toMatchObject({
    ruleName: 'not-checked',
    recommendation: expect.stringContaining(message),
  });
});
