import { expect, it } from 'vitest';
import { npmOfNodeTag, npmOfSpecifier, UNKNOWN_NPM } from './npm-versions.ts';

const versions = (releases) => releases.map(({ version }) => version);

it.each([
  ['14-alpine', '6'],
  ['dubnium', '6'],
  ['16.14', '7 to 8.5'],
  ['16', '8.6 to 9.6.6'],
  ['18.16.1', '8.6 to 9.6.6'],
  ['18.17-slim', '9.6.7 to 10.2.4'],
  ['18.19.1', '9.6.7 to 10.2.4'],
  ['hydrogen-alpine', '10.3 to 11.4'],
  ['20.11', '9.6.7 to 10.2.4'],
  ['20.12.0', '10.3 to 11.4'],
  ['22', '10.3 to 11.4'],
  ['24.7', '11.5'],
  ['24', '11.6 or later'],
  ['lts-alpine', '11.6 or later'],
  ['constructor', '11.6 or later'],
])('node:%s has npm %s today', (tag, version) => {
  expect(versions(npmOfNodeTag(tag, false).current)).toEqual([version]);
});

it('may have any npm that its tag ever had once a digest freezes it', () => {
  const ever = ['8.6 to 9.6.6', '9.6.7 to 10.2.4', '10.3 to 11.4'];
  expect(versions(npmOfNodeTag('20', false).ever)).toEqual(ever);
  expect(versions(npmOfNodeTag('20', true).current)).toEqual(ever);
});

it('does not know the npm of a moving tag that has stopped moving', () => {
  expect(npmOfNodeTag('lts', true)).toBe(UNKNOWN_NPM);
  expect(npmOfNodeTag('lts-buster', false)).toBe(UNKNOWN_NPM);
});

it.each([
  ['', '11.6 or later'],
  ['9', '9.6.7 to 10.2.4'],
  ['9.6.6', '8.6 to 9.6.6'],
  ['10.2.4', '9.6.7 to 10.2.4'],
  ['~10.2.0', '10.2.5'],
  ['^10.2.0', '10.3 to 11.4'],
  ['8.x', '8.6 to 9.6.6'],
])('npm@%s is %s', (specifier, version) => {
  expect(versions(npmOfSpecifier(specifier).current)).toEqual([version]);
});

it('does not guess at another tag', () => expect(npmOfSpecifier('next')).toBe(UNKNOWN_NPM));
