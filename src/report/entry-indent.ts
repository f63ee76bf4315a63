/** Returns the spaces that put an excerpt's entries where YAML would have them below its line. */
export function indentOfEntries(line: string): string {
  const lead = /^[ -]*/.exec(line)?.[0] ?? '';
  // The further entries of an item stand below its first, and those of a key further in.
  const isItem = lead.includes('-') && !line.trimEnd().endsWith(':');
  return ' '.repeat(lead.length + (isItem ? 0 : 2));
}
