import { expect, it } from 'vitest';
import { fieldOf } from '../../base/field.ts';
import { liveProtocolOf } from './live-protocol.ts';

const labels = { app: 'web' };
const metadata = { name: 'web', namespace: 'shop' };
const container = {
  name: 'web',
  ports: [
    { name: 'http', containerPort: 8080 },
    { name: 'api', containerPort: 9000 },
  ],
};
const template = { metadata: { labels }, spec: { containers: [container] } };
const deployment = { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { template } };
const ports = [
  { port: 80, targetPort: 'http' },
  { port: 90, nodePort: 30_090, targetPort: 'api', appProtocol: 'grpc' },
];
const service = { apiVersion: 'v1', kind: 'Service', metadata, spec: { selector: labels, ports } };

it.each([
  ['http://web.invalid', {}, undefined],
  ['http://web.invalid:90', {}, 'grpc'],
  ['http://node.invalid:30090', {}, 'grpc'],
  ['https://shop.invalid', {}, undefined],
  ['https://shop.invalid', { port: 9000 }, 'grpc'],
])('takes %s with %j to speak %s', (url, given, protocol) => {
  expect(liveProtocolOf(fieldOf(deployment), [fieldOf(service)], new URL(url), given)).toBe(
    protocol,
  );
});
