import { expect, it } from 'vitest';
import { lineWithoutCredentials } from './credentials.ts';

it.each([
  'ENV API_TOKEN s3cr3t and more',
  'ARG NPM_TOKEN="s3cr3t"',
  'CMD ["server", "--password", "s3cr3t"]',
  'args: [--token, s3cr3t]',
  'env: [{ name: A_SECRET, value: "s3cr3t}" }]',
  '{"value":"s3cr3t","name":"DB_PASS"}',
  '- { value: s3cr3t, na',
  'mysql -ps3cr3t',
])('masks the line %s', (line) => {
  expect(lineWithoutCredentials(line)).not.toContain('s3cr3t');
});

it.each([
  '  - key: node-role.kubernetes.io/master',
  'topologyKey: kubernetes.io/hostname',
  'fastcgi_pass 127.0.0.1:9000;',
  '- { key: dedicated, value: batch, effect: NoSchedule }',
  'env: [{ name: PORT, value: "80" }]',
  'image: example.com/token-service:1',
  'image: example.com/auth:1.2',
  'name: auth',
])('leaves the line %s', (line) => {
  expect(lineWithoutCredentials(line)).toBe(line);
});
