import { describe, expect, it } from 'vitest';
import { comparableName, type Version } from '../workspace/earlier/location.ts';
import { environmentOf } from './environment-name.ts';
import { parseUnitName, unitNameOf } from './unit-name.ts';

describe("a unit's name", () => {
  it.each([
    ['charts/web', undefined],
    ['charts/web', 'web in prod/east'],
    ['.', 'values-prod.yaml'],
    ['charts/web', 'values (1).yaml'],
    ['Copy (2)/web', undefined],
    ['Copy (2)/web (old)', 'values-prod.yaml'],
  ])('gives back the path %s and the label %s', (path, label) => {
    expect(parseUnitName(unitNameOf(path, label))).toEqual({ path, label });
  });

  it('names an environment by its whole label', () => {
    expect(environmentOf({ name: 'web (prod (eu).yaml)' })).toBe('prod (eu)');
  });

  it.each([
    ['web (old)', '.'],
    ['web (old) (prod.yaml)', '. (prod.yaml)'],
    ['web (old)/api (prod.yaml)', 'api (prod.yaml)'],
  ])('compares as in the other version if its folder has brackets: %s', (name, comparable) => {
    const version = { top: '/repository/web (old)', options: { cwd: '/repository' } } as Version;
    expect(comparableName(version, name)).toBe(comparable);
  });
});
