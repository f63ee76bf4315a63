import fc from 'fast-check';
import { expect, it } from 'vitest';
import { CREATIONS } from '../../../test/support/api-cases.ts';
import { generatedObjects } from '../../../test/support/generated-objects.ts';
import { kubeObject } from '../../../test/support/kube-object.ts';
import { objectsOf } from '../../../test/support/manifests.ts';
import { formatPath } from '../../base/field.ts';
import { rejectionsOf } from './validation.ts';

const pathsIn = (fragment: string | object) =>
  rejectionsOf(kubeObject(fragment)).map(({ field }) => formatPath(field.path));

it.each(CREATIONS)('$name: rejected is $isRejected', ({ yaml, isRejected }) => {
  expect(pathsIn(yaml)).toHaveLength(Number(isRejected));
});

it('points at each field that is wrong', () => {
  expect(
    pathsIn(`
      kind: Deployment
      spec:
        replicas: "2"
        template: {spec: {containers: [{name: web, resources: {requests: {cpu: 2}, limits: {cpu: 1}}}]}}`),
  ).toEqual(['spec.template.spec.containers[0].resources.requests.cpu', 'spec.replicas']);
});

it.each([
  'kind: Deployment\nspec: {replicas: "${N}", strategy: "${STRATEGY}"}',
  'kind: Deployment\nspec: {replicas: REPLICA_COUNT}',
  'kind: ConfigMap\nmetadata: {labels: {"${KEY}": a, b: "<version>"}}',
  'kind: PodDisruptionBudget\nspec: {selector: {matchExpressions: [{key: a, operator: In, values: $LIST}]}}',
  'kind: Deployment\nmetadata: {uid: a}\nspec: {replicas: -1}',
  'apiVersion: serving.knative.dev/v1\nkind: Service\nspec: {ports: 1}',
])('does not judge a placeholder, a live object or a custom resource: %j', (fragment) => {
  expect(pathsIn(fragment)).toEqual([]);
});

it('finds no fault in a valid object when any one value turns into a placeholder', () => {
  const faulted = generatedObjects(1, 300).flatMap((drawn) => {
    const object = kubeObject(drawn);
    if (rejectionsOf(object).length > 0) return [];
    return [...object.field.get('spec').descendants()].flatMap(({ parent, key, value, path }) => {
      parent.value[key] = '${VALUE}';
      const reasons = rejectionsOf(object).map(({ reason }) => `${formatPath(path)}: ${reason}`);
      parent.value[key] = value;
      return reasons;
    });
  });
  expect(faulted).toEqual([]);
});

it('points at or near a value of any type, wherever in an object it is put', () => {
  const valid = CREATIONS.filter(({ isRejected }) => !isRejected).map(
    ({ yaml }) => objectsOf(yaml)[0],
  );
  fc.assert(
    fc.property(
      fc.constantFrom(...valid),
      fc.nat(),
      fc.jsonValue({ maxDepth: 2 }),
      (object, at, value) => {
        const { field } = kubeObject(object);
        const places = [...field.descendants()].filter(({ path }) => path.length > 1);
        const { parent, key, path } = places[at % places.length];
        parent.value[key] = value;
        for (const faulty of pathsIn(field.value as object))
          expect(faulty).toMatch(new RegExp(`^${path[0]}`));
      },
    ),
  );
});
