import { expect, it } from 'vitest';
import { kubeObject } from '../../../test/support/kube-object.ts';
import { ObjectTable } from './object-table.ts';

const configMap = (metadata, apiVersion = 'v1') =>
  kubeObject({ apiVersion, kind: 'ConfigMap', metadata });

it('puts a later manifest in the place of the earlier one', () => {
  const [first, other, second] = ['a', 'b', 'a'].map((name) => configMap({ name }));
  const table = new ObjectTable();
  const replaced = [];
  const kept = table.apply([first, other, second], (...pair) => replaced.push(...pair));
  expect(kept).toHaveLength(2);
  expect(kept[0]).toBe(second);
  expect(replaced[0]).toBe(first);
  expect(table.find('ConfigMap', 'default', 'a')).toBe(second);
});

it('keeps apart namespaces, groups and generated names', () => {
  const objects = [
    configMap({ name: 'a' }),
    configMap({ name: 'a', namespace: 'shop' }),
    configMap({ name: 'a' }, 'example.com/v1'),
    configMap({ generateName: 'a' }),
    configMap({ generateName: 'a' }),
  ];
  const table = new ObjectTable();
  expect(table.apply(objects)).toHaveLength(objects.length);
  expect(table.find('ConfigMap', 'default', 'a')).toBe(objects[0]);
});
