import { describe, expect, it } from 'vitest';
import {
  blocked,
  BLOCKED,
  budget,
  chart,
  checked,
  deployment,
  project,
  seatrial,
  sound,
  usePath,
} from './support/project.ts';

type Files = Record<string, string>;
const FLAGS = ['new', '--against', 'old', '--new-only'];

function versions(old: Files, now: Files) {
  const under = (folder: string, files: Files) =>
    Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]);
  return project(Object.fromEntries([...under('old', old), ...under('new', now)]));
}

async function compared(old: Files, now: Files, flags: string[] = []) {
  const run = await checked(versions(old, now), [...FLAGS, ...flags]);
  return { ...run, changes: run.result.changes?.map(({ name, type }) => `${name} ${type}`) };
}

function workload({
  kind = 'Deployment',
  annotations = {},
  spec = {},
  container = {},
  volumes = [{}].slice(1),
}) {
  const labels = { app: 'web' };
  const containers = [{ name: 'main', image: 'web:1', ...container }];
  return JSON.stringify({
    apiVersion: 'apps/v1',
    kind,
    metadata: { name: 'web', annotations },
    spec: {
      replicas: 2,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers, volumes } },
      ...spec,
    },
  });
}

describe('--new-only', () => {
  it.each([[['--new-only']], [[...FLAGS, '--history', 'runs.json']]])(
    'refuses %j',
    async (flags) => {
      expect(
        await seatrial(versions({ 'a.yaml': sound() }, { 'a.yaml': sound() }), ['check', ...flags]),
      ).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('--new-only'),
      });
    },
  );

  it('takes moved lines, renamed files and other figures for no news', async () => {
    const now = { 'b.yaml': `# Moved\n${budget(3)}---\n${deployment()}` };
    expect(await compared({ 'a.yaml': blocked() }, now)).toMatchObject({
      code: 0,
      found: [],
      workloads: [],
      changes: [],
    });
  });

  it('reports a new finding beside an old one', async () => {
    const old = { 'a.yaml': blocked('a'), 'b.yaml': sound('b') };
    const { code, findings, workloads, result } = await compared(old, {
      ...old,
      'b.yaml': blocked('b'),
    });
    expect([code, findings.map(({ object }) => object.name), workloads]).toEqual([
      1,
      ['b'],
      ['new: Deployment/b'],
    ]);
    expect(result.newOnly).toMatchObject({ known: 1, untouched: 0 });
  });

  it('never pairs one environment with another', async () => {
    const old = { 'staging/web.yaml': blocked(), 'prod/web.yaml': sound() };
    const now = { 'staging/web.yaml': sound(), 'prod/web.yaml': blocked() };
    expect((await compared(old, now)).findings.map(({ units }) => units)).toEqual([['new/prod']]);
  });

  it('counts a verdict that falls with no finding as a warning', async () => {
    const root = versions(
      { 'a.yaml': sound() },
      { 'a.yaml': deployment().replace('replicas: 2', 'replicas: 1') },
    );
    const run = (...flags: string[]) => seatrial(root, ['check', ...FLAGS, ...flags]);
    const { code, stdout } = await run('--format', 'markdown');
    expect([code, (await run('--fail-on', 'warning')).code]).toEqual([0, 1]);
    expect(stdout).toMatch(/Worse than before\n\n- Deployment web.*drain.* to down by design/);
    expect(stdout).toContain('loses its');
    expect(stdout).toContain('goes from 2 replicas to 1 replica');
  });

  it('fails on a new ? only', async () => {
    const old = { 'a.yaml': sound('a') };
    expect((await compared(old, old, ['--fail-on-unseen'])).code).toBe(0);
    expect(await compared(old, { 'b.yaml': sound('b') }, ['--fail-on-unseen'])).toMatchObject({
      code: 1,
      changes: ['a goes', 'b appears'],
    });
  });

  describe('with input that cannot be read', () => {
    const [rest, BROKEN] = [{ 'a.yaml': sound('a') }, `${blocked()}a: [`];

    it('passes an old problem', async () => {
      const run = await compared(
        { ...rest, 'b.yaml': BROKEN },
        { ...rest, 'b.yaml': `\n${BROKEN}` },
      );
      expect(run).toMatchObject({ code: 0, problems: [], unseen: ['new/b.yaml'] });
    });

    it('reports whole what could not be read before', async () => {
      const run = await compared({ ...rest, 'b.yaml': BROKEN }, { ...rest, 'b.yaml': blocked() });
      expect(run).toMatchObject({
        code: 1,
        found: [BLOCKED],
        changes: [],
        unseen: ['old/b.yaml', 'new/b.yaml'],
      });
    });

    it('takes nothing for gone that cannot be read now', async () => {
      const run = await compared({ ...rest, 'b.yaml': sound() }, { ...rest, 'b.yaml': BROKEN });
      expect(run).toMatchObject({ code: 2, changes: [] });
    });

    it('does not take a missing helm for an old problem', async () => {
      usePath();
      const files = { ...rest, ...chart('shop'), 'shop/templates/web.yaml': sound() };
      expect((await compared(files, files)).code).toBe(2);
    });
  });
});

describe('what a change will do', () => {
  it.each([
    ['rolls', {}],
    ['does-not-roll', { spec: { paused: true } }],
    ['does-not-roll', { kind: 'StatefulSet', spec: { updateStrategy: { type: 'OnDelete' } } }],
  ])('a new image: %s for %j', async (type, shape) => {
    const text = workload(shape);
    const { changes } = await compared(
      { 'a.json': text },
      { 'a.json': text.replace('web:1', 'web:2') },
    );
    expect(changes).toEqual([`web ${type}`]);
  });

  const envFrom = [{ secretRef: { name: 'settings' } }];
  const byKey = (key: string) => ({
    env: [{ name: 'A', valueFrom: { secretKeyRef: { name: 'settings', key } } }],
  });
  const mounted = (subPath?: string) => ({
    container: { volumeMounts: [{ name: 'v', mountPath: '/etc/web', subPath }] },
    volumes: [{ name: 'v', secret: { secretName: 'settings' } }],
  });
  it.each([
    [['web keeps-old-settings'], { container: { envFrom } }],
    [['web keeps-old-settings'], { container: byKey('a') }],
    [[], { container: byKey('b') }],
    [['web keeps-old-settings'], mounted()],
    [['web keeps-old-settings'], mounted('a')],
    [[], mounted('b')],
    [
      ['web rolls'],
      { container: { envFrom }, annotations: { 'reloader.stakater.com/auto': 'true' } },
    ],
    [
      ['web rolls'],
      { container: { envFrom }, annotations: { 'secret.reloader.stakater.com/reload': 'x,set.*' } },
    ],
    [
      ['web keeps-old-settings'],
      { container: { envFrom }, annotations: { 'configmap.reloader.stakater.com/auto': 'true' } },
    ],
  ])('a changed Secret: %j for %j', async (expected, shape) => {
    const files = (value: string) => ({
      'a.json': workload(shape),
      'b.yaml': `{ apiVersion: v1, kind: Secret, metadata: { name: settings }, stringData: { a: ${value}, b: same } }`,
    });
    const { changes, stdout } = await compared(files('hunter1'), files('hunter2'));
    expect(changes).toEqual(expected);
    expect(stdout).not.toContain('hunter');
  });
});
