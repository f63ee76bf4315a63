import { execFile, execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { Unseen } from '../../src/base/unseen.ts';
import { LoadContext } from '../../src/sources/context.ts';
import { locateChart, locateRepository } from '../../src/sources/repositories/locate.ts';
import { configOf } from '../../src/workspace/options.ts';
import { NO_SETTINGS } from '../../src/workspace/settings/settings.ts';
import { parseSingleDocument } from '../../src/yaml/split-documents.ts';
import { blocked, BLOCKED, chart, checked, project, sound, write } from '../support/project.ts';
import { chartRepository, gitServer, registry } from '../support/source-servers.ts';

let cache: string;
beforeEach(() => {
  cache = project({});
  vi.stubEnv('XDG_CACHE_HOME', cache);
  vi.stubEnv('XDG_CONFIG_HOME', project({}));
  vi.stubEnv('GIT_CONFIG_GLOBAL', '/dev/null');
});
afterEach(() => void vi.unstubAllEnvs());

/** Makes one run. It answers with the text of a file in what was located, or with why that is not seen. */
function run(allowRemote: boolean) {
  const cwd = project({ 'app.yaml': 'a: 1' });
  const context = new LoadContext(configOf({ cwd, allowRemote }, NO_SETTINGS).load);
  const declaredAt = parseSingleDocument(context.read(join(cwd, 'app.yaml')));
  const shown = (found: string | Unseen, file: string) =>
    found instanceof Unseen
      ? `${found.reason}: ${found.subject}`
      : readFileSync(join(found, file), 'utf8');
  return {
    chart: async (url: string, version?: string, name = 'db') =>
      shown(await locateChart({ url, name, version, declaredAt }, context), 'Chart.yaml'),
    git: async (url: string, revision?: string) =>
      shown(
        await locateRepository({ url, revision, paths: ['deploy'], declaredAt }, context),
        'deploy/at',
      ),
  };
}

/** Packages db 1.0.0, which blocks a drain, and db 1.1.0, which does not. */
function packaged(): string {
  const folder = project({});
  const source = project({
    'a/Chart.yaml': 'apiVersion: v2\nname: db\nversion: 1.0.0\n',
    'a/templates/all.yaml': blocked('db'),
    'b/Chart.yaml': 'apiVersion: v2\nname: db\nversion: 1.1.0\n',
    'b/templates/all.yaml': sound('db'),
  });
  execFileSync('helm', ['package', 'a', 'b', '-d', folder], { cwd: source });
  return folder;
}

const needing = (url: string, version = '1.x', more = '') =>
  `dependencies: [{ name: db, version: ${version}, repository: "${url}", ${more} }]`;

describe.each(['bin', 'helm3/bin'])('charts, with the helm in %s', (bin) => {
  beforeEach(() => {
    const tools = resolve(process.env.SEATRIAL_TOOLS ?? '.tools', bin);
    vi.stubEnv('PATH', `${tools}${delimiter}${process.env.PATH}`);
  });

  it('come from a chart repository once, and then from the cache', async () => {
    const { host, requests } = await chartRepository(packaged());
    const url = `http://${host}`;
    expect(await run(false).chart(url, '1.x')).toContain('--allow-remote');
    expect(requests).toEqual([]);

    const online = run(true);
    await Promise.all([online.chart(url, '1.x'), online.chart(`${url}/`, '1.x')]);
    expect(await run(false).chart(url, '1.x')).toContain('version: 1.1.0');
    expect(requests).toEqual(['/index.yaml', '/db-1.1.0.tgz']);
    expect(statSync(join(cache, 'seatrial/sources')).mode & 0o777).toBe(0o700);

    expect(await online.chart(url, '2.0.0')).toMatch(/no such.*: db 2.0.0 from/);
    const refusal = await online.chart(`http://me:hunter2@${host}/private`);
    expect(refusal).toContain('refused access');
    expect(refusal).not.toContain('hunter2');
  });

  it('get the password that the user gave to helm', async () => {
    const url = `http://${(await chartRepository(packaged())).host}/private`;
    await promisify(execFile)('helm', [
      'repo',
      'add',
      'own',
      url,
      '--username=me',
      '--password=right',
    ]);
    expect(await run(true).chart(url, '1.0.0')).toContain('version: 1.0.0');
    expect(await run(true).chart('@own')).toContain('version: 1.1.0');
  });

  it('come from a registry', async () => {
    const [{ host, stop }, folder] = [await registry(), packaged()];
    const url = `oci://${host}/charts`;
    for (const archive of readdirSync(folder))
      await promisify(execFile)('helm', ['push', '--plain-http', join(folder, archive), url]);
    const online = run(true);
    expect(await online.chart(url, '1.0.0')).toContain('version: 1.0.0');
    expect(await online.chart(url, '^1')).toContain('version: 1.1.0');
    expect(await online.chart(url, '2.0.0')).toContain('no such');
    stop();
    expect(await run(false).chart(url, '^1')).toContain('version: 1.1.0');
  });
});

describe('dependencies', () => {
  it('are fetched as the lock file says, also for a sub-chart, and the repository is left alone', async () => {
    const { host } = await chartRepository(packaged());
    const root = project({
      ...chart('shop', 'dependencies: [{ name: inner, version: 1.0.0 }]'),
      ...chart('shop/charts/inner', needing(`http://${host}`)),
      'shop/charts/inner/Chart.lock': 'dependencies: [{ name: db, version: 1.0.0 }]',
    });
    const before = readdirSync(root, { recursive: true });
    expect((await checked(root, ['--allow-remote'])).found).toEqual([BLOCKED]);
    expect((await checked(root)).found).toEqual([BLOCKED]);
    expect(readdirSync(root, { recursive: true })).toEqual(before);
  });

  it('come from archives in a mapped folder, under their alias even in another version', async () => {
    const url = 'https://charts.example';
    const root = project({
      ...chart('shop', needing(url, '3.0.0', 'alias: store, condition: store.on')),
      'shop/values.yaml': 'store: { "on": false }',
      'shop/templates/all.yaml': sound(),
      ...chart('till', needing(url, '1.0.0')),
    });
    const { workloads, found, unseen } = await checked(root, ['--source', `${url}=${packaged()}`]);
    expect(workloads.toSorted()).toEqual(['shop: Deployment/web', 'till: Deployment/db']);
    expect(found).toEqual([BLOCKED]);
    expect(unseen).toContain('db 3.0.0 (found 1.1.0)');
  });

  it.each([
    ['{{ include "db.name" . }}', 0],
    ['{{ .Values.db.auth.user }}', 0],
    ['{{ .Values.typo.user }}', 2],
    ['{{ include "shop.typo" . }}', 2],
  ])('that are absent make %s exit with %i', async (template, expected) => {
    const root = project({
      ...chart('shop', needing('https://charts.example')),
      'shop/templates/all.yaml': `# ${template}`,
      'web.yaml': sound(),
    });
    const { code, unseen } = await checked(root);
    expect([code, unseen.includes('shop (db)')]).toEqual([expected, expected === 0]);
  });
});

describe('git sources', () => {
  it('come by branch, tag, commit and range, and then from the cache', async () => {
    const folder = project({ 'app/deploy/at': 'one' });
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], {
        cwd: join(folder, 'app'),
        encoding: 'utf8',
      }).trim();
    const commit = (text: string) => {
      write(folder, { 'app/deploy/at': text });
      git('add', '.');
      git('commit', '-qm', text);
      return git('rev-parse', 'HEAD');
    };
    git('init', '-qb', 'main');
    const first = commit('one');
    commit('two');
    git('tag', '-am', 'tag', 'v1.2.0');
    commit('three');
    const { host, requests } = await gitServer(folder);
    const url = `http://${host}/app`;
    const revisions = [undefined, 'main', 'v1.2.0', '1.x', first, first.slice(0, 8)];
    const all = ({ git: at }: ReturnType<typeof run>) =>
      Promise.all(revisions.map((revision) => at(url, revision)));
    const expected = ['three', 'three', 'two', 'two', 'one', 'one'];

    expect(await Promise.all([all(run(true)), all(run(true))])).toEqual([expected, expected]);
    commit('four');
    requests.length = 0;
    expect([await all(run(false)), requests]).toEqual([expected, []]);
    const online = run(true);
    expect(await online.git(url, 'main')).toBe('four');
    for (const revision of ['gone', '--help', 'f'.repeat(40)])
      expect(await online.git(url, revision)).toContain('no such');
    expect(await online.git(`http://${host}/private/app`)).toContain('refused access');
    expect(await online.git(`http://me:right@${host}/private/app`, 'main')).toBe('four');
    expect(await online.git(`file://${folder}/app`)).toContain('never fetched');
  });
});

it('waits for a server that hangs only once', async () => {
  vi.stubEnv('SEATRIAL_FETCH_SECONDS', '2');
  const [charts, gits] = [await chartRepository(project({})), await gitServer(project({}))];
  const online = run(true);
  const answers = await Promise.all([
    online.git(`http://${gits.host}/hangs`),
    ...Array.from({ length: 12 }, (_, index) =>
      online.chart(`http://${charts.host}/hangs`, `1.0.${index}`),
    ),
  ]);
  for (const answer of answers) expect(answer).toContain('limit of 2 s');
  expect(charts.requests.length).toBeLessThanOrEqual(4);
});
