import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import {
  blocked,
  BLOCKED,
  chart,
  checked,
  project,
  seatrial,
  usePath,
  write,
} from './support/project.ts';

const MARKER = 'marker-from-outside';
/** Stands for helm and kustomize: it notes that it ran, and prints all that it can reach in its folder. */
const RENDERER = `#!${process.execPath}
const fs = require('node:fs');
fs.writeFileSync(__dirname + '/ran', '');
for (const name of fs.readdirSync(process.argv.at(-1), { recursive: true }))
  try { console.error(fs.readFileSync(process.argv.at(-1) + '/' + name, 'utf8')); } catch {}
process.exit(1);`;

/** A repository beside a folder that is none of its business. A link's target counts from their parent. */
function beside(files: Record<string, string>, links: Record<string, string> = {}) {
  const top = project({
    'bin/helm': RENDERER,
    'bin/kustomize': RENDERER,
    'outside/key.yaml': `${MARKER}: 1`,
    'outside/ignore': '*.yaml',
    'outside/owners': `* @${MARKER}`,
    'outside/run.sh': MARKER,
    'outside/Dockerfile': MARKER,
    'outside/base/kustomization.yaml': `resources: [https://${MARKER}.invalid/a]`,
    'outside/k8s/web.yaml': blocked(MARKER),
    'outside/needs.yaml': `dependencies: [{ name: ${MARKER} }]`,
    ...chart('outside/common', `description: ${MARKER}`),
    'repo/web.yaml': blocked(),
  });
  const root = join(top, 'repo');
  mkdirSync(join(root, '.git'));
  write(root, files);
  for (const [link, target] of Object.entries(links)) {
    mkdirSync(dirname(join(root, link)), { recursive: true });
    symlinkSync(join(top, target), join(root, link));
  }
  for (const name of ['helm', 'kustomize']) chmodSync(join(top, 'bin', name), 0o755);
  return { top, root };
}

const dependingOn = (repository: string) =>
  chart('c', `dependencies: [{ name: common, version: 1.0.0, repository: "${repository}" }]`);

const LINKED_OUT: [string, Record<string, string>, Record<string, string>][] = [
  ['a manifest', {}, { 'a.yaml': 'outside/k8s/web.yaml', k8s: 'outside/k8s' }],
  ["a chart's template", chart('c'), { 'c/templates/a.yaml': 'outside/key.yaml' }],
  ["a chart's values", chart('c'), { 'c/values.yaml': 'outside/key.yaml' }],
  ["a chart's requirements", chart('c'), { 'c/requirements.yaml': 'outside/needs.yaml' }],
  ['a sub-chart', dependingOn(''), { 'c/charts/common': 'outside/common' }],
  ['a linked dependency', dependingOn('file://../common'), { common: 'outside/common' }],
];

describe('an archive without .git, checked from the folder above it', () => {
  function unpacked(files, links = {}) {
    const { top, root } = beside(files, links);
    rmSync(join(root, '.git'), { recursive: true });
    usePath(join(top, 'bin'));
    return top;
  }

  it.each([
    ...LINKED_OUT,
    ['a base', { 'app/kustomization.yaml': 'resources: [base]' }, { 'app/base': 'outside/base' }],
  ])('does not lead out through %s', async (_name, files, links) => {
    const { stdout, stderr, found } = await checked(unpacked(files, links), ['repo', '--advice']);
    expect(stdout + stderr).not.toContain(MARKER);
    expect(found).toContain(BLOCKED);
  });

  it.each([
    [{}, { 'seatrial.yaml': 'outside/key.yaml' }],
    [{ 'seatrial.yaml': 'paths: [../outside/k8s]' }, {}],
  ])('does not lead out through the settings %j', async (files, links) => {
    const { code, stderr } = await seatrial(unpacked(files, links), ['check', 'repo']);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/outside\s+the\s+repository/)]);
  });

  it('does not lead out of a chart whose file is named, and says how to allow it', async () => {
    const top = unpacked(chart('c'), { 'c/templates/a.yaml': 'outside/key.yaml' });
    const { stdout, problems } = await checked(top, ['repo/c/Chart.yaml']);
    expect(stdout).not.toContain(MARKER);
    expect(problems).toEqual([
      expect.stringMatching(/lacks repo\/c\/templates\/a\.yaml.*git init/),
    ]);
  });

  it('may lead to the working folder through settings that the user names', async () => {
    const top = unpacked({ 'seatrial.yaml': 'paths: [../outside/k8s]' });
    expect((await checked(top, ['--config', 'repo/seatrial.yaml'])).stdout).toContain(MARKER);
  });
});

describe('a link in a folder of clones', () => {
  function clones() {
    const files = { 'one/.git/HEAD': '', 'two/.git/HEAD': '', 'two/web.yaml': blocked('two') };
    const { top, root } = beside(files, { k8s: 'outside/k8s', again: 'repo/two' });
    rmSync(join(root, '.git'), { recursive: true });
    return top;
  }

  it('is listed as not seen if it leads out', async () => {
    const { stdout, unseen, found } = await checked(clones(), ['repo']);
    expect(stdout).not.toContain(MARKER);
    expect([found, unseen.filter((each) => each.startsWith('repo/'))]).toEqual([
      [BLOCKED, BLOCKED],
      ['repo/k8s'],
    ]);
  });

  it('is followed if the user names it', async () => {
    const { stdout, unseen } = await checked(clones(), ['repo', 'repo/k8s']);
    expect(stdout).toContain(MARKER);
    expect(unseen).not.toContain('repo/k8s');
  });
});

describe('nothing outside the repository is read', () => {
  it.each<[string, Record<string, string>, Record<string, string>?]>([
    ...LINKED_OUT,
    ['.gitignore', {}, { '.gitignore': 'outside/ignore' }],
    ['CODEOWNERS', {}, { CODEOWNERS: 'outside/owners' }],
    ['a Dockerfile', {}, { Dockerfile: 'outside/Dockerfile' }],
    ['a compose file', { 'compose.yaml': 'services: { web: { image: web, build: ../outside } }' }],
    [
      'COPY',
      { Dockerfile: 'FROM nginx\nCOPY ../outside/run.sh run.sh /\nCMD ["sh", "/run.sh"]' },
      { 'run.sh': 'outside/run.sh' },
    ],
    [
      "a chart's schema",
      { ...chart('c'), 'c/values.schema.json': `{"$ref": "file:///${MARKER}"}` },
    ],
    ['a dependency', dependingOn('file://../../outside/common')],
  ])('through %s', async (_name, files, links) => {
    const { top, root } = beside(files, links);
    usePath(join(top, 'bin'));
    const { stdout, stderr, found } = await checked(root, ['--advice']);
    expect(stdout + stderr).not.toContain(MARKER);
    expect(found).toContain(BLOCKED);
  });

  it.each<[string, string, Record<string, string>?]>([
    ['a base', 'resources: [../../outside/base]'],
    ['a base that looks like KEY=PATH', 'resources: [a=/../../../outside/base]'],
    ['a base that looks like a patch', 'resources: ["a\\nb/../../../outside/base"]'],
    ['a base that looks like a placeholder', 'resources: ["${A}/../../../outside/base"]'],
    ['a component', 'components: [../../outside/base]'],
    ['a transformer', 'transformers: [../../outside/key.yaml]'],
    ['a linked base', 'resources: [base]', { 'app/base': 'outside/base' }],
    [
      'a linked kustomization',
      'resources: [base]',
      { 'app/base/kustomization.yaml': 'outside/base/kustomization.yaml' },
    ],
  ])('through %s, for which kustomize is not run', async (_name, text, links) => {
    const { top, root } = beside({ 'app/kustomization.yaml': text }, links);
    usePath(join(top, 'bin'));
    const { stdout, problems, found } = await checked(root);
    expect(stdout).not.toContain(MARKER);
    expect(problems.join()).toContain('it is outside the repository');
    expect([found, existsSync(join(top, 'bin/ran'))]).toEqual([[BLOCKED], false]);
  });

  it.each<[Record<string, string>, Record<string, string>?]>([
    [{}, { 'seatrial.yaml': 'outside/key.yaml' }],
    [{ 'seatrial.yaml': 'paths: [../outside/k8s]' }],
    [{ 'seatrial.yaml': 'paths: [k8s]' }, { k8s: 'outside/k8s' }],
    [{ 'seatrial.yaml': 'images: [{ image: web, dockerfile: ../outside/Dockerfile }]' }],
    [{ 'seatrial.yaml': 'charts: [{ path: c, values: [../outside/key.yaml] }]', ...chart('c') }],
  ])('through the settings %j', async (files, links) => {
    const { code, stderr } = await seatrial(beside(files, links).root, ['check']);
    expect(stderr).not.toContain(MARKER);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/outside\s+the\s+repository/)]);
  });
});

const hasGit = (process.env.PATH ?? '').split(':').some((each) => existsSync(join(each, 'git')));

describe.runIf(hasGit)('--against', () => {
  function committed(files: Record<string, string>, links?: Record<string, string>) {
    const { top, root } = beside(files, links);
    const env = { PATH: process.env.PATH, HOME: top, GIT_CONFIG_NOSYSTEM: '1' };
    const git = (...args: string[]) => execFileSync('git', args, { cwd: root, env, stdio: 'pipe' });
    git('init');
    git('add', '.');
    git('-c', 'user.name=a', '-c', 'user.email=a@example.com', 'commit', '-m', 'First');
    return { top, root, git };
  }

  it.each(['filter.a=b.smudge', 'filter.a=b.process', 'core.fsmonitor'])(
    'does not run what %s names',
    async (key) => {
      const { top, root, git } = committed({ '.gitattributes': '* filter=a=b' });
      git('config', key, `touch '${top}/ran'`);
      git('config', 'filter.a=b.required', 'true');
      const { stderr } = await seatrial(root, ['check', '--against', 'HEAD']);
      expect([existsSync(join(top, 'ran')), stderr]).toEqual([false, '']);
    },
  );

  it('does not follow a link that the commit has in place of the folder', async () => {
    const { top, root } = committed({}, { k8s: 'outside/k8s' });
    write(top, { 'outside/k8s/bad.yaml': `apiVersion: v1\nkind: ${MARKER}\nmetadata: {}` });
    rmSync(join(root, 'k8s'));
    write(root, { 'k8s/web.yaml': blocked() });
    expect((await checked(root, ['k8s', '--against', 'HEAD'])).problems).toEqual([]);
  });
});
