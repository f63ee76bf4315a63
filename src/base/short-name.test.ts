import { expect, it } from 'vitest';
import { shortName, withoutDomain } from './short-name.ts';

it.each([
  ['ip-10-0-38-113.eu-central-1.compute.internal', 'ip-10-0-38-113'],
  ['10.120.130.140', '10.120.130.140'],
  ['a.b.local', 'a.b.local'],
  ['web-v1.2-7d9f8b6c5-x2x9z', 'web-v1.2-7d9f8b6c5-x2x9z'],
])('gives the node %s as %s where there is little room', (name, short) => {
  expect(withoutDomain(name, 10)).toBe(short);
});

it.each([
  ['customer-notification-postgresql-0', 'customer…postgresql-0'],
  ['storefront-recommendations-7d9f8b6c5-x2x9z', 'storefront…x2x9z'],
  ['a'.repeat(40), `${'a'.repeat(14)}…${'a'.repeat(13)}`],
])('shortens %s between its words, if it has any', (name, short) => {
  expect(shortName(name, 28)).toBe(short);
});
