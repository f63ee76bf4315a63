import { remembered } from './collections.ts';

const tokensOf = remembered(
  (pattern): readonly string[] => pattern.match(/\[[!^]?\]?[^\]]*\]|\\.|./gs) ?? [],
);

/** Matches a shell pattern, as `case` does. It never backtracks further than the last star. */
export function matchesShellPattern(text: string, pattern: string): boolean {
  const tokens = tokensOf(pattern);
  let [at, next, star, resumeAt] = [0, 0, -1, 0];
  while (at < text.length) {
    const token = tokens[next];
    if (token === '*') [star, resumeAt] = [next++, at];
    else if (token !== undefined && matchesOne(text.charAt(at), token))
      [at, next] = [at + 1, next + 1];
    else if (star === -1) return false;
    else [at, next] = [++resumeAt, star + 1];
  }
  return tokens.slice(next).every((token) => token === '*');
}

function matchesOne(character: string, token: string): boolean {
  if (token === '?') return true;
  if (!token.startsWith('[') || token.length === 1) return character === token.at(-1);
  const isNegated = /^\[[!^]/.test(token);
  const ranges = token.slice(isNegated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gs);
  return (
    [...ranges].some(([, low = '', high = low]) => low <= character && character <= high) !==
    isNegated
  );
}
