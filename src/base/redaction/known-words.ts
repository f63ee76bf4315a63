import { REDACTED } from '../placeholder.ts';

const WORD = /[\p{L}\p{N}_]+/gu;

/** Returns the words of a text, in lower case. */
export function wordsIn(text: string): Set<string> {
  return new Set(text.toLowerCase().match(WORD));
}

/** The words in which Go's libraries report faults in YAML, JSON, templates and files. */
export const GO_WORDING = `a after alias all allowed already an anchor and any are args argument array as
  at bad base64 be because been before beginning block bool boolean both but by byte call calling can
  cannot character characters closed colon column command comment connection contain context control
  converting could couldn data decode decoding defined denied did directory document does doesn duplicate empty
  end entry EOF error errors escape evaluate evaluating executing exist exit expected failed failure false field file
  find float float64 flow for format found from function get given Go got has have hexdecimal if illegal
  in incompatible indentation indicator input int int64 integer interface into invalid is it iterate its json key keys
  left line list load loading looking make malformed map mapping mappings match may missing more must name
  next nil no node non not nothing null number object of on one only open operand or out over parse parsing
  path permission pointer quoted range read reading referenced refused required right s scalar scanning seq
  sequence set should simple slice specified specify start status str stream string struct such syntax t tab
  than that the this to token too true type types unable unclosed undefined unexpected unknown unmarshal
  unmarshaling unmarshalling unsupported unterminated use used valid value values variable violates want was
  when which while with within wrong yaml`;

const POSITION =
  /(?<=\b(?:line|column|byte|status) )\d+|(?<=\.(?:ya?ml|tpl|txt|json)):\d+(?::\d+)?/g;

/**
 * Keeps of another program's error only words that are known to be no values, since it may quote
 * any of its input. Whatever stands between two spaces stays or goes as a whole.
 * @param names Global patterns for further parts to keep.
 */
export function keepKnownWords(
  text: string,
  isKnown: (word: string) => boolean,
  names: readonly RegExp[] = [],
): string {
  const blank = (rest: string, pattern: RegExp) => {
    let result = '';
    for (const { 0: match, index } of text.matchAll(pattern))
      result += rest.slice(result.length, index) + '.'.repeat(match.length);
    return result + rest.slice(result.length);
  };
  const unnamed = [POSITION, ...names].reduce(blank, text);
  return text
    .replaceAll(/\S+/g, (chunk, index: number) => {
      const words = unnamed.slice(index, index + chunk.length).match(WORD) ?? [];
      if (words.every(isKnown)) return chunk;
      const ending = /['"`)\]]{0,2}[:,;]?$/.exec(chunk.slice(-3))?.[0] ?? '';
      return `${/^['"`([]{0,2}/.exec(chunk)?.[0] ?? ''}${REDACTED}${ending}`;
    })
    .replaceAll(/\$\{redacted\}(?:\s+\$\{redacted\})+/g, () => REDACTED);
}
