// A line of YAML or JSON may be a template, a patch or one of many on a line, and need not parse.
// So its keys are shown, and of its other words those that are left in the redacted object.
import type { EmbeddedSpan } from '../../base/embedded.ts';
import type { Field } from '../../base/field.ts';
import { redactVariable } from '../../base/redaction/commands.ts';
import { wordsIn } from '../../base/redaction/known-words.ts';
import { Mask } from '../../base/redaction/mask.ts';
import { READ_FIELDS } from '../../kube/objects/read-fields.ts';
import { isQuotable, quotablePartOf, redactObject } from '../../kube/objects/redact.ts';
import { redactCodeLine } from './code-line.ts';

/** Says whether a word, which is given in lower case, may be shown. */
type WordTest = (word: string) => boolean;

const KEY = /(?<=^[\s-]*|[{,]\s*)(?:"[\w./-]+"(?=\s*:)|'?[\w./-]+'?(?=:(?:\s|$)))/g;
const PART = /\{\{.*?\}\}|(?<=^|\s)#.*|(?:\$\{\w+\}|\\.|[^\s"',[\]{}])+|[^]/g;

/** Whether a line is just a field that is read, which most are. It saves redacting the object. */
export function isPlainLine(text: string, field: Field): boolean {
  const [, key, value] = /^[ -]*([\w./-]+):(?: ([\w./:%-]+))?$/.exec(text) ?? [];
  if (key === undefined || value === undefined) return key !== undefined;
  const own = field.key === key ? field : field.get(key);
  return READ_FIELDS.has(key) && String(own.value) === value && isQuotable(own, objectAround(own));
}

export function redactManifestLine(text: string, isKnown: WordTest): string {
  return maskOfManifestLine(text, isKnown).render({ start: 0, end: text.length });
}

export function maskOfManifestLine(text: string, isKnown: WordTest): Mask {
  const mask = new Mask(text);
  const areKnown = (part: string) => [...wordsIn(part)].every(isKnown);
  for (const { 0: part, index } of text.matchAll(PART)) {
    const show = (length: number, from = 0) => mask.show(index + from, index + from + length);
    if (part.startsWith('#')) show(/^#\s*/.exec(part)?.[0].length ?? 0);
    else if (part.startsWith('{{')) {
      // An action is code, but for its strings, which may be defaults. Names of templates are code too.
      for (const { 0: code, index: at } of part.matchAll(
        /(?:include|template) "[\w.-]*"|BasePath ["`][\w./-]*["`]|"[^"]*"|`[^`]*`|[^]/g,
      ))
        if (!/^["`]./.test(code) || areKnown(code)) show(code.length, at);
    } else if (areKnown(part) || /^\$\{\w+\}$/.test(part)) show(part.length);
    else {
      const name = /^(-{0,2}[\w.-]+=|\/[\w./-]*\?)/.exec(part)?.[0] ?? '';
      if (areKnown(name)) show(name.length);
    }
  }
  for (const { 0: key, index } of text.matchAll(KEY))
    if (!isInString(text, index)) mask.show(index, index + key.length + 1);
  return mask;
}

/** A string may hold JSON or prose, of which nothing is a key of the manifest. */
function isInString(text: string, offset: number): boolean {
  return /["'#]/.test(text.slice(0, offset).replaceAll(/"(?:\\.|[^"\\])*"|'[^']*'/g, ''));
}

/** Returns the words that may be shown on the line of a marked field, or of a span within it. */
export function wordsShownWith(field: Field, span?: EmbeddedSpan): WordTest {
  const object = objectAround(field);
  // Every field of a node pool in the settings is read, so none is redacted.
  const texts = [textOf(object.key === 'pools' ? object.value : redactObject(object.value))];
  if (isQuotable(field, object)) texts.push(textOf(quotablePartOf(field.value, field)));
  else if (span)
    texts.push(redactCodeLine(span.file, span.file.lineAt(span.range.start), span.range, field));
  // An entry of a ConfigMap may be a variable that the model reads.
  else if (field.parent?.key === 'data' && object.get('kind').value === 'ConfigMap')
    texts.push(redactVariable(String(field.key), field.text() ?? ''));
  const words = wordsIn(texts.join(' '));
  return (word) => words.has(word);
}

/** Returns the object that holds a field. In a file with no objects, such as settings, that is its section. */
export function objectAround(field: Field): Field {
  let outermost = field;
  let object: Field | undefined;
  for (let each: Field | undefined = field; each; each = each.parent) {
    if (each.valueAt('kind') !== undefined && !Array.isArray(each.valueAt('items'))) object = each;
    if (each.parent) outermost = each;
  }
  return object ?? outermost;
}

function textOf(value: unknown): string {
  return JSON.stringify(value ?? '').replaceAll(/\\[nt]/g, ' ');
}
