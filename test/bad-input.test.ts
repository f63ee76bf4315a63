import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  truncateSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { LIMITS } from '../src/base/limits.ts';
import { runProgram } from '../src/base/program.ts';
import { blocked, BLOCKED, chart, checked, project, seatrial, usePath } from './support/project.ts';

const BIN = resolve('dist/cli/bin.js');
const HEAD = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n';
const BACKTRACKS = `${'*a'.repeat(25)}b`;
const DEEP = `limit of ${LIMITS.includeDepth} levels`;

const each = <Item>(length: number, make: (index: number) => Item) =>
  Array.from({ length }, (_, index) => make(index));
const files = (length: number, make: (index: number) => Record<string, string>) =>
  Object.assign({}, ...each(length, make));
const built = (base: string, rest: string) => ({ Dockerfile: `FROM ${base}\n${rest}` });
const nginx = (length: number, make: (next: string) => string) => ({
  ...built('nginx', 'COPY . /etc/nginx/'),
  'nginx.conf': 'include 0.conf;',
  ...files(length, (n) => ({ [`${n}.conf`]: make(`include ${n + 1}.conf;`) })),
});
const linking =
  (target: string, ...links: string[]) =>
  (root: string) =>
    links.forEach((link) => symlinkSync(target, join(root, link)));

/** The command in a process of its own, with little memory and no other program. */
function capped(cwd: string, ...args: string[]) {
  const command = ['--max-old-space-size=128', BIN, 'check', '--format=json', ...args];
  return spawnSync(process.execPath, command, {
    cwd,
    env: { PATH: '' },
    encoding: 'utf8',
    timeout: 25_000,
  });
}

describe('past a limit, under a memory cap', () => {
  it.each<[string, Record<string, string>, string, string, ((root: string) => void)?]>([
    [
      'size',
      { 'big.yaml': '' },
      'big.yaml',
      'limit of 256 MiB',
      (root) => truncateSync(join(root, 'big.yaml'), LIMITS.fileBytes + 1),
    ],
    ['nesting', { 'a.yaml': `${HEAD}data: ${'['.repeat(1e6)}` }, 'a.yaml', 'limit of 256 levels'],
    [
      'aliases',
      {
        'a.yaml': `${HEAD}a0: &a0 x\n${each(40, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n')}`,
      },
      'a.yaml',
      'limit of 500000 values',
    ],
    ['nginx includes in a chain', nginx(40, (next) => next), 'nginx.conf', DEEP],
    [
      'nginx includes that multiply',
      nginx(20, (next) => next + next),
      'nginx.conf',
      'limit of 1000 others',
    ],
    [
      'large nginx includes',
      nginx(8, (next) => `#${'x'.repeat(1e5)}\n${next}${next}`),
      'nginx.conf',
      'limit of 2 MiB',
    ],
    [
      'php-fpm includes',
      {
        ...built('php:8-fpm', 'COPY a.conf /usr/local/etc/php-fpm.d/'),
        'a.conf': 'include=etc/php-fpm.d/a.conf',
      },
      'php-fpm.conf',
      DEEP,
    ],
    [
      'source',
      {
        ...built('debian', 'COPY run.sh /\nCMD ["sh", "/run.sh"]'),
        'run.sh': '. /run.sh\n. /run.sh',
      },
      'run.sh',
      DEEP,
    ],
    [
      'bases in a chain',
      files(40, (n) => ({ [`k${n}/kustomization.yaml`]: `resources: [../k${n + 1}]` })),
      'k0/kustomization.yaml',
      DEEP,
    ],
    [
      'bases that link to themselves',
      { 'k/kustomization.yaml': 'resources: [a, b]' },
      'k/kustomization.yaml',
      DEEP,
      linking('.', 'k/a', 'k/b'),
    ],
    [
      'sub-charts that link to their parent',
      { ...chart('c'), 'c/charts/.keep': '' },
      'c/Chart.yaml',
      DEEP,
      linking('..', 'c/charts/a', 'c/charts/b'),
    ],
    [
      'charts that all need each other',
      files(8, (n) =>
        chart(
          `c${n}`,
          `dependencies: [${each(8, (m) => `{ name: c${m}, version: 1.0.0 }`).join()}]`,
        ),
      ),
      'c0/Chart.yaml',
      'limit of 1000 others',
    ],
    [
      '.dockerignore',
      {
        ...built('node', `COPY . /\nCMD ["node", "/${'a'.repeat(60)}"]`),
        ['a'.repeat(60)]: '',
        '.dockerignore': BACKTRACKS,
      },
      '.dockerignore',
      'takes too long',
    ],
  ])(
    '%s: the file and the limit are named, and the rest is checked',
    (_name, given, file, limit, prepare) => {
      const root = project({ 'web.yaml': blocked(), ...given });
      prepare?.(root);
      const { problems, unseen, findings } = JSON.parse(capped(root).stdout);
      const said = [...problems, ...unseen].map((entry) => JSON.stringify(entry));
      expect(said.filter((text) => text.includes(file)).join()).toContain(limit);
      expect(findings.map(({ rule }) => rule)).toContain('budget-allows-nothing');
    },
  );

  it('a device without end is refused', () => {
    const { status, stdout } = capped(project({}), '/dev/zero');
    expect([status, stdout]).toEqual([2, expect.stringContaining('limit of 256 MiB')]);
  });

  it('COPY comes to an end among links that loop', () => {
    const root = project({
      'web.yaml': blocked(),
      ...built('node', `COPY ${'*/'.repeat(20)}* /app/\nCMD ["node", "/app/a"]`),
    });
    linking('.', 'a', 'b', 'c')(root);
    expect(capped(root).status).toBe(1);
  });

  it.each([BACKTRACKS, 'a'.repeat(70_000)])(
    'a pattern in the settings is refused (%#)',
    async (pattern) => {
      const root = project({ 'seatrial.yaml': `exclude: ["${pattern}"]`, ['a'.repeat(60)]: '' });
      const { code, stderr } = await seatrial(root, ['check']);
      expect([code, stderr]).toEqual([2, expect.stringMatching(/seatrial.yaml\s+The pattern/)]);
    },
  );

  it('the manual gives the same values', () => {
    const manual = readFileSync('docs/inputs.md', 'utf8').split('## Limits')[1];
    const stated = [...manual.matchAll(/\| ([\d,]+)( MiB| s)? +\|$/gm)].map(
      ([, digits, unit]) => Number(digits.replaceAll(',', '')) * (unit === ' MiB' ? 2 ** 20 : 1),
    );
    expect(stated).toEqual(Object.values(LIMITS));
  });
});

describe('odd files', () => {
  it('that are binary, pipes or loops hide nothing else', async () => {
    const root = project({
      'web.yaml': blocked(),
      'image.yaml': Uint8Array.from(each(999, (n) => n * 7)),
      'k/kustomization.yaml': 'transformers: [pipe.yaml]',
    });
    execFileSync('mkfifo', ['pipe.yaml', '.gitignore', 'CODEOWNERS', 'Dockerfile', 'k/pipe.yaml'], {
      cwd: root,
    });
    linking('loop.yaml', 'loop.yaml')(root);
    linking('.', 'here')(root);
    const { problems, findings } = JSON.parse(capped(root).stdout);
    expect(findings.map(({ rule }) => rule)).toContain('budget-allows-nothing');
    expect(problems.map(({ message }) => message).toSorted()).toEqual([
      expect.stringContaining('form a loop'),
      expect.stringContaining('it is a pipe'),
    ]);
  });

  it.skipIf(process.getuid?.() === 0)('that may not be read are named', async () => {
    const root = project({ 'web.yaml': blocked(), 'secret.yaml': HEAD });
    chmodSync(join(root, 'secret.yaml'), 0);
    mkdirSync(join(root, 'locked'), { mode: 0 });
    expect(await checked(root)).toMatchObject({
      found: [BLOCKED],
      problems: [
        'locked: Cannot read this folder: permission denied.',
        'secret.yaml: Cannot read this file: permission denied.',
      ],
    });
  });

  it('may have spaces and a leading dash in their names', async () => {
    const root = project({ '-my app/--web 1.yaml': blocked() });
    const { findings } = await checked(root, ['--', '-my app']);
    expect(findings.map(({ location }) => location.file)).toEqual(['-my app/--web 1.yaml']);
  });
});

describe('other programs', () => {
  it('one that closes the pipe changes neither the exit code nor what is said', async () => {
    const child = spawn(process.execPath, [BIN, 'check'], {
      cwd: project({ 'web.yaml': blocked() }),
    });
    child.stdout.destroy();
    const [stderr, [code]] = await Promise.all([child.stderr.toArray(), once(child, 'close')]);
    expect([code, stderr.join('')]).toEqual([1, '']);
  });

  it('one that hangs is stopped, even if it ignores SIGTERM', async () => {
    const hang = "process.on('SIGTERM', () => {}); setInterval(() => {}, 1000)";
    expect(
      await runProgram(process.execPath, ['-e', hang], { cwd: '.', seconds: 0.2 }),
    ).toMatchObject({
      type: 'failed',
      reason: expect.stringContaining('stopped at the limit of 0.2 s'),
    });
  });

  it('one that cannot be given so long an argument is a problem of that chart', async () => {
    const root = project({ ...chart('c'), 'web.yaml': blocked() });
    usePath(project({}));
    const { found, problems } = await checked(root, ['--set', `a=${'b'.repeat(3e6)}`]);
    expect([found, problems]).toEqual([[BLOCKED], [expect.stringMatching(/^c\/Chart.yaml/)]]);
  });
});

describe.each(['peak-avalanche', 'restart-zombie', 'rollout-502s'])('every file of %s', (name) => {
  const folder = join('examples', name, 'broken');
  async function findingsWhen(save: (text: string) => string | Uint8Array) {
    const saved = readdirSync(folder).map((file) => [
      file,
      save(readFileSync(join(folder, file), 'utf8')),
    ]);
    const { result } = await checked(project(Object.fromEntries(saved)), ['--advice']);
    return [
      result.problems,
      result.unseen,
      result.findings.map(({ rule, message, location }) => [
        rule,
        message,
        location.file,
        location.line,
      ]),
    ];
  }

  it.each<[string, (text: string) => string | Uint8Array]>([
    ['a byte order mark', (text) => `\ufeff${text}`],
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['UTF-16 and CRLF', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['no final newline', (text) => text.trimEnd()],
    ['spaces at the ends of lines', (text) => text.replaceAll(/(?<![\\\n])\n/g, '  \n')],
  ])('saved with %s gives the same findings', async (_name, save) => {
    expect(await findingsWhen(save)).toEqual(await findingsWhen((text) => text));
  });
});
