import { describe, expect, it } from 'vitest';
import { envsubst } from './envsubst.ts';

const VALUES: Record<string, string> = { A: 'web', PATH: 'a/b/c.tar.gz', UP: 'WEB' };
const lookup = (name: string) => (name === 'SECRET' ? undefined : (VALUES[name] ?? ''));

describe('envsubst', () => {
  it.each([
    ['${A}-$A-$${A}-$$', 'web-$A-${A}-$'],
    ['${NONE}', ''],
    ['${NONE:=3} ${NONE:-a:b} ${NONE=${A}} ${A:=x} ${A:+x}', '3 a:b web web web'],
    ['${A^} ${A^^} ${UP,} ${UP,,} ${#A}', 'Web WEB wEB web 3'],
    ['${A:1} ${A:0:2} ${A:9}', 'eb we '],
    ['${PATH#*/} ${PATH##*/} ${PATH%.*} ${PATH%%.*}', 'b/c.tar.gz c.tar.gz a/b/c.tar a/b/c'],
    ['${PATH/./-} ${PATH//\\//_} ${A/#w/W} ${A/%b/}', 'a/b/c-tar.gz a_b_c.tar.gz Web we'],
    ['${A:=${SECRET}}', 'web'],
  ])('expands %s', (text, expanded) => {
    expect(envsubst(text, lookup)).toEqual({ text: expanded, isKnown: true });
  });

  it.each([
    ['${SECRET:=1}-${A}', '${SECRET}-web'],
    ['${NONE:=${SECRET}}', '${NONE}'],
    ['${A', '${A'],
    ['${a.b}', '${a.b}'],
  ])('leaves %s open', (text, expanded) => {
    expect(envsubst(text, lookup)).toEqual({ text: expanded, isKnown: false });
  });
});
