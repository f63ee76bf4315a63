import { dump } from 'js-yaml';
import { expect, it } from 'vitest';
import { diffYaml } from './yaml-diff.ts';

const container = (name: string, args = ['a']) => ({ args, image: 'same', name });
const [web, init] = [container('web'), container('init')];
const proxy = container('proxy', ['a', 'b', 'c', 'd', 'e', 'f', 'g']);
const changesOf = (before: object, after: object) =>
  diffYaml(dump(before, { noRefs: true }), dump(after, { noRefs: true }))
    .filter(({ added, removed }) => added || removed)
    .map(({ added, value }) => [added ? '+' : '-', value]);
const asItem = (item: object) => dump({ list: [item] }).replace('list:\n', '');

it.each([[[web, proxy]], [[proxy, web]]])('shows a moved container whole', (containers) => {
  expect(
    changesOf(
      { containers, initContainers: [init] },
      { containers: [web], initContainers: [init, proxy] },
    ),
  ).toEqual([
    ['-', asItem(proxy)],
    ['+', asItem(proxy)],
  ]);
});

it("shows only the line that changes, even if it is an item's first", () => {
  const spread = (maxSkew: number) => ({ spread: [{ maxSkew, topologyKey: 'zone' }] });
  expect(changesOf(spread(1), spread(2))).toEqual([
    ['-', '  - maxSkew: 1\n'],
    ['+', '  - maxSkew: 2\n'],
  ]);
});
