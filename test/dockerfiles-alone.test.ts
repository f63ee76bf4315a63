import { expect, it } from 'vitest';
import { checked, deployment, project, seatrial } from './support/project.ts';

const SERVICE = {
  Dockerfile: 'FROM python:3.13\nCOPY . .\nCMD ["/start.sh"]\n',
  'start.sh': '#!/bin/bash\nuvicorn app:app --port 8080\n',
};
const FIXTURES = { 'testdata/web.yaml': deployment() };
const JSONNET = { 'web.jsonnet': "{ apiVersion: 'apps/v1', kind: 'Deployment' }" };

it.each([FIXTURES, JSONNET])('mends a Dockerfile with no complaint beside %j', async (files) => {
  const { code, stdout } = await seatrial(project({ ...SERVICE, ...files }), ['fix', '--unsafe']);
  expect(stdout).toContain('signal-not-delivered');
  expect(stdout).not.toContain('No workloads');
  expect(code).toBe(0);
});

it.each([
  [FIXTURES, []],
  [JSONNET, [expect.stringContaining('so only Dockerfiles were checked')]],
])('passes a sound Dockerfile unless workloads may lie in %j', async (files, problems) => {
  const root = project({ ...SERVICE, ...files });
  await seatrial(root, ['fix', '--unsafe']);
  expect((await checked(root, [])).problems).toEqual(problems);
});
