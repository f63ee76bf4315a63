import { expect, it } from 'vitest';
import { keyOfRepository } from './cache.ts';
import { fetchableGitUrl, isFetchableChart } from './fetchable.ts';

it.each([
  ['https://git.example/a/b', true],
  ['git@git.example:a/b.git', true],
  ['ssh://git@git.example:2222/a/b', true],
  ['git.example/a/b', true],
  ['ext::true', false],
  ['file:///srv/a', false],
  ['file:/srv/a', false],
  ['/srv/a:b', false],
  ['../a', false],
  ['--help=a:b', false],
  ['ssh://-v@git.example/a', false],
  ['ftp://git.example/a', false],
])('whether git may be given %s is %s', (url, expected) => {
  expect(fetchableGitUrl(url) !== undefined).toBe(expected);
});

it.each([
  ['oci://registry.example/a', 'team/web', true],
  ['@stable', 'web', true],
  ['https://charts.example', '--help', false],
  ['https://charts.example', '../web', false],
  ['s3://charts', 'web', false],
  ['file://../web', 'web', false],
])('whether helm may be given %s and %s is %s', (url, name, expected) => {
  expect(isFetchableChart({ url, name, range: '' })).toBe(expected);
});

it('makes the keys of the cache without credentials', () => {
  expect(keyOfRepository('https://me:secret@git.example/a?token=secret')).toBe(
    keyOfRepository('https://git.example/a'),
  );
});
