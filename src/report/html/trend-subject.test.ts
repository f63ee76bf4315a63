import { expect, it } from 'vitest';
import { trendSubjectOf } from './trend-subject.ts';

it.each([
  [{}, 'all owners'],
  [{ owner: 'payments' }, 'payments'],
  [{ environment: 'prod' }, 'all owners, in every environment (not only prod)'],
  [
    { owner: 'payments', environment: 'prod', namespace: 'shop' },
    'payments, in every environment (not only prod) and every namespace (not only shop)',
  ],
])('says what the trend covers under the filters %j', (filters, subject) => {
  expect(trendSubjectOf(filters)).toBe(subject);
});
