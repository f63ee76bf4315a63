import { chmodSync, cpSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { writeAtomically } from '../src/base/write-atomically.ts';
import { fixResultSchema } from '../src/fix/result-schema.ts';
import { fix } from '../src/index.ts';
import { contentsOf, fixed } from './support/fixing.ts';
import { dedent, manifests } from './support/manifests.ts';
import { blocked, checked, project, seatrial, sound } from './support/project.ts';

const CLOSES = "process.on('SIGTERM', () => server.close());";
const oldJob = (name = 'web') =>
  manifests(`{ apiVersion: batch/v1beta1, kind: CronJob, metadata: { name: ${name} } }`);
const converted = (file) => [
  `${file} - apiVersion: batch/v1beta1`,
  `${file} + apiVersion: batch/v1`,
];
const served = (name, image = 'web') =>
  manifests(`
    { kind: Deployment, metadata: { name: ${name} }, spec: { template: { spec: { containers: [{ name: ${name}, image: example.com/${image} }] } } } }
    ---
    { kind: Service, metadata: { name: ${name} } }`);

describe('what is fixed', () => {
  const files = { 'a.yaml': oldJob('nightly'), 'b.yaml': blocked() };

  it('is what is safe, unless more is asked for', async () => {
    const root = project(files);
    const safe = await fixed(root);
    expect(safe).toMatchObject({
      code: 1,
      edits: converted('a.yaml'),
      left: ['unsafe budget-allows-nothing'],
    });
    const unsafe = await fixed(root, ['--unsafe']);
    expect(unsafe).toMatchObject({
      code: 0,
      left: [],
      edits: ['b.yaml - minAvailable: 2', 'b.yaml + maxUnavailable: 1'],
    });
    expect(unsafe.result.fixed[0].effect).toContain('downtime');
    expect(fixResultSchema.parse(safe.result)).toEqual(safe.result);
  });

  it('is narrowed by --rule, which also reaches advice', async () => {
    const { edits, code } = await fixed(project(files), ['--rule', 'budget-holds-unhealthy']);
    expect(edits).toEqual(['b.yaml + unhealthyPodEvictionPolicy: AlwaysAllow']);
    expect(code).toBe(0);
  });

  it('is no advice without --advice, and nothing that is accepted', async () => {
    const root = project({
      'a.yaml': oldJob('nightly'),
      'b.yaml': sound(),
      'seatrial.yaml': 'ignore: [{ rule: removed-api, reason: soon }]',
    });
    expect((await seatrial(root, ['fix'])).stdout).toBe('Nothing to fix.\n');
    expect((await fixed(root, ['--advice'])).edits).toEqual([
      'b.yaml + unhealthyPodEvictionPolicy: AlwaysAllow',
    ]);
  });

  it('is counted by check', async () => {
    const { stdout } = await seatrial(project(files), ['check']);
    expect(stdout.replaceAll('\n', ' ')).toContain(
      '1 fixable with `seatrial fix`, and 1 more with --unsafe.',
    );
  });

  it('takes in what an earlier fix uncovers', async () => {
    const root = project({
      'a.yaml': manifests(`
        { kind: Deployment, spec: { replicas: 2 } }
        ---
        { kind: HorizontalPodAutoscaler, spec: { scaleTargetRef: { kind: DEPLOYMENT } } }`),
    });
    const { result } = await fixed(root, ['--unsafe']);
    expect(result.fixed.map(({ rule }) => rule)).toEqual([
      'autoscaler-target-missing',
      'replicas-with-autoscaler',
    ]);
  });

  it('gives a delay to each workload that shares a mended Dockerfile', async () => {
    const root = project({
      'web/Dockerfile': 'FROM node:22-slim\nCOPY . .\nCMD node server.js\n',
      'web/server.js': CLOSES,
      'a.yaml': served('a'),
      'b.yaml': served('b'),
    });
    const { edits } = await fixed(root, ['--unsafe', '--rule', 'signal-not-delivered']);
    expect(edits).toEqual(expect.arrayContaining(['a.yaml + seconds: 5', 'b.yaml + seconds: 5']));
    expect(edits.filter((edit) => edit.includes('CMD'))).toHaveLength(2);
  });

  it('leaves out only the fix that would do harm', async () => {
    const stalling = (name) =>
      `{ kind: Deployment, metadata: { name: ${name} }, spec: { replicas: 2 } }\n---\n{ kind: Service, metadata: { name: ${name} } }`;
    const job =
      '{ kind: Job, metadata: { name: job }, spec: { template: { metadata: { labels: { app: b } } } } }';
    const root = project({
      'a.yaml': manifests([...['a', 'b', 'c'].map(stalling), job].join('\n---\n')),
    });
    const { result, reasons } = await fixed(root, ['--unsafe', '--rule', 'no-budget']);
    expect(result.fixed.map(({ object }) => object.name).toSorted()).toEqual(['a', 'c']);
    expect(reasons).toEqual([expect.stringContaining('budget-selects-unscalable would fire')]);
  });

  it('is what could be read, with exit code 2 for the rest', async () => {
    const { code, edits } = await fixed(
      project({ 'a.yaml': `${oldJob()}---\nkind: Service\napiVersion: v1\nspec: [\n` }),
    );
    expect({ code, edits }).toEqual({ code: 2, edits: converted('a.yaml') });
  });
});

describe('what is left alone', () => {
  it('what is outside the given paths, by name or by link', async () => {
    const root = project({
      '.git/HEAD': '',
      'k8s/a.yaml': served('web'),
      'shared/job.yaml': oldJob('job'),
      'web/Dockerfile': 'FROM node:22-slim\nCOPY . .\nCMD node server.js\n',
      'web/server.js': CLOSES,
    });
    symlinkSync('../shared/job.yaml', join(root, 'k8s/job.yaml'));
    const { edits, result } = await fixed(root, ['k8s', '--unsafe']);
    expect(edits).toEqual([]);
    const refused = result.left.filter(({ status }) => status === 'refused');
    expect(refused.map(({ reason }) => reason)).toEqual([
      'k8s/job.yaml is outside the paths that were given.',
      'web/Dockerfile is outside the paths that were given.',
    ]);
    expect(refused[1].change).toContain('+ CMD ["node", "server.js"]');
  });

  it('a probe that an anchor shares', async () => {
    const yaml = manifests('kind: Deployment').replace(
      /( +)ports:/,
      '$1readinessProbe: &probe\n$1  tcpSocket: {port: 8080}\n$1livenessProbe: *probe\n$&',
    );
    const { edits, reasons } = await fixed(project({ 'a.yaml': yaml }), [
      '--rule',
      'liveness-as-strict-as-readiness',
    ]);
    expect(edits).toEqual([]);
    expect(reasons).toEqual([expect.stringContaining('the anchor &probe')]);
  });

  it('a reading of a cluster', async () => {
    const item = {
      ...JSON.parse('{"apiVersion":"batch/v1beta1","kind":"CronJob"}'),
      metadata: { name: 'a', uid: 'a' },
      spec: {
        jobTemplate: { spec: { template: { spec: { containers: [{ name: 'a', image: 'a' }] } } } },
      },
    };
    const root = project({
      'cluster.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [item] }),
    });
    expect(await fixed(root)).toMatchObject({ edits: [], left: ['manual removed-api'] });
    expect((await checked(root)).findings[0].fix).toBeUndefined();
  });

  it('everything, with --diff', async () => {
    const root = project({ 'a.yaml': oldJob() });
    const before = contentsOf(root);
    const { stdout, stderr } = await seatrial(root, ['fix', '--diff']);
    expect(stdout).toMatch(
      /^diff --git .*\n--- a\/a.yaml\n\+\+\+ b\/a.yaml\n@@ -1,4 \+1,4 @@\n-apiVersion: batch\/v1beta1\n/,
    );
    expect(stderr).toContain('Would fix 1 finding in 1 file.');
    expect(contentsOf(root)).toEqual(before);
  });

  it('every file, if one changed after it was read', async () => {
    const root = project({ a: 'as read', b: 'edited since' });
    const before = contentsOf(root);
    const revisions = ['a', 'b'].map((name) => ({
      name,
      path: join(root, name),
      expected: Buffer.from('as read'),
      content: Buffer.from('fixed'),
    }));
    await expect(writeAtomically(...revisions)).rejects.toMatchObject({
      message: expect.stringContaining('changed after it was read'),
      location: { file: 'b' },
    });
    expect(contentsOf(root)).toEqual(before);
  });

  it.each([
    [['-'], 'cannot edit standard input'],
    [['--rule', 'removed-apis'], 'Did you mean removed-api?'],
    [['--cluster'], 'unknown option'],
  ])('anything, when given %j', async (args, complaint) => {
    expect(await seatrial(project({}), ['fix', ...args])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(complaint),
    });
  });
});

describe('a file keeps', () => {
  it.each([
    ['its byte order mark', (text) => Buffer.from(`\ufeff${text}`)],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['big-endian UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ])('%s', async (_name, encode) => {
    const text = `# café\n${oldJob()}# naïve\n`;
    const root = project({ 'a.yaml': encode(text) });
    await fix({ cwd: root });
    expect(readFileSync(join(root, 'a.yaml'))).toEqual(encode(text.replace('v1beta1', 'v1')));
  });

  it('bytes that are not UTF-8, by refusing the file', async () => {
    const bytes = Buffer.from(`# café\n${oldJob()}`, 'latin1');
    const root = project({ 'a.yaml': bytes });
    const { left } = await fix({ cwd: root });
    expect(left).toMatchObject([
      {
        status: 'refused',
        reason: expect.stringContaining('a.yaml holds bytes that are not valid UTF-8'),
      },
    ]);
    expect(readFileSync(join(root, 'a.yaml'))).toEqual(bytes);
  });

  it('UTF-16 with no byte order mark, which is a problem', async () => {
    const bytes = Buffer.from(oldJob(), 'utf16le');
    const root = project({ 'a.yaml': bytes });
    const { problems } = await fix({ cwd: root });
    expect(problems).toEqual([
      {
        message: expect.stringContaining('without a byte order mark'),
        location: { file: 'a.yaml' },
      },
    ]);
    expect(readFileSync(join(root, 'a.yaml'))).toEqual(bytes);
  });

  it('its mode, and the links to it', async () => {
    const root = project({ 'real.txt': oldJob() });
    chmodSync(join(root, 'real.txt'), 0o764);
    symlinkSync('real.txt', join(root, 'a.yaml'));
    expect((await fixed(root)).edits).toEqual([...converted('a.yaml'), ...converted('real.txt')]);
    expect(statSync(join(root, 'real.txt')).mode & 0o777).toBe(0o764);
    expect(lstatSync(join(root, 'a.yaml')).isSymbolicLink()).toBe(true);
  });
});

describe('a start command', () => {
  const start = (dockerfile, script = 'node server.js', more = {}) => ({
    Dockerfile: `FROM node:22-slim\nCOPY . .\nEXPOSE 8080\n${dedent(dockerfile)}`,
    'package.json': JSON.stringify({ scripts: { start: script, ...more } }, undefined, 2),
    'server.js': CLOSES,
  });

  it.each([
    ['npm in the shell form', start('CMD npm start'), ['CMD ["node", "server.js"]']],
    [
      'quoted arguments',
      start(`CMD node server.js 'a b' "c"`),
      ['CMD ["node", "server.js", "a b", "c"]'],
    ],
    ['a variable', start('CMD A=1 node server.js $PORT'), ['CMD A=1 exec node server.js $PORT']],
    [
      'an entrypoint, which would begin to take CMD',
      start('ENTRYPOINT node server.js'),
      ['ENTRYPOINT exec node server.js'],
    ],
    [
      'continued lines',
      start('CMD node migrate.js && \\\n  node server.js \\\n  --quiet'),
      ['exec node server.js \\'],
    ],
    [
      'sh -c in the exec form',
      start('CMD ["sh", "-c", "cd / && node server.js \\"$A\\""]'),
      ['CMD ["sh", "-c", "cd / && exec node server.js \\"$A\\""]'],
    ],
    [
      'npm under tini',
      start('CMD ["tini", "--", "npm", "start"]'),
      ['CMD ["tini", "--", "node", "server.js"]'],
    ],
    [
      'a script with a step before it',
      start('CMD npm start', 'node server.js', { prestart: 'node migrate.js' }),
      ['CMD ["npm", "start"]', '"start": "exec node server.js",'],
    ],
    [
      'a script that needs a shell',
      start('CMD ["npm", "start"]', 'node a.js && node server.js'),
      ['"start": "node a.js && exec node server.js"'],
    ],
    [
      'a script with variables under yarn, which is itself in the way',
      start('CMD ["yarn", "start"]', 'NODE_ENV=production node server.js'),
      ['CMD ["env", "NODE_ENV=production", "node", "server.js"]'],
    ],
    [
      'a script that is passed arguments',
      start('CMD ["npm", "start", "--", "--port=80"]'),
      ['"start": "exec node server.js"'],
    ],
    [
      'the same server in two branches',
      start('CMD if [ -f /q ]; then node server.js >/dev/null; else node server.js; fi'),
      ['CMD if [ -f /q ]; then exec node server.js >/dev/null; else exec node server.js; fi'],
    ],
    ['a command that more comes after', start('CMD node server.js; echo done'), []],
  ])('is mended: %s', async (_name, files, added) => {
    const { edits } = await fixed(project(files), ['--unsafe', '--rule', 'signal-not-delivered']);
    expect(edits.flatMap((edit) => edit.split(' + ')[1] ?? [])).toEqual(added);
  });

  it.each([
    ['[npm, start]', 'command: [node, server.js]'],
    ['[sh, -c, "node server.js"]', 'command: [sh, -c, "exec node server.js"]'],
  ])('is mended in a manifest: %s', async (command, line) => {
    const yaml = served('web').replace(/( +)ports:/, `$1command: ${command}\n$&`);
    const { edits } = await fixed(project({ ...start(''), 'a.yaml': yaml }), [
      '--unsafe',
      '--rule',
      'signal-not-delivered',
    ]);
    expect(edits).toContain(`a.yaml + ${line}`);
  });
});

it.each([
  ['drain-hangs', [], ['drain', '--node', 'general-1']],
  ['upgrade-breaks', [], ['deploy']],
  ['peak-shared-pools', [], ['deploy', '--workload', 'Deployment/prometheus']],
  ['peak-avalanche', []],
  ['rollout-502s', ['manual abrupt-shutdown']],
  ['restart-zombie', ['manual zombie-blind-probes']],
  ['restart-beta-label', ['manual node-no-longer-matches']],
])('mends the example %s, or says what is left', async (name, left, rehearsal?) => {
  const root = project({});
  cpSync(`examples/${name}/broken`, root, { recursive: true });
  expect((await fixed(root, ['--unsafe'])).left).toEqual(left);
  expect((await checked(root)).found).toHaveLength(left.length);
  if (rehearsal)
    expect((await seatrial(root, ['simulate', ...rehearsal, '--fail-on', 'pending'])).code).toBe(0);
});
