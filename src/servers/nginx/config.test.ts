import { expect, it } from 'vitest';
import { launchOf, nginxOf } from '../../../test/support/servers.ts';
import { readNginxConfig } from './config.ts';

const httpOf = (http: string, files = {}) =>
  nginxOf({ 'nginx.conf': `http { ${http} }`, ...files }).http.map(({ name, args }) => [
    name,
    ...args,
  ]);

it('reads quotes, escapes, comments and braced variables', () => {
  expect(httpOf(String.raw`a "x; {y}" 'it\'s' \.php$ b#c $` + '{d}e; # f;\n')).toEqual([
    ['a', 'x; {y}', "it's", String.raw`\.php$`, 'b#c', '${d}e'],
  ]);
});

it('puts includes in their place, in the order of their names', () => {
  const files = {
    'd/2.conf': 'two;',
    'd/1.conf': 'one; include part;',
    'd/3.off': 'off;',
    part: 'part;',
  };
  expect(httpOf('include d/*.conf; last;', files).flat()).toEqual(['one', 'part', 'two', 'last']);
});

it('keeps an include that it cannot read, unless that is a stock list of parameters', () => {
  const http =
    'include mime.types; include fastcgi_params; include php_params; include nginx.conf;';
  expect(httpOf(http)).toEqual([
    ['include', 'php_params'],
    ['include', 'nginx.conf'],
  ]);
});

it.each(['http {', 'http { a }', '}', ';', 'a'])('says that %j does not parse', (text) => {
  expect(readNginxConfig(launchOf(['nginx'], { '/etc/nginx/nginx.conf': text })).reason).toContain(
    'does not parse',
  );
});

it('finds the deadline in the file or on the command line', () => {
  const deadlineOf = (text: string, ...flags: string[]) =>
    readNginxConfig(launchOf(['nginx', ...flags], { '/etc/nginx/nginx.conf': text }));
  expect(deadlineOf('worker_shutdown_timeout 2m;')).toMatchObject({
    deadlineSeconds: { value: 120 },
  });
  expect(deadlineOf('', '-g', 'daemon off; worker_shutdown_timeout 9;')).toMatchObject({
    deadlineSeconds: { value: 9 },
  });
});
