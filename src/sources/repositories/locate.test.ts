import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { chart, project, seatrial, usePath } from '../../../test/support/project.ts';
import { Unseen } from '../../base/unseen.ts';
import { configOf, settingsFor } from '../../workspace/options.ts';
import { NO_SETTINGS } from '../../workspace/settings/settings.ts';
import { parseSingleDocument } from '../../yaml/split-documents.ts';
import { LoadContext, type LoadOptions } from '../context.ts';
import { locateChart, locateRepository } from './locate.ts';

const URL = 'https://git.example/acme/deploy';
const COMMIT = 'a1'.repeat(20);
const remote = (url: string) => ({
  '.git/config': `[remote "origin"]\n\turl = ${url}\n`,
  '.git/HEAD': 'ref: refs/heads/work\n',
  '.git/refs/heads/work': `${COMMIT}\n`,
  '.git/packed-refs': `${'b'.repeat(40)} refs/tags/v1\n${'c'.repeat(40)} refs/tags/v2\n^${COMMIT}\n`,
});

function at(
  files: Record<string, string>,
  sources: string[] = [],
  more?: (cwd: string) => Partial<LoadOptions>,
) {
  usePath();
  const cwd = project({ 'app.yaml': 'a: 1', 'apps/web/x': '', ...files });
  const { load } = configOf({ cwd, sources }, NO_SETTINGS);
  const context = new LoadContext({ ...load, named: [cwd], ...more?.(cwd) });
  const declaredAt = parseSingleDocument(context.read(join(cwd, 'app.yaml')));
  const shown = (found: string | Unseen) =>
    found instanceof Unseen ? 'elsewhere' : context.nameOf(found);
  return {
    notes: () => [...new Set(context.unseen.map(({ subject }) => subject))],
    git: async (url: string, path = '.', revision?: string) =>
      shown(await locateRepository({ url, paths: [path], revision, declaredAt }, context)),
    chart: async (url: string, name: string, version?: string) =>
      shown(await locateChart({ url, name, version, declaredAt }, context)),
  };
}

describe('a git repository', () => {
  it.each([
    `${URL}.git/`,
    'HTTPS://user:pa/ss@Git.Example:443/Acme/Deploy',
    'git@git.example:acme/deploy.git',
    'git.example:/acme/deploy',
    'ssh://git@git.example:2222/acme/deploy.git',
    'ssh://git@git.example:acme/deploy',
    'git.example/acme/deploy',
  ])('is this one when it is spelt %s', async (url) => {
    const { git, notes } = at(remote(URL));
    expect([await git(url), notes()]).toEqual(['.', []]);
  });

  it('is taken for this one in a mirror, and that is said once', async () => {
    const { git, notes } = at(remote('git@mirror.example:ops/copy'));
    const found = await Promise.all([git(URL), git(`${URL}.git`, 'apps/web'), git(URL, 'gone')]);
    expect([found, notes()]).toEqual([['.', '.', 'elsewhere'], [URL]]);
  });

  it('is not proved by its top folder, or by a path that it shares by chance', async () => {
    const { git, chart: locate } = at({ ...remote(URL), ...chart('web') });
    const other = 'https://git.example/other/tool';
    expect(await git(other)).toBe('elsewhere');
    expect(await Promise.all([git(other, 'apps/web'), git(URL)])).toEqual(['elsewhere', '.']);
    expect(await locate('https://charts.example', 'web')).toBe('elsewhere');
  });

  it('has the remotes of the repository that a commit was exported from', async () => {
    const files = { '.git/x': '' };
    const { git, notes } = at(files, [], (tree) => ({
      exported: { tree, repository: project(remote(URL)) },
    }));
    expect([await git(URL), notes()]).toEqual(['.', []]);
  });

  it('says which pinned revisions are not checked out', async () => {
    const { git, notes } = at(remote(URL));
    for (const revision of ['HEAD', 'main', 'work', 'v2', COMMIT.slice(0, 8), 'v1', 'release'])
      await git(URL, '.', revision);
    expect(notes()).toEqual([`v1 of ${URL}`, `release of ${URL}`]);
  });

  it('is where --source says, before any guess', async () => {
    const { git } = at({ 'other/x': '' }, ['git@git.example:acme/deploy.git=other']);
    expect(await git(URL, 'apps/web')).toBe('other');
  });
});

describe('the mapping of sources', () => {
  const settings = (path: string) => `sources: [{ url: "${URL}", path: ${path} }]`;

  it.each([
    [['--source', URL], '--source wants URL=DIR'],
    [['--source', `${URL}=gone`], 'no such folder'],
    [[], 'outside the repository'],
  ])('refuses %j', async (args, says) => {
    const root = project({ 'seatrial.yaml': settings(args.length > 0 ? '.' : '..') });
    const { code, stderr } = await seatrial(root, ['check', ...args]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(says)]);
  });

  it('may leave the repository in settings that the user names', async () => {
    const cwd = project({ 'own.yaml': settings('..') });
    const { sources } = await settingsFor({ cwd, config: 'own.yaml' });
    expect(sources).toEqual([{ url: URL, folder: join(cwd, '..') }]);
  });
});

describe('a mapped chart repository', () => {
  const version = (folder: string, number: string) => ({
    [`shelf/${folder}/Chart.yaml`]: `name: web\nversion: ${number}\n`,
  });

  it('gives the best version by the name in Chart.yaml, and says when that differs', async () => {
    const files = {
      ...version('a', '1.2.0'),
      ...version('b/c', '1.10.0'),
      ...version('d', '2.0.0'),
    };
    const { chart: locate, notes } = at(files, ['oci://registry.example/acme=shelf']);
    const url = 'oci://registry.example/acme/charts';
    expect(await locate(url, 'web', '1.x')).toBe('shelf/b/c');
    expect(await locate(url, 'web')).toBe('shelf/d');
    expect(await locate(url, 'web', '3.0.0')).toBe('shelf/d');
    expect(await locate('oci://registry.example/acme-2', 'web')).toBe('elsewhere');
    expect(notes()).toEqual(['web 3.0.0 (found 2.0.0)']);
  });
});
