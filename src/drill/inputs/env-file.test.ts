import { expect, it } from 'vitest';
import { project } from '../../../test/support/project.ts';
import { readEnvFiles } from './env-file.ts';

const read = (text) => readEnvFiles(['.env'], project({ '.env': text }));

it.each([
  ['blank and indented lines', 'A=1\n \n\tB=2\n  # C=3\n# D=4', { A: '1', B: '2' }],
  ['a name alone', 'A\nB=2', { B: '2' }],
  ['export, and spaces', 'export  A = 1 \r\nB=\rC= # none', { A: '1', B: '', C: '' }],
  ['remarks', 'A=x#y # why\nB="x # y" # why', { A: 'x#y', B: 'x # y' }],
  ['several lines', 'A="x\r\nB=y"\nC=\'\\n\n\'', { A: 'x\nB=y', C: '\\n\n' }],
  ['escapes', String.raw`A="say \"x\"\n\d"`, { A: 'say "x"\n\\d' }],
  ['what it does not expand', 'A={"b":"$C"}', { A: '{"b":"$C"}' }],
])('reads %s', (_title, text, variables) => expect(read(text)).toEqual(variables));

it.each(['B: hidden', 'B="hidden\nC=3', 'B=hid\0den'])('names the line of %j', (line) => {
  expect(() => read(`A=1\n${line}`)).toThrow(/^Line 2 is not NAME=value\. (?!.*hid)/);
});
