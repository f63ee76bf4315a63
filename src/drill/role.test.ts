import { expect, it } from 'vitest';
import type { DrilledWorkload } from './inputs/drilled-workload.ts';
import type { DrillOptions } from './options.ts';
import { roleOf } from './role.ts';

it.each([
  [{ protocol: 'none' }, { protocol: 'http' }, 'worker'],
  [{ path: '/' }, { protocol: 'none' }, 'server'],
  [{ drill: 'peak' }, { protocol: 'none' }, 'server'],
  [{}, { protocol: 'none' }, 'worker'],
  [{}, { pod: {}, isPortAssumed: true }, 'either'],
  [{}, { isPortAssumed: true }, 'server'],
])('drills with the options %j the workload %j as %s', (options, workload, role) => {
  const given = { drill: 'deploy', ...options } as DrillOptions;
  expect(roleOf(given, workload as DrilledWorkload)).toBe(role);
});
