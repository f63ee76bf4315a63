import { expect, it } from 'vitest';
import { SourceFile } from '../base/source-file.ts';
import { lastOf, parseIni } from './ini.ts';
import { textOfFile } from './text.ts';

const parsed = (text: string) => parseIni(textOfFile(new SourceFile('a.ini', text)));

it.each([
  ['a = 1', '1'],
  ['a=x=y\r\n', 'x=y'],
  ['a = 1 ; why', '1'],
  ['a = ; nothing', ''],
  ['a = one;two', 'one;two'],
  ['a = "x ; y" ; why', 'x ; y'],
  [`a = "it's"`, "it's"],
  ['a = "x" "y"', '"x" "y"'],
  ['a = 1\n;a = 2\n  # a = 3', '1'],
  ['a = 1\na = 2', '2'],
])('reads %j as %j', (text, value) => {
  expect(lastOf(parsed(text), 'a')?.value).toBe(value);
});

it('gives each setting its section', () => {
  expect(parsed('a = 1\n[ www ] ; main\nenv[B] = 2\nflag')).toMatchObject([
    { section: '', key: 'a' },
    { section: 'www', key: 'env[B]' },
  ]);
});
