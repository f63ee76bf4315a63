import { expect, it } from 'vitest';
import { Environment } from '../environment.ts';
import type { Launch } from '../launch.ts';
import { UNKNOWN } from '../text.ts';
import { pathsOfLaunch } from './paths.ts';

function pathsOf(program: string, path: string): string[] {
  const environment = new Environment(new Map([['PATH', { value: path }]]) as never, false);
  return pathsOfLaunch({
    argv: [{ value: program }],
    folder: '/app',
    environment,
  } as unknown as Launch);
}

it('looks for the program of a launch as a shell does', () => {
  expect(pathsOf('./shop', '/bin')).toEqual(['/app/shop']);
  expect(pathsOf('shop', 'bin:/opt')).toEqual(['/app/bin/shop', '/opt/shop']);
  expect(pathsOf('shop', `/usr/local/sbin:${UNKNOWN}`).slice(0, 2)).toEqual([
    '/usr/local/sbin/shop',
    '/usr/local/bin/shop',
  ]);
});
