// A line such as `labels:` says nothing without what stands below it. That is taken from the object
// as it is deployed, since the next lines of a template or a base may not hold it.
import { Field, isMapping } from '../../base/field.ts';
import { REDACTED } from '../../base/placeholder.ts';
import { wordsIn } from '../../base/redaction/known-words.ts';
import { count } from '../../base/words.ts';
import { redactedPartOf } from '../../kube/objects/redact.ts';
import type { Mark } from '../../rules/rule.ts';
import { objectAround } from './manifest-line.ts';

const MOST_LINES = 8;
const LONGEST_LINE = 120;
/** A nested mapping or list up to this length takes one line. */
const LONGEST_IN_BRACKETS = 48;

/**
 * Returns as lines of YAML what a marked field holds and its own line does not show.
 * @param line The marked line, as it is shown.
 * @param marks All marks of the finding, which tell the entries that matter among many.
 */
export function entriesOf(marked: Field, line: string, marks: readonly Mark[]): string[] {
  let field = marked;
  while (!field.isSet && field.parent) field = field.parent;
  const key = /^[\s-]*["']?([\w./-]+)["']?:/.exec(line)?.[1];
  const isScalar = typeof field.value !== 'object';
  if (
    isObjectPodOrContainer(field) ||
    (isScalar && (field.key === key || !line.trimEnd().endsWith(':')))
  )
    return [];
  const object = objectAround(field);
  if (field === object || object.valueAt('kind') === undefined) return [];
  const value = redactedPartOf(field, object);
  if (value === undefined || value === REDACTED) return [];

  const onLine = wordsIn(line);
  const isOnLine = (entry: readonly string[]) =>
    [...wordsIn(entry.join(' '))].every((word) => onLine.has(word));
  const all = linesOfEach(belowKey(key, field, value));
  // An item of a list begins on the marked line, and any other line has all of a value or none.
  const entries = typeof field.key === 'number' ? all.filter((entry) => !isOnLine(entry)) : all;
  if (entries.every(isOnLine)) return [];
  const lines = entries.flat();
  if (lines.length <= MOST_LINES) return lines.map(shortened);
  // Where the marked field is missing, none of its many neighbours tells more than another.
  return marked.isSet ? mostTelling(entries, topicOf(marks, marked)).map(shortened) : [];
}

/** A mark on an object, a pod or a container only says which one is meant. */
function isObjectPodOrContainer({ key, parent }: Field): boolean {
  if (typeof key === 'number') return /^(initC|c)ontainers$/.test(String(parent?.key));
  return key === undefined || key === 'spec' || key === 'template' || key === 'metadata';
}

/** A template may only have the line of a key further up, so the keys between the two are put back. */
function belowKey(key: string | undefined, field: Field, value: unknown): unknown {
  let nested = value;
  for (let each = field; each.parent && each.key !== undefined; each = each.parent) {
    if (each.key === key) return nested;
    if (typeof each.key === 'number' && key !== undefined && each.valueAt(key) !== undefined) break;
    nested = typeof each.key === 'number' ? [nested] : { [each.key]: nested };
  }
  return value;
}

/** Returns the lines of each entry or item. */
function linesOfEach(value: unknown): string[][] {
  if (Array.isArray(value))
    return value.map((item) =>
      (isMapping(item) && Object.keys(item).length > 0
        ? linesOfEach(item).flat()
        : [inBrackets(item)]
      ).map((text, at) => `${at === 0 ? '-' : ' '} ${text}`),
    );
  if (!isMapping(value)) return [];
  return Object.entries(value).map(([key, child]) => {
    const brief = inBrackets(child);
    return typeof child !== 'object' || brief.length <= LONGEST_IN_BRACKETS
      ? [`${key}: ${brief}`]
      : [`${key}:`, ...linesOfEach(child).flatMap((lines) => lines.map((text) => `  ${text}`))];
  });
}

function inBrackets(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inBrackets).join(', ')}]`;
  if (isMapping(value)) {
    const entries = Object.entries(value).map(([key, child]) => `${key}: ${inBrackets(child)}`);
    return `{${entries.join(', ')}}`;
  }
  if (typeof value !== 'string') return JSON.stringify(value ?? null);
  const isPlain =
    value === REDACTED ||
    (/^[\w/][\w./%@=:-]*$/.test(value) && !/^(true|false|null|[\d.]+)$/.test(value));
  return isPlain ? value : JSON.stringify(value);
}

/** Returns the words of a finding's labels and of its other fields. They only rank, and are not shown. */
function topicOf(marks: readonly Mark[], marked: Field): Set<string> {
  const others = marks.flatMap(({ at }) =>
    at instanceof Field && at !== marked && !isObjectPodOrContainer(at) ? [at.key, at.value] : [],
  );
  return wordsIn(JSON.stringify([marks.map(({ label }) => label), others]));
}

/** Keeps, in their order, the entries that share most of their words with the topic. */
function mostTelling(entries: readonly string[][], topic: ReadonlySet<string>): string[] {
  const ranked = entries
    .map((lines) => {
      const words = [...wordsIn(lines.join(' '))];
      return { lines, share: words.filter((word) => topic.has(word)).length / (words.length || 1) };
    })
    .toSorted((a, b) => b.share - a.share);
  const kept = new Set<string[]>();
  let room = MOST_LINES;
  for (const { lines } of ranked) {
    if (kept.size > 0 && lines.length > room) break;
    kept.add(lines);
    room -= lines.length;
  }
  // One entry, such as a term of an affinity, may take more room, since half of it would mislead.
  const shown = entries.flatMap((lines) => (kept.has(lines) ? lines : [])).slice(0, 2 * MOST_LINES);
  const rest = entries.flat().length - shown.length;
  return rest > 0 ? [...shown, `… ${count(rest, 'more line')}`] : shown;
}

function shortened(line: string): string {
  return line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE - 1)}…` : line;
}
