import { describe, expect, it } from 'vitest';
import { nginxOf } from '../../../test/support/servers.ts';
import { UNKNOWN } from '../../container/text.ts';
import { answerTo } from './route.ts';

function answer(http: string, request = {}, files = {}) {
  const config = nginxOf({ 'nginx.conf': `http { root /srv; ${http} }`, ...files });
  const found = answerTo({ port: 80, path: '/health', ...request }, config);
  if (found?.by === 'upstream') return found.servers.join(' ');
  if (found?.by === 'redirect') return `to ${found.target}`;
  return found?.by === 'itself' ? found.status : found?.by;
}

const PHP = String.raw`location ~ \.php$ { fastcgi_pass php; }`;
const FRONT = `index index.html index.php; location / { try_files $uri $uri/ /index.php?$args; } ${PHP}`;

describe('where the files of the site are not known', () => {
  it.each([
    [FRONT, '/health', 'php'],
    [FRONT, '/', 'php'],
    [FRONT, '/ping.php?full', 'php'],
    [FRONT, '/health.txt', 'unknown'],
    [
      'location / { try_files /down.html $uri.html @app; } location @app { uwsgi_pass app; }',
      '/health',
      'app',
    ],
    [PHP, '/health.txt', 200],
    [`error_page 404 /index.php; ${PHP}`, '/health', 'php'],
    [`if (!-e $request_filename) { rewrite . /index.php last; } ${PHP}`, '/health', 'php'],
    ['location /health/ { fastcgi_pass php; }', '/health', 'to /health/'],
    ['location / { internal; fastcgi_pass php; }', '/health', 404],
    ['location / { rewrite ^ /again last; }', '/health', 500],
    ['location / { set $to app:9000; fastcgi_pass $to; }', '/health', 'app:9000'],
    ['if ($http_x_debug) { return 200; } location / { fastcgi_pass php; }', '/health', 'php'],
    ['if ($is_bot) { return 403; } location / { fastcgi_pass php; }', '/health', 'php'],
    ['if ($is_probe) { return 200; } location / { fastcgi_pass php; }', '/health', 'unknown'],
    ['location ~ ^/[[:alpha:]]+$ { return 200; }', '/health', 'unknown'],
    ['location / { include missing.conf; }', '/health', 'unknown'],
    ['location = /health { include missing.conf; }', '/health', 'unknown'],
    ['location / { include missing.conf; fastcgi_pass php; }', '/health', 'php'],
    ['include missing.conf; location = /health { return 200; }', '/health', 200],
    [`location ${UNKNOWN} { return 200; }`, '/health', 'unknown'],
  ])('%s: %s is answered by %s', (server, path, expected) => {
    expect(answer(`server { ${server} }`, { path })).toBe(expected);
  });
});

it('serves the files that it has, and no others', () => {
  const files = { '/srv/index.html': '', '/srv/index.php': '', '/srv/up/ok.txt': '' };
  const paths = ['/', '/up/ok.txt', '/up', '/health.txt'];
  expect(paths.map((path) => answer(`server { ${FRONT} }`, { path }, files))).toEqual([
    200,
    200,
    'to /up/',
    'php',
  ]);
});

it('lists the servers of an upstream that are in use', () => {
  const upstream = 'upstream php { server a; server b backup; server c down; server d; }';
  expect(answer(`${upstream} server { location / { fastcgi_pass php; } }`)).toBe('a d');
});

describe('the server', () => {
  const server = (listen: string, status: number, name = '_') =>
    `server { listen ${listen}; server_name ${name}; return ${status}; }`;
  const host = (name: string) => ({ headers: new Map([['host', name]]) });

  it('is one on loopback only for a request from inside the pod', () => {
    const http = server('127.0.0.1', 201) + server('80', 202);
    expect([answer(http), answer(http, { isLocal: true })]).toEqual([202, 201]);
  });

  it('is not the default for IPv6', () => {
    expect(answer(server('[::]:80 default_server', 201) + server('80', 202))).toBe(202);
  });

  it('has the longest wildcard for the Host, whatever its case and port', () => {
    const http = server('80', 201, '*.test') + server('80', 202, '*.shop.test');
    expect(answer(http, host('WWW.shop.test:80'))).toBe(202);
  });

  it('is none on another port', () => {
    expect(answer(server('8080', 200))).toBeUndefined();
  });

  it('is unknown where an unread file or port may hold a better one', () => {
    const http = `include missing.conf; ${server('80 default_server', 200)}`;
    expect([answer(http), answer(http, host('shop.test'))]).toEqual([200, 'unknown']);
    expect(answer(server(UNKNOWN, 200))).toBe('unknown');
  });
});
