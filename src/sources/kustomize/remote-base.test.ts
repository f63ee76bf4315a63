import { expect, it } from 'vitest';
import { parseRemoteBase } from './remote-base.ts';

it.each([
  ['github.com/acme/shop/config/base?ref=v1', 'https://github.com/acme/shop', 'config/base', 'v1'],
  ['https://github.com/acme/shop', 'https://github.com/acme/shop', '.', undefined],
  [
    'https://git.example/a/b/shop//base?version=2&timeout=9',
    'https://git.example/a/b/shop',
    'base',
    '2',
  ],
  [
    'git::https://git.example/a/b/shop.git/base',
    'https://git.example/a/b/shop.git',
    'base',
    undefined,
  ],
  ['git@git.example:acme/shop.git//base?ref=abc', 'git@git.example:acme/shop.git', 'base', 'abc'],
  [
    'ssh://git@git.example:2222/acme/shop/base',
    'ssh://git@git.example:2222/acme/shop',
    'base',
    undefined,
  ],
  [
    'https://dev.azure.com/acme/p/_git/shop/base?ref=v1',
    'https://dev.azure.com/acme/p/_git/shop',
    'base',
    'v1',
  ],
])('reads %s', (reference, url, path, revision) => {
  expect(parseRemoteBase(reference)).toEqual({ url, path, revision });
});

it('takes the URL of a manifest for no repository', () => {
  expect(parseRemoteBase('https://example.com/acme/shop/releases/v1/install.yaml')).toBeUndefined();
});
