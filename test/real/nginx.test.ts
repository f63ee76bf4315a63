import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { get, type IncomingMessage } from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join, posix } from 'node:path';
import fc from 'fast-check';
import { loadAll } from 'js-yaml';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { named } from '../../src/servers/nginx/parse.ts';
import { answerTo } from '../../src/servers/nginx/route.ts';
import { serverFor } from '../../src/servers/nginx/virtual-server.ts';
import { readPhpFpm } from '../../src/servers/php-fpm/settings.ts';
import { freePorts } from '../support/ports.ts';
import { launchOf, nginxOf } from '../support/servers.ts';

const PHP_FPM = readdirSync('/usr/sbin').find((name) => name.startsWith('php-fpm')) ?? 'php-fpm';
const ENV = { PATH: `${process.env.PATH}:/usr/sbin` };
const PATIENTLY = { timeout: 30_000, interval: 20 };

/** A folder that workers can use after they have given up root. */
function folderWith(files: Record<string, string> = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'seatrial-nginx-'));
  chmodSync(folder, 0o777);
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  writeAll(folder, files);
  return folder;
}

function writeAll(folder: string, files: Record<string, string>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** Runs a server until the test ends, and waits until it listens. */
async function start(program: string, args: string[], port: number) {
  const child = spawn(program, args, { env: ENV, stdio: ['ignore', 'ignore', 'pipe'] });
  let errors = '';
  child.stderr.on('data', (chunk) => (errors += chunk));
  await once(child, 'spawn');
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  await vi.waitFor(async () => {
    if (child.exitCode !== null) return;
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect');
    socket.destroy();
  }, PATIENTLY);
  if (child.exitCode !== null) throw new Error(`${program} refused its settings: ${errors}`);
}

function mainFile(folder: string, http: string) {
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
  return `daemon off; pid ${folder}/nginx.pid; error_log ${folder}/error.log; events {}
    http {
      access_log off; server_names_hash_max_size 8192; server_names_hash_bucket_size 128;
      ${temporary.map((name) => `${name}_temp_path ${folder}/${name};`).join(' ')}
      ${http}
    }`;
}

const startNginx = (folder: string, port: number) =>
  start('nginx', ['-p', folder, '-c', join(folder, 'nginx.conf'), '-e', 'stderr'], port);

async function ask(port: number, path: string, options = {}) {
  const request = get({ host: '127.0.0.1', port, path, agent: false, ...options });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  const body = (await response.toArray()).join('');
  return { status: response.statusCode ?? 0, headers: response.headers, body };
}

const SITE = ['index.php', 'a.php', 'a/index.html', 'a/b.php', 'b/index.php', 'b/c/x.txt', 'x.txt'];
const INCLUDED = {
  'parts/10-first.conf': String.raw`location ~ \.php$ { PASS }`,
  'parts/20-second.conf': 'location ~ ^/a { return 200; } location /b { include parts/pass; }',
  'parts/pass': 'PASS',
};
const PATHS = [
  ['/', '/a', '/a/', '/ab', '/A', '/a/b', '/a/b/', '/a/b/c', '/b', '/b/', '/b/c', '/b/c/', '/c'],
  ['/index.php', '/a.php', '/A.PHP', '/a/b.php', '/c.php', '/a.php/b', '/x.txt', '/b/c/x.txt'],
  ['/c?a=1', '//a//b', '/%61/b', '/b/../a'],
].flat();

interface Question {
  readonly port: number;
  readonly host: string;
  readonly path: string;
  /** What to show if the answers differ. */
  readonly settings: string;
}

/**
 * Asks nginx and our model the same questions. Every server and location gets a header that names it,
 * and PASS stands for a proxy_pass to a server that tells what it was asked for.
 */
async function differences(servers: string, questions: readonly Question[], backend: number) {
  const folder = folderWith();
  let blocks = 0;
  const completed = (text: string) =>
    text
      .replaceAll('PASS', 'proxy_pass http://backend;')
      .replaceAll('FOLDER', folder)
      .replaceAll(
        /\b(?:server|location (?:"[^"]*"|[^{"])+?) ?\{/g,
        (head) => `${head} add_header X-Block ${++blocks} always;`,
      );
  const files = {
    ...Object.fromEntries(SITE.map((name) => [`site/${name}`, name])),
    ...Object.fromEntries(Object.entries(INCLUDED).map(([name, text]) => [name, completed(text)])),
    'nginx.conf': mainFile(
      folder,
      `root ${folder}/site; absolute_redirect off;
       upstream backend { server 127.0.0.1:${backend}; }
       server { listen 127.0.0.1:${backend}; add_header X-Asked $uri; return 200; }
       ${completed(servers)}`,
    ),
  };
  writeAll(folder, files);
  await startNginx(folder, backend);
  const config = nginxOf(files, folder);

  const found = [];
  for (const { port, host, path, settings } of questions) {
    const headers = { host, 'user-agent': 'kube-probe/1' };
    const real = await ask(port, path, { headers });
    const answer = answerTo(
      { port, path, headers: new Map(Object.entries(headers)), isLocal: true },
      config,
    );
    const { location, 'x-asked': asked, 'x-block': block } = real.headers;
    const actual = `${block}: ${asked ? `passes ${asked}` : location ? `redirects to ${location.replace(/\?.*/, '')}` : real.status}`;

    let predicted = 'unknown';
    if (answer && answer.by !== 'unknown') {
      const server = serverFor(config.http, {
        port,
        path,
        headers: new Map([['host', host]]),
        isLocal: true,
      });
      const name = named((answer.location ?? server).block, 'add_header')[0].args[1];
      if (answer.by === 'itself') predicted = `${name}: ${answer.status}`;
      if (answer.by === 'upstream') predicted = `${name}: passes ${posix.normalize(answer.path)}`;
      if (answer.by === 'redirect')
        predicted = `${name}: redirects to ${answer.target.replace(/\?.*/, '')}`;
    }
    if (predicted !== actual) found.push({ settings, host, path, actual, predicted });
  }
  return found;
}

/** Each is the inside of one server, and is asked for every path. */
async function differencesInSites(sites: readonly string[]) {
  const [port, backend] = await freePorts(2);
  const servers = sites.map(
    (site, index) => `server { listen 127.0.0.1:${port}; server_name site${index}; ${site} }`,
  );
  const questions = sites.flatMap((settings, index) =>
    PATHS.map((path) => ({ port, host: `site${index}`, path, settings })),
  );
  return differences(servers.join('\n'), questions, backend);
}

const PHP = String.raw`location ~ \.php$ { PASS }`;
const HARD_SITES = [
  '',
  `index index.php; location / { try_files $uri $uri/ /index.php?$query_string; } ${PHP}`,
  String.raw`location / { try_files $uri /index.php$is_args$args; } location ~ ^/index\.php(/|$) { internal; PASS } location ~ \.php$ { return 404; }`,
  `index index.html; index index.php; error_page 404 /index.php; ${PHP}`,
  `if (!-e $request_filename) { rewrite ^ /index.php last; } ${PHP}`,
  `location / { if (-f $request_filename) { break; } if (-d $document_root$uri) { return 204; } rewrite ^(.*)$ /index.php?q=$1 last; } ${PHP}`,
  String.raw`location ~ [^/]\.php(/|$) { fastcgi_split_path_info ^(.+?\.php)(/.*)$; if (!-f $document_root$fastcgi_script_name) { return 404; } PASS }`,
  String.raw`location ~ \.php { fastcgi_split_path_info ^(.+?\.php)(/.*)$; try_files $fastcgi_script_name =404; PASS }`,
  'location /a/ { PASS } location = /b/ { PASS } location /c/ { return 200; } location / { return 204; }',
  `location /a { location ^~ /a/b { return 200; } } ${PHP}`,
  `location ^~ /a { location /a/b { return 200; } } ${PHP}`,
  `location /a { location ~ b { return 200; } } ${PHP} location ~ b { return 204; }`,
  String.raw`location ~ ^/a { location ~* \.php$ { PASS } return 200; }`,
  'location =/a { return 200; } location ~^/b { PASS } location ~*^/A { return 204; } location ^~/b/c { return 202; }',
  String.raw`location ~ "^/[ab]{2}$" { PASS } location ~ '\A/c\z' { return 200; } location ~ (?i)^/a\.php { return 204; }`,
  'location / { try_files $uri @app; } location @app { rewrite ^/(?<rest>.*)$ /b/$rest break; PASS }',
  'location / { error_page 418 = @app; if ($request_method = GET) { return 418; } } location @app { PASS }',
  'location /a { return 404 "gone"; } location /b { return 404; } error_page 404 = @app; location @app { PASS }',
  'if ($http_user_agent ~* "^Kube-Probe") { return 200; } location / { PASS }',
  'if ($http_x_forwarded_proto != "https") { return 301 https://$host$request_uri; }',
  'set $skip 0; if ( $uri ~ ^/a ) { set $skip 1; } if ($args != "") { set $skip 1; } location / { if ($skip) { return 204; } PASS }',
  'location / { if ($uri ~ b) { set $seen 1; } try_files $uri =410; }',
  'location /a { deny all; PASS } location /b { allow 127.0.0.1; deny all; PASS }',
  'location /c { alias FOLDER/site/a; } location /a/ { root FOLDER/site/b; } location /b/ { autoindex on; }',
  'location /a/ { proxy_pass http://backend/b/; } location = /c { proxy_pass http://backend/status; }',
  'set $to backend; location / { proxy_pass http://$to; }',
  'location / { rewrite ^ /a; } location /a { rewrite ^ /b; break; } location /b { rewrite ^ /b last; }',
  'rewrite ^/a$ /b; rewrite ^/b$ /c last; rewrite ^/c$ /a permanent; location = /c { stub_status; }',
  'try_files $uri /index.php; location /b { } location = /index.php { PASS }',
  'include parts/*.conf; include parts/*.none;',
  '# location / { return 500; }\nlocation /a#b { return 200; } location / { return 200 "a;b}#"; }',
];

const pick = fc.constantFrom;
const target = pick('/index.php', '/a', '/a/', '/b/c', '/x.txt', '/c');
const rewrite = fc
  .tuple(
    pick('^/a$', '^/a/(.*)', '^/(b|c)', String.raw`\.txt$`, '^'),
    fc.oneof(target, pick('/b/$1', '/index.php?q=$uri')),
    pick('', 'last', 'last', 'break', 'redirect'),
  )
  // Without a group of its own, $1 is whatever an earlier pattern left behind.
  .filter(([pattern, replacement]) => pattern.includes('(') || !replacement.includes('$1'))
  .map((words) => `rewrite ${words.join(' ')};`);
const tryFiles = fc
  .tuple(
    pick('$uri', '$uri $uri/', '$uri/ $uri.php', '/none $uri/index.html'),
    fc.oneof(target, pick('=404', '@named', '/index.php$is_args$args')),
  )
  .map((words) => `try_files ${words.join(' ')};`);
const condition = fc
  .tuple(
    pick('!-e $request_filename', '-f $request_filename', '$uri ~ ^/b', '$args'),
    fc.oneof(rewrite, pick('return 204;', 'break;')),
  )
  .map(([test, body]) => `if (${test}) { ${body} }`);
const index = pick('index index.php;', 'index index.html index.php;', 'index none /index.php;');
const errorPage = pick('error_page 404 = /index.php;', 'error_page 403 404 = @named;');
const sometimes = (part: fc.Arbitrary<string>, inverseOdds: number) =>
  fc.oneof({ arbitrary: fc.constant(''), weight: inverseOdds - 1 }, part);
const joined = (...parts: fc.Arbitrary<string>[]) =>
  fc.tuple(...parts).map((each) => each.filter(Boolean).join(' '));
const body = joined(
  sometimes(rewrite, 4),
  sometimes(condition, 6),
  sometimes(tryFiles, 3),
  sometimes(index, 5),
  sometimes(errorPage, 8),
  sometimes(pick('internal;', 'deny all;'), 10),
  pick('', '', 'PASS', 'PASS', 'return 200;', 'return 404;'),
);
const PREFIXES = ['/', '/a', '/a/', '/a/b', '/a/b/', '/b', '/b/c/', '/index.php'];
const PATTERNS = [String.raw`~ \.php$`, String.raw`~* \.PHP$`, '~ ^/a', '~* ^/A/', '~ /$', '~ c'];

/** What nginx allows inside a prefix: longer prefixes and patterns, each once. */
function locations(parent: string, depth: number): fc.Arbitrary<string> {
  const inner = PREFIXES.filter((prefix) => prefix.startsWith(parent) && prefix !== parent);
  const block = (head: string, inside: fc.Arbitrary<string>, key = head) =>
    inside.map((text) => ({ key, text: `location ${head} { ${text} }` }));
  const choices = [
    ...inner.flatMap((prefix) => {
      const inside = depth > 0 ? joined(body, sometimes(locations(prefix, depth - 1), 2)) : body;
      return [
        block(prefix, inside),
        block(`^~ ${prefix}`, inside, prefix),
        block(`= ${prefix}`, body),
      ];
    }),
    ...PATTERNS.map((pattern) => block(pattern, body)),
  ];
  return fc
    .uniqueArray(fc.oneof(...choices), {
      selector: ({ key }) => key,
      minLength: 1,
      maxLength: 2 + 2 * depth,
    })
    .map((each) => each.map(({ text }) => text).join(' '));
}

const site = joined(
  sometimes(rewrite, 5),
  sometimes(condition, 8),
  sometimes(tryFiles, 6),
  sometimes(index, 2),
  sometimes(errorPage, 5),
  locations('', 2),
  pick('PASS', 'return 200;', 'rewrite ^ /index.php last;').map(
    (text) => `location @named { ${text} }`,
  ),
);

const NAMES = [
  'shop.test',
  'WWW.shop.test',
  '*.shop.test',
  '*.test',
  '.api.test',
  'www.*',
  'www.shop.*',
  '~^w+',
  String.raw`~^\d`,
  '_',
];
const HOSTS = [
  'shop.test',
  'SHOP.test:8080',
  'shop.test.',
  'www.shop.test',
  'a.b.shop.test',
  'api.test',
  'v1.api.test',
  'www.shop.example',
  'www.example',
  'web',
  '10.0.0.1',
  'other',
];

describe('who answers in nginx', () => {
  it('is as predicted in hard cases', async () => {
    expect(await differencesInSites(HARD_SITES)).toEqual([]);
  });

  it('is as predicted in generated sites', async () => {
    const found = await differencesInSites(fc.sample(site, { numRuns: 200, unbiased: true }));
    expect(found.slice(0, 5)).toEqual([]);
  });

  it('is the predicted server of several', async () => {
    const layouts = fc.sample(
      fc.tuple(fc.shuffledSubarray(NAMES, { minLength: 2 }), fc.nat(NAMES.length)),
      { numRuns: 40, unbiased: true },
    );
    const [backend, ...ports] = await freePorts(layouts.length + 1);
    const groups = layouts.map(([names, chosen], at) => ({
      port: ports[at],
      settings: names
        .map(
          (name, place) =>
            `server { listen 127.0.0.1:${ports[at]} ${place === chosen ? 'default_server' : ''}; server_name ${name}; return 200; }`,
        )
        .join('\n'),
    }));
    const questions = groups.flatMap((group) =>
      HOSTS.map((host) => ({ ...group, host, path: '/' })),
    );
    const servers = groups.map(({ settings }) => settings).join('\n');
    expect(await differences(servers, questions, backend)).toEqual([]);
  });
});

/** Holds its worker until the test lets go, so that no step depends on timing. */
const HELD_PAGE = `<?php
touch(__DIR__ . '/held/' . getmypid());
while (file_exists(__DIR__ . '/gate')) { clearstatcache(); usleep(20000); }
echo 'ok';`;

/** Runs an example's nginx and php-fpm on free ports, and fills its pool. */
async function overload(variant: string) {
  const read = (name: string) => readFileSync(`examples/peak-avalanche/${variant}/${name}`, 'utf8');
  const [http, main, status] = await freePorts(3);
  const folder = folderWith({ 'index.php': HELD_PAGE, gate: '' });
  const localised = (text: string) =>
    text
      .replace('listen 8080', `listen 127.0.0.1:${http}`)
      .replaceAll(/:900[01]\b/g, (port) => `:${port === ':9000' ? main : status}`)
      .replaceAll('/var/www/html', folder);
  const [configMap] = loadAll(read('nginx.yaml')) as any[];
  const [deployment] = loadAll(read('catalogue.yaml')) as any[];
  mkdirSync(join(folder, 'held'));
  writeAll(folder, {
    fastcgi_params: readFileSync('/etc/nginx/fastcgi_params', 'utf8'),
    'nginx.conf': mainFile(folder, localised(configMap.data['default.conf'])),
    'php-fpm.conf': `[global]\nerror_log = ${folder}/php.log\n[www]\nlisten = 127.0.0.1:${main}\n${localised(read('pool.conf'))}`,
  });
  await start(PHP_FPM, ['-n', '-F', '-R', '-y', join(folder, 'php-fpm.conf')], main);
  await startNginx(folder, http);

  const { livenessProbe } = deployment.spec.template.spec.containers.find(
    (each) => each.livenessProbe,
  );
  const probe = (options = {}) => ask(http, livenessProbe.httpGet.path, options);
  expect(await probe()).toMatchObject({ status: 200, body: 'pong' });

  const workers = Number(/^pm\.max_children = (\d+)/m.exec(read('pool.conf'))?.[1]);
  const users = Promise.allSettled(Array.from({ length: workers }, () => ask(http, '/')));
  await vi.waitFor(
    () => expect(readdirSync(join(folder, 'held'))).toHaveLength(workers),
    PATIENTLY,
  );
  const release = () => {
    rmSync(join(folder, 'gate'));
    return users;
  };
  return { probe, release };
}

describe('the avalanche example, with its pool full', () => {
  it('leaves the broken liveness probe unanswered until a worker is free', async () => {
    const { probe, release } = await overload('broken');
    await expect(probe({ signal: AbortSignal.timeout(1500) })).rejects.toThrow('aborted');
    await release();
    expect(await probe()).toMatchObject({ status: 200, body: 'pong' });
  });

  it('answers the fixed one', async () => {
    const { probe, release } = await overload('fixed');
    expect(await probe({ signal: AbortSignal.timeout(PATIENTLY.timeout) })).toMatchObject({
      status: 200,
      body: 'pong',
    });
    for (const user of await release()) expect(user).toMatchObject({ value: { body: 'ok' } });
  });
});

it('reads the same pools as php-fpm does from files without headings', async () => {
  const folder = folderWith();
  const files = {
    'php-fpm.conf': `[global]\nerror_log = ${folder}/log\ninclude = ${folder}/pools/*.conf\npm.max_children = 3\n`,
    'pools/a.conf': `[www]\nlisten = ${folder}/www.sock\npm = static\npm.max_children = 5\n`,
    'pools/b.conf': 'pm.max_children = 7;more\n',
    'pools/c.conf': `[Global]\nprocess_control_timeout = 1m\n[spare]\nlisten = ${folder}/$pool.sock\npm = static\n`,
  };
  writeAll(folder, files);
  const argv = ['-n', '-R', '-tt', '-y', join(folder, 'php-fpm.conf')];
  const { stderr } = spawnSync(PHP_FPM, argv, { env: ENV, encoding: 'utf8' });
  const valuesOf = (key: string) =>
    [...stderr.matchAll(new RegExp(`\t${key} = (\\d+)`, 'g'))].map(([, value]) => Number(value));
  expect(
    readPhpFpm(launchOf([PHP_FPM, ...argv], files, folder), { system: { isKnown: true } }),
  ).toMatchObject({
    shutdown: { deadlineSeconds: { value: valuesOf('process_control_timeout')[0] } },
    pools: valuesOf('pm.max_children').map((value) => ({ workers: { value } })),
  });
});
