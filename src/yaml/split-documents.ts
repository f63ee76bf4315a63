import type { Field } from '../base/field.ts';
import type { SourceFile } from '../base/source-file.ts';
import { Document } from './document.ts';
import { YamlError } from './events.ts';

const BLANK_OR_COMMENT = /^\s*(#|$)/;
const CR_AFTER_SEPARATOR =
  'its lines end in CR alone, so kubectl does not read what follows ---; save it with LF';

/** Splits a file as kubectl does: by text, before any parsing, so one bad document spoils no other. */
export function splitDocuments(file: SourceFile): Document[] {
  return splitJson(file) ?? splitYaml(file);
}

/**
 * Parses the first non-empty document, for files that hold only one, such as settings.
 * @throws DocumentError
 */
export function parseSingleDocument(file: SourceFile): Field {
  for (const document of splitDocuments(file)) {
    const root = document.parse();
    if (root.isSet) return root;
  }
  return new Document(file, 0, '').parse();
}

function splitYaml(file: SourceFile): Document[] {
  const { text } = file;
  const documents: Document[] = [];
  let start = 0;
  for (const { 0: line, index } of text.matchAll(/(?<![^\n])---[^\n]*/g)) {
    const rest = line.slice(3);
    // kubectl ends lines only at LF, so after a CR alone, whole documents stand on this line.
    const hidesMore = rest.includes('\r') && !holdsNothing(rest.slice(rest.indexOf('\r')));
    // kubectl gives the parser a file's first line even if it is a separator with a comment.
    if (hidesMore && index === 0 && BLANK_OR_COMMENT.test(rest)) continue;
    documents.push(...documentsIn(file, start, text.slice(start, index)));
    if (hidesMore || !BLANK_OR_COMMENT.test(rest)) {
      const reason = hidesMore ? CR_AFTER_SEPARATOR : 'only a comment may follow --- on its line';
      documents.push(new Document(file, index, line, new YamlError(reason, 0)));
    }
    start = index + line.length + 1;
  }
  documents.push(...documentsIn(file, start, text.slice(start)));
  return documents;
}

/** Markers that end a document for the YAML parser, and at which kubectl does not split. */
const FALSE_ENDS = [
  { sign: '\r---', find: separatorAfterCr, error: CR_AFTER_SEPARATOR },
  {
    sign: '...',
    find: (text: string) => text.search(/(?<![^\r\n])\.\.\.(?=\s|$)/),
    error: 'kubectl ignores what follows a ... line; use --- instead',
  },
];

/** A `---` with only comments above it starts the first document, and so ends none. */
function separatorAfterCr(text: string): number {
  const [first, second] = text.matchAll(/(?<=\r)---(?=\s|$)/g);
  return (first && holdsNothing(text.slice(0, first.index)) ? second : first)?.index ?? -1;
}

function holdsNothing(text: string): boolean {
  return text.split(/[\r\n]/).every((line) => BLANK_OR_COMMENT.test(line));
}

/** Turns any text after a false end into an error, because kubectl drops it silently. */
function documentsIn(file: SourceFile, start: number, text: string): Document[] {
  for (const { sign, find, error } of FALSE_ENDS) {
    const end = text.includes(sign) ? find(text) : -1;
    if (end === -1) continue;
    const document = new Document(file, start, text.slice(0, end));
    if (holdsNothing(text.slice(end + 3))) return [document];
    return [document, new Document(file, start + end, text.slice(end), new YamlError(error, 0))];
  }
  return [new Document(file, start, text)];
}

/** Splits one or more JSON objects in a row. Returns `undefined` if the file is anything else. */
function splitJson(file: SourceFile): Document[] | undefined {
  const { text } = file;
  if (!/^\s*\{\s*"/.test(text)) return undefined;
  const documents: Document[] = [];
  let depth = 0;
  let start = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (depth === 0) {
      if (character === '{') start = at;
      else if (character.trim() !== '') return undefined;
    }
    if (character === '"') at = closingQuote(text, at);
    else if (character === '{' || character === '[') depth++;
    else if ((character === '}' || character === ']') && --depth === 0) {
      documents.push(new Document(file, start, text.slice(start, at + 1)));
    }
  }
  return depth === 0 ? documents : undefined;
}

function closingQuote(text: string, opening: number): number {
  let at = opening + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at;
}
