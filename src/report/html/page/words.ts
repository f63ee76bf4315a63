import { type Child, html } from './dom.ts';

const NUMBERS = new Intl.NumberFormat('en');

export function figure(amount: number): string {
  return NUMBERS.format(amount);
}

export function count(amount: number, noun: string): string {
  return `${figure(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

/** Lets a name or a path wrap after its punctuation, so that a narrow screen need not break a word. */
export function breakable(text: string): Child {
  return text.split(/(?<=\w[/._:=])(?=[a-z])/i).map((part, at) => [at > 0 && html('wbr'), part]);
}

/** Renders a rule's sentence, in which backticks mark code. */
export function prose(text: string): Child {
  const parts = text.split('`');
  if (parts.length % 2 === 0) return breakable(text);
  return parts.map((part, at) =>
    at % 2 === 1 ? html('code', {}, breakable(part)) : breakable(part),
  );
}
