import { execFileSync } from 'node:child_process';
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { git, repository } from '../support/git-repository.ts';
import {
  chart,
  checked,
  deployment,
  linesOf,
  project,
  seatrial,
  write,
} from '../support/project.ts';

const REFUSED = 'error immutable-change';
const BEFORE = deployment();
const AFTER = BEFORE.replaceAll('app: web', 'app: shop');
const TEMPLATE = BEFORE.replaceAll('app: web', 'app: {{ .Values.app }}');

describe('--against a path', () => {
  it.each([
    ['new', 'old'],
    ['new/web.yaml', 'old/app.yaml'],
  ])('finds a changed selector in %s against %s', async (path, against) => {
    const root = project({ 'old/app.yaml': BEFORE, 'new/web.yaml': AFTER });
    const { code, found, findings } = await checked(root, [path, '--against', against]);
    expect({ code, found }).toEqual({ code: 1, found: [REFUSED] });
    expect(findings[0].location.file).toBe('new/web.yaml');
  });

  it('passes a change that Kubernetes accepts', async () => {
    const root = project({ 'old.yaml': BEFORE, 'new.yaml': BEFORE.replace('web:1', 'web:2') });
    expect(await checked(root, ['new.yaml', '--against', 'old.yaml'])).toMatchObject({
      code: 0,
      unseen: [],
    });
  });

  it('compares each environment with its own earlier self', async () => {
    const root = project({
      'old/dev/web.yaml': AFTER,
      'old/prod/web.yaml': BEFORE,
      'new/dev/web.yaml': AFTER,
      'new/prod/web.yaml': AFTER,
      'new/test/web.yaml': AFTER,
    });
    const { findings } = await checked(root, ['new', '--against', 'old']);
    expect(findings.map(({ units }) => units)).toEqual([['new/prod']]);
  });

  it('compares a chart and its values with a saved render', async () => {
    const root = project({
      ...chart('shop'),
      'shop/templates/web.yaml': TEMPLATE,
      'live.yaml': BEFORE,
    });
    const against = (app: string) =>
      checked(root, ['shop', '--set', `app=${app}`, '--against', 'live.yaml']);
    expect(await against('web')).toMatchObject({ code: 0, problems: [] });
    expect(await against('shop')).toMatchObject({ code: 1, found: [REFUSED] });
  });

  it('says so when nothing could be compared', async () => {
    const inShop = BEFORE.replace('name: web', 'name: web\n  namespace: shop');
    const root = project({ 'live.yaml': inShop, 'new.yaml': AFTER });
    const flags = ['new.yaml', '--against', 'live.yaml'];
    expect(await checked(root, flags)).toMatchObject({ found: [], unseen: ['live.yaml'] });
    expect(await checked(root, [...flags, '-n', 'shop'])).toMatchObject({
      found: [REFUSED],
      unseen: [],
    });
  });

  it('refuses a path without manifests', async () => {
    const root = project({ 'old/README.md': '', 'web.yaml': AFTER });
    expect(await seatrial(root, ['check', '--against', 'old'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('holds no manifests'),
    });
  });
});

describe('--against a git ref', () => {
  it('works from any folder, and leaves the work tree and the index alone', async () => {
    const root = repository(
      { 'k8s/web.yaml': BEFORE },
      { 'k8s/web.yaml': AFTER, 'staged.txt': '' },
    );
    git(root, 'add', 'staged.txt');
    const status = git(root, 'status', '--porcelain');
    expect((await checked(root, ['--against', 'main'])).found).toEqual([REFUSED]);
    expect((await checked(join(root, 'k8s'), ['--against', 'HEAD'])).found).toEqual([REFUSED]);
    expect(git(root, 'status', '--porcelain')).toBe(status);
  });

  it('follows an object to another file', async () => {
    const root = repository({ 'web.yaml': BEFORE }, { 'web.yaml': AFTER });
    renameSync(join(root, 'web.yaml'), join(root, 'shop.yaml'));
    expect((await checked(root, ['--against', 'main'])).found).toEqual([REFUSED]);
  });

  it('takes a new path for no change', async () => {
    const root = repository({ 'a/web.yaml': BEFORE }, { 'b/web.yaml': AFTER });
    expect(await checked(root, ['b', '--against', 'main'])).toMatchObject({
      code: 0,
      unseen: ['main'],
    });
  });

  it('renders a chart with the values file of that commit', async () => {
    const root = repository(
      { ...chart('shop'), 'shop/templates/web.yaml': TEMPLATE, 'prod.yaml': 'app: web' },
      { 'prod.yaml': 'app: shop' },
    );
    const { found, findings } = await checked(root, [
      'shop',
      '-f',
      'prod.yaml',
      '--against',
      'main',
    ]);
    expect(found).toEqual([REFUSED]);
    expect(linesOf(root, findings[0]).slice(0, 2)).toEqual([
      'prod.yaml: app: shop',
      expect.stringMatching(/^shop\/templates\/web.yaml: /),
    ]);
  });

  describe('with dependencies that were fetched and are not in git', () => {
    const needs = (version: string) =>
      chart('all', `dependencies: [{ name: shop, version: ${version}, repository: "@absent" }]`);
    function fetched(committedVersion: string) {
      const root = repository(
        {
          '.gitignore': '*.tgz',
          ...needs(committedVersion),
          'all/values.yaml': 'shop: { app: web }',
        },
        {
          ...needs('1.0.0'),
          'all/values.yaml': 'shop: { app: shop }',
          ...chart('shop'),
          'shop/templates/web.yaml': TEMPLATE,
        },
      );
      execFileSync('helm', ['package', 'shop', '-d', 'all/charts'], { cwd: root });
      rmSync(join(root, 'shop'), { recursive: true });
      return checked(root, ['--against', 'main']);
    }

    it('uses them for the commit too', async () => {
      expect(await fetched('1.0.0')).toMatchObject({ found: [REFUSED], problems: [], unseen: [] });
    });

    it('says what was left out if the commit asks for another version', async () => {
      expect(await fetched('0.9.0')).toMatchObject({
        found: [],
        unseen: ['shop from @absent', 'main'],
      });
    });
  });

  it('compares each overlay with itself, and a new one with nothing', async () => {
    const plain = 'resources: [../base]\n';
    const labelled = `${plain}labels: [{ pairs: { team: shop }, includeSelectors: true }]`;
    const root = repository(
      {
        'base/kustomization.yaml': 'resources: [web.yaml]',
        'base/web.yaml': BEFORE,
        'dev/kustomization.yaml': plain,
        'prod/kustomization.yaml': plain,
      },
      { 'prod/kustomization.yaml': labelled, 'test/kustomization.yaml': labelled },
    );
    const { findings } = await checked(root, ['--against', 'main']);
    expect(findings.map(({ rule, units }) => [rule, units])).toEqual([
      ['immutable-change', ['prod']],
    ]);
  });

  it('names the ref when what it holds cannot be read', async () => {
    const root = repository({ 'web.yaml': `${BEFORE}a: [` }, { 'web.yaml': BEFORE });
    expect(await checked(root, ['--against', 'main'])).toMatchObject({
      code: 2,
      problems: [expect.stringMatching(/^In main, web.yaml: This is not valid YAML/)],
    });
  });

  it.each(['mian', '--help'])('refuses %s, which is no commit', async (ref) => {
    const root = repository({ 'web.yaml': BEFORE });
    expect(await seatrial(root, ['check', `--against=${ref}`])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('neither a path nor a commit'),
    });
  });
});

describe('--against a commit that git does not hold whole', () => {
  it('says which files it could not pass through their filter', async () => {
    const root = repository({
      'a.yaml': BEFORE,
      'b.yaml': deployment('b'),
      '.gitattributes': 'a.yaml filter=crypt',
    });
    expect((await checked(root, ['--against', 'main'])).unseen).toEqual(['a.yaml']);
  });

  it('takes such a file as it is now, and compares the rest', async () => {
    const root = repository(
      {
        'kustomization.yaml': 'resources: [web.yaml, secret.yaml]',
        'web.yaml': BEFORE,
        'secret.yaml': '\0CRYPT',
        '.gitattributes': 'secret.yaml filter=crypt',
      },
      { 'web.yaml': AFTER, 'secret.yaml': deployment('other') },
    );
    expect(await checked(root, ['--against', 'main'])).toMatchObject({
      found: [REFUSED],
      problems: [],
      unseen: ['secret.yaml'],
    });
  });

  it('finds a change in a base that lies in a submodule, also from a hook', async () => {
    const root = repository({ 'prod/kustomization.yaml': 'resources: [../shared/base]' });
    const shared = repository({
      'base/kustomization.yaml': 'resources: [web.yaml]',
      'base/web.yaml': BEFORE,
    });
    git(root, '-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', shared, 'shared');
    git(root, 'commit', '--quiet', '--message=Second');
    write(root, { 'shared/base/web.yaml': AFTER });
    vi.stubEnv('GIT_DIR', join(root, '.git'));
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(await checked(root, ['prod', '--against', 'main'])).toMatchObject({
      found: [REFUSED],
      problems: [],
    });
  });
});
