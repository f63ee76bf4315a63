import { expect, it } from 'vitest';
import { project } from '../../test/support/project.ts';
import { loadWith } from '../../test/support/sources.ts';
import { fieldOf } from '../base/field.ts';
import { InputError } from '../base/problem.ts';
import { Unseen } from '../base/unseen.ts';
import { objectsIn } from '../sources/objects.ts';

const link = (name, spec = {}) => ({
  apiVersion: 'example.com/v1',
  kind: 'Link',
  metadata: { name },
  spec,
});

/** Each Link leads to the job of its name, which renders the Links that `targets` lists for it. */
async function load(start, targets) {
  const runs = [];
  const source = {
    follow({ name, field }) {
      if (name === 'remote') return [new Unseen('release-not-followed', 'Remote links', name)];
      const render = async () => {
        runs.push(name);
        if (name === 'broken') throw new InputError('It does not render.');
        const objects = (targets[name] ?? []).flatMap((each) =>
          objectsIn(fieldOf(each), 'default', () => expect.unreachable()),
        );
        return [{ name, objects }];
      };
      return [
        { key: name, supersedes: field.get('spec', 'replaces').texts(), uses: () => false, render },
      ];
    },
  };
  const loaded = await loadWith(
    source,
    project({ 'links.json': start.map((each) => JSON.stringify(each)).join('\n') }),
  );
  return { ...loaded, runs, names: loaded.units.map(({ name }) => name) };
}

it('renders what a render leads to, to any depth', async () => {
  const { names } = await load([link('a')], { a: [link('b')], b: [link('c')] });
  expect(names).toEqual(['.', 'a', 'b', 'c']);
});

it('runs each job once, however many objects lead to it, and ends a cycle', async () => {
  const { runs } = await load([link('a'), link('b')], {
    a: [link('c'), link('a')],
    b: [link('c')],
    c: [link('b')],
  });
  expect(runs).toEqual(['a', 'b', 'c']);
});

it('does not run a job that is already superseded', async () => {
  const { runs } = await load([link('a'), link('b', { replaces: ['a'] })], {});
  expect(runs).toEqual(['b']);
});

it('drops a job that is superseded later, with its problems and all that only it led to', async () => {
  const { names, problems } = await load([link('a'), link('b')], {
    a: [link('broken'), link('d')],
    b: [link('c', { replaces: ['a'] })],
  });
  expect([names, problems]).toEqual([['.', 'b', 'c'], []]);
});

it('keeps the replacement that a job itself leads to, as when a chart deploys itself', async () => {
  const { names } = await load([link('a')], {
    a: [link('b')],
    b: [link('c', { replaces: ['a'] })],
  });
  expect(names).toEqual(['.', 'b', 'c']);
});

it('brings a job back if its replacement is dropped', async () => {
  const { names } = await load([link('a'), link('b'), link('c')], {
    a: [link('b1', { replaces: ['b'] })],
    c: [link('c1')],
    c1: [link('a1', { replaces: ['a'] })],
  });
  expect(names).toEqual(['.', 'b', 'c', 'c1', 'a1']);
});

it('goes on past a job that fails, and keeps what was not followed with its unit', async () => {
  const { names, problems, units } = await load([link('broken'), link('a'), link('remote')], {});
  expect([names, problems]).toEqual([['.', 'a'], [{ message: 'It does not render.' }]]);
  expect(units[0].notFollowed).toMatchObject([{ subject: 'remote' }]);
});

it('refuses copies that multiply without rendering each of them', async () => {
  let runs = 0;
  const source = {
    follow: ({ name }) => [
      {
        key: name,
        supersedes: ['the chart'],
        mayDeploy: true,
        uses: () => false,
        async render() {
          runs++;
          const objects = ['a', 'b', 'c'].flatMap((suffix) =>
            objectsIn(fieldOf(link(name + suffix)), 'default', () => expect.unreachable()),
          );
          return [{ name, objects }];
        },
      },
    ],
  };
  const { problems } = await loadWith(source, project({ 'links.json': JSON.stringify(link('a')) }));
  expect(problems).toMatchObject([{ message: expect.stringContaining('levels deep') }]);
  expect(runs).toBeLessThan(20);
});
