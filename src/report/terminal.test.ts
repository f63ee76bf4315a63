import { describe, expect, it } from 'vitest';
import { Terminal } from './terminal.ts';

describe('wrapping', () => {
  it('keeps each number with its unit, at any width', () => {
    const text = 'It sleeps 5 s, waits 2 min 10 s or 1 h, is 2.5 ms late, and runs for 90 minutes.';
    for (let width = 1; width <= text.length; width++) {
      const lines = new Terminal(width).wrap(text);
      expect(lines.join(' ')).toBe(text);
      expect(lines.filter((line) => /\d$/.test(line))).toEqual([]);
    }
  });

  it('still breaks before a word that only begins like a unit', () => {
    expect(new Terminal(7).wrap('runs 5 sidecars')).toEqual(['runs 5', 'sidecars']);
  });
});
