import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { dump } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { manifests, objectsOf } from '../../../test/support/manifests.ts';
import {
  blocked,
  BLOCKED,
  budget,
  checked,
  deployment,
  project,
  seatrial,
  sound,
  write,
} from '../../../test/support/project.ts';

const stream = (...documents: string[]) => documents.join('\n---\n');
const account = (team = 'a') =>
  `{ apiVersion: v1, kind: ServiceAccount, metadata: { name: ci, labels: { team: ${team} } } }\n`;
const scaled = (replicas: number, name = 'web', kind = 'Deployment') =>
  manifests(`{ kind: ${kind}, metadata: { name: ${name} }, spec: { replicas: ${replicas} } }`);

describe('what is applied together', () => {
  const APART = { 'k8s/apps/web.yaml': deployment(), 'k8s/policies/pdb.yaml': budget(2) };

  it.each([
    ['equal copies', 'a', []],
    ['rival accounts', 'b', ['k8s/apps', 'k8s/policies']],
  ])('keeps an error across folders with %s', async (_, team, unseen) => {
    const accounts = { 'k8s/apps/sa.yaml': account(), 'k8s/policies/sa.yaml': account(team) };
    const result = await checked(project({ ...APART, ...accounts }));
    expect(result).toMatchObject({ found: [BLOCKED], unseen });
    expect(result.workloads).toHaveLength(1);
  });

  it('counts a workload once beside a bundle that repeats it', async () => {
    const files = { 'all.yaml': blocked(), 'web.yaml': deployment(), 'z/pdb.yaml': budget(2) };
    expect(await checked(project(files))).toMatchObject({
      found: [BLOCKED],
      unseen: [],
      workloads: ['.: Deployment/web'],
    });
  });

  it('finds through several paths what their parent finds', async () => {
    expect(await checked(project(APART), ['k8s/apps', 'k8s/policies/pdb.yaml'])).toMatchObject({
      found: [BLOCKED],
      workloads: ['k8s: Deployment/web'],
    });
  });

  it('applies a stream as one, and names what it replaces', async () => {
    const stdin = stream(account(), scaled(5), account(), budget(2), deployment());
    expect(await checked(project({}), ['-'], { stdin })).toMatchObject({
      found: [BLOCKED],
      unseen: ['Deployment web'],
      workloads: ['<stdin>: Deployment/web'],
    });
  });

  it('reads what git tracks, whatever .gitignore says', async () => {
    const root = project({ 'build/api.yaml': blocked('api') });
    execFileSync('git', ['init', '-q'], { cwd: root });
    execFileSync('git', ['add', '.'], { cwd: root });
    write(root, { '.gitignore': 'build/', 'build/out.yaml': blocked('out') });
    expect((await checked(root)).workloads).toEqual(['.: Deployment/api']);
  });
});

describe('alternatives', () => {
  it.each([
    [
      'folders',
      { 'dev/web.yaml': scaled(2), 'prod/web.yaml': scaled(3), 'prod/b.yaml': budget(2) },
    ],
    [
      'kinds',
      { 'a.yaml': scaled(2), 'b.yaml': stream(scaled(3, 'web', 'StatefulSet'), budget(2)) },
    ],
    [
      'pairs of files',
      {
        'web-dev.yaml': scaled(2),
        'web-prod.yaml': scaled(3),
        'prod-budget.yaml': budget(2),
        'the-dev-budget.yaml': budget(1),
      },
    ],
  ])('are not compared: %s', async (_, files) => {
    const { found, workloads } = await checked(project(files));
    expect(found).toEqual([]);
    expect(workloads).toHaveLength(2);
  });

  it('are each checked with a common folder', async () => {
    const files = { 'dev/a.yaml': scaled(2), 'prod/a.yaml': scaled(3), 'all/b.yaml': budget(2) };
    expect(await checked(project(files))).toMatchObject({ found: [BLOCKED], unseen: [] });
  });

  it('give a warning where the pairing is a guess, and are named', async () => {
    const files = { 'a.yaml': scaled(2), 'b.yaml': scaled(3), 'budget.yaml': budget(2) };
    expect(await checked(project(files))).toMatchObject({
      found: ['warning budget-allows-nothing'],
      unseen: ['a.yaml', 'b.yaml'],
    });
  });

  it('never hide an error of files without a conflict, nor multiply a workload', async () => {
    const folder = fc.constantFrom('', 'a/', 'b/', 'a/c/');
    const app = fc.record({ web: folder, pdb: folder, minAvailable: fc.constantFrom(1, 2) });
    const extra = fc.tuple(
      folder,
      fc.constantFrom(account(), account('b'), scaled(2, 'other'), scaled(3, 'other')),
    );
    await fc.assert(
      fc.asyncProperty(
        fc.array(app, { minLength: 1, maxLength: 3 }),
        fc.array(extra, { maxLength: 4 }),
        async (apps, extras) => {
          const files = Object.fromEntries([
            ...apps.flatMap(({ web, pdb, minAvailable }, at) => [
              [`${web}web${at}.yaml`, deployment(`web${at}`)],
              [`${pdb}pdb${at}.yaml`, budget(minAvailable, `web${at}`)],
            ]),
            ...extras.map(([place, text], at) => [`${place}extra${at}.yaml`, text]),
          ]);
          const { found, workloads } = await checked(project(files));
          const blocking = apps.filter(({ minAvailable }) => minAvailable === 2);
          expect(found).toEqual(blocking.map(() => BLOCKED));
          expect(workloads.filter((each) => each.includes('/web'))).toHaveLength(apps.length);
        },
      ),
      { seed: 15, numRuns: 100 },
    );
  }, 30_000);
});

describe('fix', () => {
  it('edits every copy of an object', async () => {
    const root = project({ 'dev/web.yaml': blocked(), 'prod/web.yaml': blocked() });
    await seatrial(root, ['fix', '--unsafe']);
    for (const path of ['dev', 'prod']) expect((await checked(root, [path])).found).toEqual([]);
  });

  const list = {
    apiVersion: 'v1',
    kind: 'List',
    items: objectsOf(stream(blocked('a'), sound('b'), blocked('c'))),
  };
  it.each([
    ['YAML', dump(list, { noRefs: true })],
    ['CRLF', dump(list, { noRefs: true }).replaceAll('\n', '\r\n')],
    ['JSON', JSON.stringify(list, undefined, 2)],
    ['JSON on one line', JSON.stringify(list)],
  ])('edits the items of a List in %s', async (_, text) => {
    const root = project({ 'all.yaml': text });
    await seatrial(root, ['fix', '--unsafe']);
    expect(await checked(root)).toMatchObject({ found: [], problems: [] });
  });
});
