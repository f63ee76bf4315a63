import { expect, it } from 'vitest';
import { BLOCKED, budget, chart, checked, deployment, project, write } from '../support/project.ts';

const BASELINE = ['--baseline', 'baseline.json'];
const UPDATE = [...BASELINE, '--update-baseline'];

it.each([false, true])(
  'excuses only the overlay that had the fault (renamed: %s)',
  async (isRenamed) => {
    const overlay = (name: string, count: number) => ({
      [`${name}/kustomization.yaml`]: `resources: [../base]\nreplicas: [{ name: web, count: ${count} }]\n${isRenamed ? `namePrefix: ${name}-` : ''}`,
    });
    const root = project({
      'base/kustomization.yaml': 'resources: [web.yaml]',
      'base/web.yaml': `${deployment()}---\n${budget(1)}`,
      ...overlay('staging', 1),
      ...overlay('prod', 3),
    });
    const foundIn = async (...paths: string[]) =>
      (await checked(root, [...paths, ...BASELINE])).found;
    await checked(root, UPDATE);
    write(root, overlay('prod', 1));
    expect([await foundIn('prod'), await foundIn(), await foundIn('staging')]).toEqual([
      [BLOCKED],
      [BLOCKED],
      [],
    ]);
    await checked(root, UPDATE);
    await checked(root, ['prod', ...UPDATE]);
    expect([await foundIn('prod'), await foundIn(), await foundIn('staging')]).toEqual([
      [],
      [],
      [],
    ]);
  },
);

it('excuses only the values that had the fault', async () => {
  const releases = (...files: string[]) =>
    `charts: [${files.map((file) => `{ path: web, values: [${file}] }`).join()}]`;
  const root = project({
    ...chart('web'),
    'web/templates/web.yaml': `${deployment()}---\n${budget(7).replace('7', '{{ .Values.least }}')}`,
    'staging.yaml': 'least: 2',
    'prod.yaml': 'least: 2',
  });
  const run = (...args: string[]) => checked(root, ['web', ...args]);
  await run('-f', 'staging.yaml', ...UPDATE);
  expect((await run('-f', 'staging.yaml', ...BASELINE)).found).toEqual([]);
  expect((await run('-f', 'prod.yaml', ...BASELINE)).found).toContain(BLOCKED);

  write(root, { 'prod.yaml': 'least: 1', 'seatrial.yaml': releases('staging.yaml', 'prod.yaml') });
  await run(...UPDATE);
  write(root, { 'prod.yaml': 'least: 2', 'staging.yaml': 'least: 1' });
  expect((await run(...BASELINE)).found).toContain(BLOCKED);
});
