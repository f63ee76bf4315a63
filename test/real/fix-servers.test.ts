import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import type { Files as ImageFiles } from '../../src/container/files.ts';
import { drill } from '../../src/index.ts';
import { inspectContainers } from '../../src/inventory/containers.ts';
import { signalNotDelivered } from '../../src/rules/deploy/signal-not-delivered.ts';
import { wrongStopSignal } from '../../src/rules/deploy/wrong-stop-signal.ts';
import { probeSharesWorkers } from '../../src/rules/peak/probe-shares-workers.ts';
import type { Rule } from '../../src/rules/rule.ts';
import { readSettingsFiles } from '../../src/servers/php-fpm/settings.ts';
import { fateOf } from '../support/first-process.ts';
import { imageOf } from '../support/images.ts';
import type { Fate } from '../support/launcher-cases.ts';
import { checked, project, seatrial, write } from '../support/project.ts';
import { type Files, filesOfCase, fixCase, type Input, judgeCase } from '../support/rule-case.ts';
import { IS_WHOLE } from '../support/sample.ts';
import { httpGet, phpPod, podWith } from '../support/servers.ts';

const ruleCases = vi.hoisted(() => [] as { rule: Rule; name: string; input: Input }[]);

// Importing a rule's test file then hands over its cases instead of running them.
vi.mock('../support/rule-tester.ts', () => ({
  testRule(rule: Rule, { fires, fixes }) {
    for (const [name, input] of Object.entries<Input | string>({ ...fires, ...fixes }))
      ruleCases.push({ rule, name, input: typeof input === 'string' ? { yaml: input } : input });
  },
}));
await import('../../src/rules/deploy/wrong-stop-signal.test.ts');
await import('../../src/rules/peak/probe-shares-workers.test.ts');

const PHP_FPM = readdirSync('/usr/sbin').find((name) => name.startsWith('php-fpm')) ?? 'php-fpm';
const ENV = { PATH: `${process.env.PATH}:/usr/sbin` };

const SITE = `server {
    listen 8080;

    # Everything goes to the application.
    location / {
        include fastcgi_params;
        fastcgi_pass 127.0.0.1:9000;
    }
}
`;

const withOwnFiles = (pool: string) => `${podWith([{ name: 'web', livenessProbe: httpGet('/') }])}
# Dockerfile
FROM php:8.3-fpm
RUN apt-get update && apt-get install -y nginx
COPY site.conf /etc/nginx/sites-available/default
COPY pool.conf /usr/local/etc/php-fpm.d/zz-pool.conf
CMD ["sh", "-c", "nginx && exec php-fpm"]
# site.conf
${SITE}
# pool.conf
${pool}`;

/** The places for a setting that the rules' own cases do not reach. */
const LAYOUTS = {
  'a file with a global section': withOwnFiles('[global]\nlog_level = notice\n[www]\npm = static'),
  'a file with a pool alone': withOwnFiles('; Sized for 1 GiB.\n[www]\npm.max_children = 8'),
  'a file with no heading': withOwnFiles('pm.max_children = 8'),
  'a ConfigMap with a pool alone': phpPod({ pool: 'pm.max_children = 8' }),
  'a ConfigMap whose own lines end in CRLF': phpPod({
    pool: 'pm = static\npm.max_children = 8',
  }).replaceAll(String.raw`\n`, String.raw`\r\n`),
};

const SETTINGS_CASES = [
  ...ruleCases,
  ...[wrongStopSignal, probeSharesWorkers].flatMap((rule) =>
    Object.entries(LAYOUTS).map(([name, yaml]) => ({ rule, name, input: { yaml } })),
  ),
];

/** The servers of a case's pod, with the files that each would find in its container. */
async function serversIn(input: Input, files: Files) {
  const { inventory } = await judgeCase(input, files);
  const image = 'Dockerfile' in files ? imageOf(files) : undefined;
  const images = await inspectContainers(inventory, ({ name }) =>
    name === 'web' ? image : undefined,
  );
  return [...images.programs()].flatMap(({ inspected, program: { reader, facts, chain } }) =>
    facts ? [{ name: reader.name, launch: chain?.end ?? { ...inspected.image, argv: [] } }] : [],
  );
}

/** Gives what a server prints of the settings that it accepts. `nginx -t` binds ports, hence a network of its own. */
function accepted(command: string[]) {
  const { status, stdout, stderr } = spawnSync('unshare', ['--net', ...command], {
    env: ENV,
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(`${command[0]} refused its settings:\n${stderr}`);
  return stdout + stderr;
}

function textsBelow(files: ImageFiles, path: string): [string, string][] {
  const text = files.read(path);
  return text
    ? [[path, text.content]]
    : files.list(path).flatMap((name) => textsBelow(files, posix.join(path, name)));
}

function readByNginx(files: ImageFiles) {
  const root = project({});
  const scratch = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi']
    .map((name) => `${name}_temp_path ${root};`)
    .join(' ');
  for (const [path, text] of textsBelow(files, '/etc/nginx')) {
    const moved = text
      .replaceAll('/etc/nginx', `${root}/etc/nginx`)
      .replace(/^http \{/m, `$& access_log off; ${scratch}`);
    write(root, { [path]: moved });
  }
  const main = `${root}/etc/nginx/nginx.conf`;
  return accepted(['nginx', '-T', '-e', 'stderr', '-g', `pid ${root}/pid;`, '-c', main]);
}

/** Our copy of an image's own pool has only the settings that we read, and none if the image is unknown. */
const STOCK_POOL = `[www]
listen = 9000
pm = dynamic
pm.max_children = 5
pm.min_spare_servers = 1
pm.max_spare_servers = 3
`;

function readByPhpFpm({ files }, dockerfile = '') {
  const root = project({});
  for (const { path, text } of files)
    write(root, { [path]: text.content.replaceAll(/^include=/gm, `$&${root}`) });
  // A real shell writes these again, so that what is tested is not our reading of the command.
  for (const command of dockerfile.match(/(?<=^RUN )printf .*/gm) ?? [])
    execFileSync('sh', ['-c', command.replace(' > /', ' > ./')], { cwd: root });
  write(root, {
    main: `${STOCK_POOL}[global]\nerror_log = ${root}/log\ninclude = ${root}${files[0].path}\n`,
  });
  return accepted([PHP_FPM, '-n', '-R', '-tt', '-y', `${root}/main`]);
}

describe.each([
  ['LF', '\n'],
  ['CRLF', '\r\n'],
])('fixed settings, in files whose lines end in %s', (_name, lineEnd) => {
  /** For each case that gets a fix, what the fix says it did and what the real servers then read. */
  async function readingsAfter(rule: Rule) {
    const readings = [];
    for (const { name, input } of SETTINGS_CASES.filter((each) => each.rule === rule)) {
      const given = Object.entries(filesOfCase(input)).map(([file, text]) => [
        file,
        text.replaceAll('\n', lineEnd),
      ]);
      const { after, mended } = await fixCase(rule, input, Object.fromEntries(given));
      if (mended.applied.length === 0) continue;
      const reading = { name, nginx: '', php: '' };
      for (const { name: server, launch } of await serversIn(input, after)) {
        if (server === 'nginx') reading.nginx = readByNginx(launch.files);
        if (server === 'php-fpm')
          reading.php = readByPhpFpm(readSettingsFiles(launch), after.Dockerfile);
      }
      const summary = mended.applied.map(({ findings }) => findings[0].report.fix?.summary).join();
      readings.push({ ...reading, summary });
    }
    expect(readings.map(({ name }) => name)).toEqual(expect.arrayContaining(Object.keys(LAYOUTS)));
    return readings;
  }

  it('give php-fpm time to finish its requests', async () => {
    const readings = await readingsAfter(wrongStopSignal);
    const timed = readings.filter(({ summary }) => summary.includes('process_control_timeout'));
    expect(timed.length).toBeGreaterThanOrEqual(8);
    for (const { name, php } of timed)
      expect({ name, php }).toEqual({
        name,
        php: expect.stringContaining('process_control_timeout = 20s'),
      });
  });

  it('give php-fpm a pool for probes, and nginx a way to it', async () => {
    const readings = await readingsAfter(probeSharesWorkers);
    expect(readings.length).toBeGreaterThanOrEqual(23);
    for (const { name, summary, php, nginx } of readings) {
      const address = summary.split(' ').at(-1);
      const pool = php.slice(php.indexOf('[probes]'));
      expect({ name, pool }).toEqual({
        name,
        pool: expect.stringMatching(`\tlisten = ${address}\n[^]*\tpm.max_children = 1\n`),
      });
      // These two ask php-fpm directly.
      if (/^(cgi-fcgi|php-fpm-healthcheck)/.test(name)) continue;
      expect({ name, nginx }).toEqual({
        name,
        nginx: expect.stringMatching(`location = /php-fpm-alive {[^}]*fastcgi_pass ${address};`),
      });
    }
  });
});

describe('a server whose stop signal was lost', () => {
  const SCRIPTED = 'ENTRYPOINT ["./start.sh"]\nCMD ["node", "server.js"]';
  const CASES: { name: string; ending: string; script?: string; start?: string; was: Fate }[] = [
    { name: 'the shell form', ending: 'CMD node "server.js" --name \'a b\'', was: 'ignored' },
    { name: 'a variable and a list', ending: 'CMD cd . && A=1 node server.js', was: 'ignored' },
    { name: 'a shell-form entrypoint', ending: 'ENTRYPOINT node server.js', was: 'ignored' },
    { name: 'sh -c', ending: 'CMD ["sh", "-c", "true; node \\"server.js\\""]', was: 'ignored' },
    { name: 'a dash script', ending: SCRIPTED, script: '#!/bin/sh\n"$@"', was: 'ignored' },
    {
      name: 'a branch of a bash script',
      ending: SCRIPTED,
      script: '#!/bin/bash\nif [ -f debug ]; then exec "$@"; else A=1 node server.js >log; fi',
      was: 'ignored',
    },
    { name: 'npm start', ending: 'CMD ["npm", "start"]', was: 'untold' },
    {
      name: 'a package script that needs its shell',
      ending: 'CMD ["npm", "start"]',
      start: 'A=1 node server.js',
      was: 'untold',
    },
  ];

  /** Starts what Docker would, on an image whose sh is dash. */
  function fateIn(files: Files, fate: Fate) {
    const argv = [...files.Dockerfile.matchAll(/^(?:ENTRYPOINT|CMD) (.*)/gm)].flatMap(([, rest]) =>
      rest.startsWith('[') ? JSON.parse(rest) : ['/bin/sh', '-c', rest],
    );
    return fateOf({ name: '', argv, files, shell: 'dash', manager: 'npm@10.9.2', fate });
  }

  it.each(CASES)('gets it after the fix of $name', async (given) => {
    const { ending, script = '', start = 'node server.js', was } = given;
    const { before, after } = await fixCase(signalNotDelivered, {
      yaml: `kind: Deployment\n---\nkind: Service
# Dockerfile\nFROM node:22\nWORKDIR /app\nCOPY . .\n${ending}
# server.js\nconst server = require('node:http').createServer().listen(8080); process.on('SIGTERM', () => server.close());
# package.json\n${JSON.stringify({ scripts: { start } })}
# start.sh\n${script}`,
    });
    expect(await fateIn(before, was)).toBe(was);
    expect(await fateIn(after, 'delivered')).toBe('delivered');
  });
});

it.runIf(IS_WHOLE)(
  'turns the avalanche example into one that passes the drill which it failed',
  async () => {
    const [broken, fixed] = [project({}), project({})];
    for (const copy of [broken, fixed])
      cpSync('examples/peak-avalanche', copy, { recursive: true });
    expect(await seatrial(join(fixed, 'broken'), ['fix', '--unsafe'])).toMatchObject({ code: 0 });
    expect((await checked(join(fixed, 'broken'))).found).toEqual([]);

    const [before, after] = await Promise.all(
      [broken, fixed].map((cwd) =>
        drill({
          drill: 'peak',
          cwd,
          manifest: 'broken/catalogue.yaml',
          command: ['./start', 'broken'],
          concurrency: 50,
        }),
      ),
    );
    expect(before.outcome).toBe('fails');
    expect(before.diagnoses.map(({ rule }) => rule)).toContain('probe-shares-workers');
    expect(after).toMatchObject({ outcome: 'survives', restarts: 0, requests: { lost: 0 } });
  },
);
