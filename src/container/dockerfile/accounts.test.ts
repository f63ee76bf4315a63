import { expect, it } from 'vitest';
import { imageOf } from '../../../test/support/images.ts';

it.each([
  ['useradd -l -m -u 1001 app', '1001', '/home/app'],
  ['useradd -u 1001 app', '1001', undefined],
  ['usermod -u 1001 node', '1001', '/home/node'],
  ['usermod node --non-unique --uid=1001', '1001', '/home/node'],
  ['usermod -l app node', 'app', '/home/node'],
  ['usermod -l app -d /home/app -m node', 'app', '/home/app'],
  ['usermod -u 1001 node', '1000', undefined],
  ['usermod -l app node', '1000', '/home/node'],
  ['usermod -md /srv node', '1000', '/srv'],
  ['usermod -aG node nobody', 'nobody', undefined],
  ['usermod -u 1001 nobody', '1001', undefined],
])('after %s, the home of %s is %s', (command, user, home) => {
  const { system } = imageOf({ Dockerfile: `FROM node:22\nRUN ${command}` });
  expect(system.homes.get(user)).toBe(home);
});
