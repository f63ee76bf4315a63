import { expect, it } from 'vitest';
import { SourceFile } from '../../base/source-file.ts';
import { redactCodeLine } from './code-line.ts';

it.each([
  ['pm.max_children = 20;', 'pm.max_children = 20;'],
  ['pm.max_children = 20; ask hunter2', 'pm.max_children = 20;${redacted}'],
  ['env[KEY] = hunter;two', 'env[KEY] = ${redacted};${redacted}'],
])('shows the semicolon of %s, and not the comment that it starts', (text, shown) => {
  const line = { start: 0, end: text.length };
  expect(redactCodeLine(new SourceFile('www.conf', text), line, line)).toBe(shown);
});
