import { describe, expect, it } from 'vitest';
import { fieldOf, kubeObject, podOf } from '../../../test/support/kube-object.ts';
import { quotaChargeOf, readQuotaLimits, tightestQuota } from '../objects/quota.ts';
import {
  multiplyResources,
  NO_DEFAULTS,
  podResourceRequirements,
  readContainerDefaults,
  readResources,
} from './resources.ts';

const amounts = (entries: string) => readResources(fieldOf(`{${entries}}`));
const asks = (cpu: number, more = '') => `{resources: {requests: {cpu: ${cpu}}}, ${more}}`;
const sidecar = (cpu: number) => asks(cpu, 'restartPolicy: Always');
const main = (...resources: string[]) =>
  `containers: [${resources.map((each) => `{resources: {${each}}}`).join()}]`;

describe('podRequirements', () => {
  it.each([
    ['sums containers', `containers: [${asks(0.1)}, ${asks(0.2)}]`, 'cpu: 300m', ''],
    ['copies a limit to its request', main('limits: {cpu: 2}'), 'cpu: 2', 'cpu: 2'],
    [
      'takes the largest init container',
      `containers: [${asks(1)}], initContainers: [${asks(3)}, ${asks(2)}]`,
      'cpu: 3',
      '',
    ],
    ['adds sidecars', `containers: [${asks(1)}], initContainers: [${sidecar(2)}]`, 'cpu: 3', ''],
    [
      'adds only earlier sidecars to an init container',
      `initContainers: [${sidecar(1)}, ${asks(5)}, ${sidecar(2)}]`,
      'cpu: 6',
      '',
    ],
    [
      'adds overhead to requests, and to limits that are set',
      `${main('limits: {cpu: 1}')}, overhead: {cpu: 1, memory: 1Mi}`,
      'cpu: 2, memory: 1Mi',
      'cpu: 2',
    ],
    [
      'lets the pod replace what it names',
      `${main('requests: {cpu: 1, memory: 1Gi}')}, resources: {requests: {cpu: 4}}`,
      'cpu: 4, memory: 1Gi',
      '',
    ],
    [
      "requests the containers' total, or else the pod's limit",
      `${main('requests: {cpu: 1}')}, resources: {limits: {cpu: 4, memory: 1Gi}}`,
      'cpu: 1, memory: 1Gi',
      'cpu: 4, memory: 1Gi',
    ],
  ])('%s', (_name, fields, requests, limits) => {
    expect(podResourceRequirements(podOf(fields), NO_DEFAULTS)).toEqual({
      requests: amounts(requests),
      limits: amounts(limits),
    });
  });

  it.each([
    ['defaultRequest: {cpu: 100m}', main('limits: {cpu: 2}'), 'cpu: 2', 'cpu: 2'],
    ['defaultRequest: {cpu: 100m}, default: {cpu: 1}', main('', ''), 'cpu: 200m', 'cpu: 2'],
    ['max: {cpu: 2}, min: {cpu: 1}', main(''), 'cpu: 2', 'cpu: 2'],
    ['min: {cpu: 1}', main(''), 'cpu: 1', ''],
    [
      'defaultRequest: {ephemeral-storage: 1Gi}',
      `${main('requests: {ephemeral-storage: 2Gi}', '')}, resources: {limits: {cpu: 1}}`,
      'cpu: 1, ephemeral-storage: 3Gi',
      'cpu: 1',
    ],
  ])('under a LimitRange with {%s}, {%s} requests {%s}', (range, fields, requests, limits) => {
    const defaults = readContainerDefaults([
      kubeObject(
        `kind: LimitRange\nspec: {limits: [{type: Pod, max: {memory: 1}}, {type: Container, ${range}}]}`,
      ),
    ]);
    expect(podResourceRequirements(podOf(fields), defaults)).toEqual({
      requests: amounts(requests),
      limits: amounts(limits),
    });
  });
});

describe('tightestQuota', () => {
  const charge = quotaChargeOf({ requests: amounts('cpu: 100m'), limits: amounts('memory: 1Gi') });

  it.each([
    ['hard: {pods: 3}', ['pods', 1]],
    ['hard: {count/pods: 1}', ['count/pods', 0]],
    ['hard: {pods: 9, cpu: 0.3}', ['cpu', 1]],
    ['hard: {requests.cpu: 299m}', ['requests.cpu', 0]],
    ['hard: {limits.memory: 4Gi, limits.cpu: 0}', ['limits.memory', 2]],
    ['hard: {pods: $N}', undefined],
    ['hard: {pods: 1}, scopes: [BestEffort]', undefined],
  ])('with two pods under {%s}, leaves %j', (fields, expected) => {
    const limits = readQuotaLimits(kubeObject(`kind: ResourceQuota\nspec: {${fields}}`));
    const room = tightestQuota(limits, multiplyResources(charge, 2), charge);
    expect(room && [room.limit.name, room.pods]).toEqual(expected);
  });
});
