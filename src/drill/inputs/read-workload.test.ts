import { describe, expect, it } from 'vitest';
import { ingress, manifestWith, service, SERVING } from '../../../test/support/drill.ts';
import { drillFrontOf } from './front.ts';
import { readWorkload } from './read-workload.ts';

const read = (container, others = [], options = {}) =>
  readWorkload({
    drill: 'deploy',
    manifest: '-',
    stdin: manifestWith(container, { others }),
    ...options,
  });
const named = (name, containerPort = 8080) => ({ name, containerPort });

describe('the protocol of a manifest', () => {
  it.each([
    [undefined, SERVING, [service()]],
    ['grpc', { readinessProbe: { grpc: { port: 8080 } } }, []],
    ['grpc', { ports: [named('grpc-api')] }, []],
    [undefined, { ports: [named('grpc-web')] }, []],
    [undefined, { ports: [named('news')] }, []],
    ['h2', SERVING, [service({ appProtocol: 'kubernetes.io/h2c' })]],
    ['websocket', SERVING, [service({ appProtocol: 'kubernetes.io/ws' })]],
    ['none', { ports: [named('metrics')] }, [service({ name: 'metrics' })]],
    [undefined, { ports: [named('grpc', 9000), named('http')] }, []],
  ])('is %s for %j', async (protocol, container, others) => {
    expect((await read(container, others)).protocol).toBe(protocol);
  });

  it('sends the traffic to the port that speaks the chosen protocol, and not to metrics', async () => {
    const container = { ports: [named('metrics', 9090), named('api'), named('grpc', 9000)] };
    expect((await read(container)).port).toBe(8080);
    expect((await read(container, [], { protocol: 'grpc' })).port).toBe(9000);
  });
});

describe('the front of a manifest', () => {
  const alb = ingress('alb', { 'alb.ingress.kubernetes.io/target-type': 'ip' });

  it.each([
    [[], {}, { name: 'kube-proxy', keepsConnections: true, lagSeconds: 1 }],
    [[ingress('traefik')], {}, { name: 'Traefik', keepsConnections: false, lagSeconds: 2.5 }],
    [[alb], {}, { keepsConnections: false, lagSeconds: 15 }],
    [[alb], { lagSeconds: 3 }, { lagSeconds: 3 }],
    [[alb], { front: 'kube-proxy' }, { keepsConnections: true, lagSeconds: 1 }],
  ])('comes from %j and %j', async (routes, given, front) => {
    const { fronts } = await read(SERVING, [service(), ...routes]);
    expect(drillFrontOf(fronts, given)).toMatchObject(front);
  });
});

it.each([
  ['argoproj.io/v1alpha1', 'Rollout', { strategy: { canary: { maxSurge: 0 } } }, false],
  ['apps/v1', 'Deployment', { strategy: { rollingUpdate: { maxSurge: 0 } } }, false],
  ['apps/v1', 'StatefulSet', {}, true],
])('knows whether %s %s waits for an old pod to go', async (apiVersion, kind, own, waits) => {
  const labels = { app: 'web' };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'web', image: 'web' }] } };
  const spec = { replicas: 4, selector: { matchLabels: labels }, template, ...own };
  const stdin = JSON.stringify({ apiVersion, kind, metadata: { name: 'web' }, spec });
  expect(await read({}, [], { stdin })).toMatchObject({
    strategy: { maxSurge: { amount: 0 } },
    replacesInPlace: waits,
  });
});
