import fc from 'fast-check';
import { expect, it } from 'vitest';
import { workloadOf } from '../../../test/support/kube-object.ts';
import {
  fewestAvailable,
  needsRoomToSurge,
  type RollingStrategy,
  rolloutLimits,
} from './strategy.ts';

const strategy = (
  kind: string,
  fields: string,
  apiVersion = kind === 'Rollout' ? 'argoproj.io/v1alpha1' : 'apps/v1',
) =>
  workloadOf(`apiVersion: ${apiVersion}\nkind: ${kind}\nspec: {${fields}}`)
    .strategy as RollingStrategy;
const rolling = (fields: string) => `strategy: {rollingUpdate: {${fields}}}`;

it.each([
  ['Deployment', '', 1, 1, 0],
  ['Deployment', '', 3, 1, 0],
  ['Deployment', '', 4, 1, 1],
  ['Deployment', '', 10, 3, 2],
  ['Deployment', rolling('maxSurge: 0'), 3, 0, 1],
  ['Deployment', rolling('maxSurge: 200%, maxUnavailable: 0'), 3, 6, 0],
  ['DaemonSet', '', 10, 0, 1],
  ['DaemonSet', 'updateStrategy: {rollingUpdate: {maxUnavailable: 34%}}', 3, 0, 2],
  ['DaemonSet', 'updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}', 3, 1, 0],
  ['StatefulSet', '', 10, 0, 1],
  ['StatefulSet', 'updateStrategy: {rollingUpdate: {maxUnavailable: 5}}', 10, 0, 5],
  ['Rollout', 'strategy: {canary: {}}', 4, 1, 1],
  ['Rollout', 'strategy: {blueGreen: {}}', 4, 4, 0],
])(
  '%s {%s} of %i surges by %i with %i unavailable',
  (kind, fields, replicas, surge, unavailable) => {
    expect(rolloutLimits(strategy(kind, fields), replicas)).toEqual({ surge, unavailable });
  },
);

it('keeps the defaults of old API versions', () => {
  expect(rolloutLimits(strategy('Deployment', '', 'extensions/v1beta1'), 12)).toEqual({
    surge: 1,
    unavailable: 1,
  });
  expect(rolloutLimits(strategy('Deployment', '', 'apps/v1beta1'), 12)).toEqual({
    surge: 3,
    unavailable: 3,
  });
  expect(strategy('DaemonSet', '', 'extensions/v1beta1').type).toBe('OnDelete');
  expect(strategy('StatefulSet', '', 'apps/v1beta1').type).toBe('OnDelete');
  expect(strategy('StatefulSet', '', 'apps/v1beta2').type).toBe('RollingUpdate');
});

it.each([
  ['Deployment', 'strategy: $X'],
  ['Deployment', 'strategy: {type: $X}'],
  ['Deployment', 'strategy: {rollingUpdate: $X}'],
  ['Deployment', rolling('maxSurge: $X')],
  ['Rollout', 'strategy: $X'],
  ['Rollout', 'strategy: {canary: $X}'],
  ['ReplicaSet', ''],
])('knows no strategy for %s {%s}', (kind, fields) => {
  expect(strategy(kind, fields)).toBeUndefined();
});

it.each([
  ['', 3, 3, true],
  ['', 4, 3, false],
  ['strategy: {type: Recreate}', 3, 0, false],
  [rolling('maxUnavailable: 5'), 3, 0, false],
  [rolling('maxSurge: 1, maxUnavailable: 0'), 0, 0, false],
])('Deployment {%s} of %i keeps %i, and needs room: %s', (fields, replicas, kept, needsRoom) => {
  expect(fewestAvailable(strategy('Deployment', fields), replicas)).toBe(kept);
  expect(needsRoomToSurge(strategy('Deployment', fields), replicas)).toBe(needsRoom);
});

it('can always take a first step', () => {
  const portion = fc.tuple(fc.nat(30), fc.constantFrom('', '%')).map((parts) => parts.join(''));
  fc.assert(
    fc.property(
      portion,
      portion,
      fc.integer({ min: 1, max: 9 }),
      (maxSurge, maxUnavailable, replicas) => {
        const fields = rolling(`maxSurge: ${maxSurge}, maxUnavailable: ${maxUnavailable}`);
        const { surge, unavailable } = rolloutLimits(strategy('Deployment', fields), replicas);
        expect(surge + unavailable).toBeGreaterThan(0);
      },
    ),
  );
});
