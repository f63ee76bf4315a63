import { expect, it } from 'vitest';
import { UPDATES } from '../../../test/support/api-cases.ts';
import { kubeObject } from '../../../test/support/kube-object.ts';
import { formatPath } from '../../base/field.ts';
import { immutableChanges } from './immutable.ts';

const changes = (before: string, after: string) =>
  immutableChanges(kubeObject(before), kubeObject(after));

it.each(UPDATES)('$name: rejected is $isRejected', ({ before, after, isRejected }) => {
  expect(changes(before, after)).toHaveLength(Number(isRejected));
  expect(changes(after, after)).toEqual([]);
});

const job = (image: string) =>
  `kind: Job\nspec: {template: {spec: {containers: [{name: web, image: "${image}"}]}}}`;

it('names what is fixed, and points at the innermost difference', () => {
  const [{ field, ...change }] = changes(job('a:1'), job('a:2'));
  expect(change).toEqual({ what: 'spec.template', before: 'a:1', after: 'a:2' });
  expect(formatPath(field.path)).toBe('spec.template.spec.containers[0].image');
});

it('concludes nothing from a placeholder', () => {
  expect(changes(job('a:1'), job('a:${TAG}'))).toEqual([]);
  expect(
    changes('kind: Deployment', 'kind: Deployment\nspec: {selector: {matchLabels: {app: $APP}}}'),
  ).toEqual([]);
});

it('compares with the selector that an old API version copied from the labels', () => {
  const old = (labels: string) =>
    `apiVersion: extensions/v1beta1\nkind: Deployment\nspec: {selector: null, template: {metadata: {labels: ${labels}}}}`;
  expect(changes(old('{app: web}'), 'kind: Deployment')).toEqual([]);
  expect(changes(old('{app: web, v: a}'), 'kind: Deployment')).toMatchObject([
    { what: 'spec.selector', before: 'app=web,v=a', after: 'app=web' },
  ]);
});
