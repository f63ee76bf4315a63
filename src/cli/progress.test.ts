import { expect, it } from 'vitest';
import { statusLine } from './progress.ts';

function shown(text: string, output: { isTTY?: boolean; columns?: number }): string {
  let written = '';
  statusLine({ ...output, write: (each) => (written += each) })(text);
  return written.replace('\r\u001b[2K', '');
}

it('keeps a status to one line of a terminal', () => {
  expect(shown('one\ntwo three', { isTTY: true, columns: 8 })).toBe('one two');
  expect(shown('3 lost', { isTTY: true, columns: 0 })).toBe('3 lost');
  expect(shown('3 lost', {})).toBe('');
});
