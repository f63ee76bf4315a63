import { describe, expect, it } from 'vitest';
import { kubeObject } from '../../../test/support/kube-object.ts';
import { readAutoscaler } from './autoscaler.ts';
import { replicasWanted, scalingSteps } from './autoscaling.ts';

describe('replicasWanted', () => {
  it.each([
    [4, 100, 50, 8],
    [3, 70, 50, 5],
    [10, 55, 50, 10],
    [10, 45, 50, 10],
    [10, 56, 50, 12],
    [10, 44, 50, 9],
    [10, 55.9, 50, 10],
    [4, 0, 50, 0],
  ])('%i replicas at %d against %i call for %i', (current, utilisation, target, wanted) => {
    expect(replicasWanted(current, utilisation, target)).toBe(wanted);
  });
});

const stepsOf = (spec: string, from: number, percent: number, kind = 'HorizontalPodAutoscaler') =>
  scalingSteps(
    readAutoscaler(kubeObject(`{kind: ${kind}, spec: {${spec}}}`)),
    from,
    percent,
    50,
  ).map(({ replicas, atSeconds }) => `${replicas}@${atSeconds}`);
const policies = (direction: string, more = '') =>
  `behavior: {${direction}: {policies: [{type: Pods, value: 1, periodSeconds: 60}, {type: Percent, value: 50, periodSeconds: 30}], ${more}}}`;

describe('scalingSteps, against a target of 50% and a maximum of 10', () => {
  it.each([
    ['within the tolerance', '', 4, 54, []],
    ['no behavior: to 4, then double', '', 1, 500, ['4@15', '8@30', '10@45']],
    ['an empty behavior: 4 more, or double', 'behavior: {}', 1, 500, ['5@15', '10@30']],
    ['at the maximum', '', 10, 500, []],
    ['down after five minutes', '', 8, 25, ['4@300']],
    ['down to the minimum', 'minReplicas: 3', 8, 0, ['3@300']],
    ['never down to zero', 'minReplicas: 0', 2, 0, ['1@300']],
    ['below the minimum, at once', 'minReplicas: 3', 1, 150, ['3@15']],
    ['above the maximum, at once', '', 20, 100, ['10@15']],
    ['off for a target at zero', 'minReplicas: 2', 0, 100, []],
    ['the faster policy', policies('scaleUp'), 4, 100, ['6@15', '8@45']],
    ['the slower policy', policies('scaleUp', 'selectPolicy: Min'), 4, 75, ['5@15', '6@75']],
    ['a disabled direction', policies('scaleDown', 'selectPolicy: Disabled'), 8, 10, []],
    ['a share that rounds towards fewer', policies('scaleDown'), 5, 10, ['2@300', '1@330']],
    [
      'a window of its own',
      'behavior: {scaleUp: {stabilizationWindowSeconds: 60}}',
      2,
      100,
      ['4@60'],
    ],
    ['a tolerance of its own', 'behavior: {scaleUp: {tolerance: 0.05}}', 4, 54, ['5@15']],
  ])('%s', (_name, spec, from, percent, steps) => {
    expect(stepsOf(spec, from, percent)).toEqual(steps);
  });

  it("reads KEDA's behavior", () => {
    const spec = 'advanced: {horizontalPodAutoscalerConfig: {behavior: {}}}';
    expect(stepsOf(spec, 1, 250, 'ScaledObject')).toEqual(['5@15']);
  });

  it('gives up on a way that would take years', () => {
    const spec = `maxReplicas: "\${MAX}", ${policies('scaleUp', 'selectPolicy: Min')}`;
    expect(stepsOf(spec, 5000, 100_000)).toHaveLength(1000);
  });
});
