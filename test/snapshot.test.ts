import { lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { describe, expect, it } from 'vitest';
import { runProgram } from '../src/base/program.ts';
import { main } from '../src/cli/main.ts';
import { groupOf } from '../src/kube/objects/object.ts';
import { CONFIG_MAPS, RESOURCES } from '../src/sources/cluster/resources.ts';
import { type Answer, fakeKubectl, refusal } from './support/fake-kubectl.ts';
import { helmSecret } from './support/helm-secret.ts';
import { objectsOf } from './support/manifests.ts';
import { checked, project, seatrial, usePath } from './support/project.ts';

const page = (name: string, next?: string) => ({
  metadata: { continue: next },
  items: objectsOf(`{ kind: Deployment, metadata: { name: ${name}, namespace: shop, uid: a } }`),
});
const THREE_PAGES = {
  'continue=c': page('three'),
  'continue=b%2B%3D': page('two', 'c'),
  '/deployments': page('one', 'b+='),
};

async function saved(answers: Record<string, Answer>, ...flags: string[]) {
  const commands = fakeKubectl(answers);
  const { code, stdout, stderr } = await seatrial(project({}), ['snapshot', ...flags]);
  expect([code, stderr]).toEqual([0, expect.stringMatching(/^Saved /)]);
  const { items } = JSON.parse(stdout);
  return { items: items.slice(0, -1), header: items.at(-1).spec, stderr, commands: commands() };
}

describe('seatrial snapshot', () => {
  it('saves every page, and says what it read', async () => {
    const { items, header, stderr } = await saved(THREE_PAGES);
    expect(items.map(({ metadata }) => metadata.name)).toEqual(['one', 'two', 'three']);
    expect(header).toMatchObject({ kubeVersion: 'v1.33.2-eks-1', apiGroups: ['apps'], unseen: [] });
    expect(stderr).toBe('Saved 3 objects.\n');
  });

  it('hands the address to each kubectl, and keeps to the namespace', async () => {
    const { commands } = await saved({}, '--kubeconfig', 'file', '--context', 'lab', '-n', 'shop');
    expect(commands.filter((each) => !each.startsWith('--kubeconfig=file --context=lab '))).toEqual(
      [],
    );
    expect(commands.map((each) => each.split('--raw=')[1])).toEqual(
      expect.arrayContaining(['/api/v1/nodes?limit=500', '/api/v1/namespaces/shop/pods?limit=500']),
    );
  });

  it.each([
    ['v1.33.5', '/k8s/one/version'],
    ['v1.34.0-eks-1', '/version'],
  ])(
    "adds the path of the server's address only if kubectl %s drops it",
    async (gitVersion, path) => {
      const client = { '--client': { clientVersion: { gitVersion } } };
      const commands = fakeKubectl(client, 'https://cluster.invalid/k8s/one/');
      await seatrial(project({}), ['snapshot']);
      expect(commands().find((each) => each.startsWith('get'))).toBe(`get --raw=${path}`);
    },
  );

  it('falls back to the version that an old cluster serves', async () => {
    const { items } = await saved({
      'policy/v1/': refusal('NotFound'),
      'policy/v1beta1/': { items: [{ metadata: { name: 'web' } }] },
    });
    expect(items).toMatchObject([{ apiVersion: 'policy/v1beta1', kind: 'PodDisruptionBudget' }]);
  });

  it('lists what is forbidden, absent or failing as not seen', async () => {
    const { header, stderr } = await saved({
      '/pods': refusal('Forbidden'),
      '/ingresses': refusal('NotFound'),
      '/rollouts': refusal('NotFound'),
      '/scaledobjects': refusal('InternalError'),
      '/apis/': { items: null },
      // With no list of groups, each add-on has to be tried.
      '=/apis': refusal('Forbidden'),
      '/secrets': { items: [{ ...helmSecret(''), data: { release: 'damaged' } }] },
    });
    expect(header.unseen).toEqual([
      { resource: 'pods', reason: 'forbidden' },
      { resource: 'scaledobjects', reason: 'failing' },
      { resource: 'ingresses', reason: 'not served' },
      { resource: 'secrets/shop/sh.helm.release.v1.web.v1', reason: 'not readable' },
    ]);
    expect(stderr).toContain('Not seen: pods, scaledobjects, ingresses and secrets/');
  });

  it('keeps the latest of two revisions that are both marked as deployed', async () => {
    const items = [10, 9].map((version) => helmSecret('', { version }));
    expect((await saved({ '/secrets': { items } })).items).toMatchObject([
      { kind: 'StoredRelease', spec: { revision: 10 } },
    ]);
  });

  it('asks for nothing that the role in the manual lacks', () => {
    const manual = readFileSync(new URL('../docs/clusters.md', import.meta.url), 'utf8');
    const [{ rules }] = objectsOf(/```yaml\n([^]*?)```/.exec(manual)?.[1] ?? '');
    const allowed = rules.flatMap(({ apiGroups, resources }) =>
      resources.map((plural: string) => `${apiGroups}/${plural}`),
    );
    const asked = [...RESOURCES, CONFIG_MAPS].map(
      ({ apiVersions, plural }) => `${groupOf(apiVersions[0])}/${plural}`,
    );
    expect(new Set(allowed)).toEqual(new Set(asked));
  });

  it.each([
    [['--context', ''], '--context is empty'],
    [['--kubeconfig', ''], '--kubeconfig is empty'],
    [['-n', ''], 'the name of one namespace'],
    [['-n', 'shop,bank'], 'the name of one namespace'],
    [[''], 'The name of the file is empty'],
    [['a.json', '-o', 'json'], 'not both a.json and json'],
    [['absent/a.json'], 'its folder does not exist'],
    [['.'], 'it is a folder'],
  ])('refuses %j before it reads anything', async (args, complaint) => {
    const commands = fakeKubectl({});
    const { code, stderr } = await seatrial(project({}), ['snapshot', ...args]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(complaint)]);
    expect(commands().filter((each) => each.includes('get'))).toEqual([]);
  });

  it('says that it needs kubectl', async () => {
    usePath(project({}));
    expect((await seatrial(project({}), ['snapshot'])).stderr).toContain('kubectl is needed');
  });
});

describe('the file of a snapshot', () => {
  it('replaces the earlier one, is private, and can be checked', async () => {
    fakeKubectl(THREE_PAGES);
    const root = project({ 'a.json': 'earlier' });
    expect(await seatrial(root, ['snapshot', 'a.json'])).toMatchObject({ code: 0, stdout: '' });
    expect(readdirSync(root)).toEqual(['a.json']);
    expect(statSync(join(root, 'a.json')).mode & 0o777).toBe(0o600);
    const { workloads, result } = await checked(root, ['a.json']);
    expect([workloads.length, result.kubeVersion]).toEqual([3, '1.33']);
  });

  it('is written through a symbolic link', async () => {
    fakeKubectl(THREE_PAGES);
    const root = project({ 'a.json': 'earlier' });
    symlinkSync('a.json', join(root, 'latest.json'));
    await seatrial(root, ['snapshot', '-o', 'latest.json']);
    expect(lstatSync(join(root, 'latest.json')).isSymbolicLink()).toBe(true);
    expect(readFileSync(join(root, 'a.json'), 'utf8')).toContain('"kind":"Snapshot"');
  });

  it.each<[string, Record<string, Answer>, string]>([
    ['the connection is lost', { '/pods': 'Unable to connect to the server' }, 'Unable to connect'],
    ['the server fails', { '/pods': refusal('InternalError') }, 'InternalError'],
    ['a page has expired', { 'continue=c': refusal('Expired') }, 'Expired'],
    ['a later page is forbidden', { 'continue=c': refusal('Forbidden') }, 'broke off'],
    ['a list goes round', { 'continue=c': page('three', 'c') }, 'never ends'],
    ['an answer is no list', { '/pods': { message: 'sign in' } }, 'pods is not a list'],
    ['all is forbidden', { '--raw': refusal('Forbidden') }, 'Name one with --namespace'],
    ['nothing is served', { '--raw': refusal('NotFound') }, 'serves no pods'],
  ])('is left as it was when %s', async (_name, faults, complaint) => {
    // The faults come first, and also overrule pages of the same key.
    fakeKubectl({ ...faults, ...THREE_PAGES, ...faults });
    const root = project({ 'a.json': 'earlier' });
    const { code, stderr } = await seatrial(root, ['snapshot', 'a.json']);
    expect([code, stderr]).toEqual([2, expect.stringContaining(complaint)]);
    expect(readdirSync(root)).toEqual(['a.json']);
    expect(readFileSync(join(root, 'a.json'), 'utf8')).toBe('earlier');
  });
});

async function printTo(stdout: Writable) {
  let stderr = '';
  const code = await main(['snapshot'], {
    cwd: project({}),
    env: {},
    stdout: stdout.on('error', () => {}),
    stderr: { write: (text) => (stderr += text) },
    readStdin: async () => Buffer.alloc(0),
  });
  return { code, stderr };
}

describe('a snapshot on standard output', () => {
  it('asks for no more while the reader has not taken the last', async () => {
    const commands = fakeKubectl(THREE_PAGES);
    const held: string[] = [];
    const stdout = new Writable({
      write(chunk, _encoding, done) {
        held.push(String(chunk));
        void takeSlowly().then(() => done(), done);
      },
    });
    async function takeSlowly() {
      const asked = commands().length;
      // As long as another run of kubectl takes, on whatever machine.
      await runProgram('kubectl', ['wait'], { cwd: '.' });
      await runProgram('kubectl', ['wait'], { cwd: '.' });
      expect(commands().slice(asked)).toEqual(['wait', 'wait']);
    }
    expect(await printTo(stdout)).toEqual({ code: 0, stderr: 'Saved 3 objects.\n' });
    expect(JSON.parse(held.join('')).items).toHaveLength(4);
  });

  it('stops when the reader has gone, and does not claim to be saved', async () => {
    const commands = fakeKubectl(THREE_PAGES);
    const closed = Object.assign(new Error('write EPIPE'), { code: 'EPIPE' });
    const stdout = new Writable({ write: (_chunk, _encoding, done) => done(closed) });
    expect(await printTo(stdout)).toEqual({
      code: 2,
      stderr: expect.stringMatching(/cut short.*closed/s),
    });
    expect(commands().at(-1)).toMatch(/deployments\?limit=500$/);
  });
});
