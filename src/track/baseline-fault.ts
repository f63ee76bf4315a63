import type { BaselineEntry } from '../check/result.ts';

type Described = Pick<BaselineEntry, 'fault' | 'message'>;

/** Whether two findings of one rule on one object are about the same fault. */
export function isSameFault(a: Described, b: Described): boolean {
  if (a.fault !== undefined && b.fault !== undefined) return a.fault === b.fault;
  // Older baselines and results have no `fault`. Their wording may differ from today's, but they
  // must name the same fields, containers and keys.
  if (a.fault !== undefined) return quotesSameNames(a.fault, a.message, b.message);
  if (b.fault !== undefined) return quotesSameNames(b.fault, b.message, a.message);
  return withoutNumbers(a.message) === withoutNumbers(b.message);
}

/** Like `isSameFault`, for objects from one shared file, to which each unit gives its own names. */
export function isSameFaultRenamed(a: Described, b: Described): boolean {
  if (a.fault === undefined || b.fault === undefined) return true;
  return withoutNames(a.fault) === withoutNames(b.fault);
}

function quotesSameNames(fault: string, message: string, otherMessage: string): boolean {
  const [quoted, otherQuoted] = [new Set(wordsOf(message)), new Set(wordsOf(otherMessage))];
  return wordsOf(fault).every((word) => !quoted.has(word) || otherQuoted.has(word));
}

const wordsOf = (text: string) => text.match(/[\w-]+/g) ?? [];
const withoutNumbers = (text: string) => text.replaceAll(/(?<=^|[\s[])\d+(\.\d+)?/g, '0');
const withoutNames = (fault: string) => fault.replaceAll(/\[[^\]]*\]|=.*/g, '');
