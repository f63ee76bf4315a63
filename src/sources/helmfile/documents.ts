import { isPair, isScalar, parseDocument, visit } from 'yaml';
import { Field, type Origin } from '../../base/field.ts';
import { InputError } from '../../base/problem.ts';
import { SourceFile } from '../../base/source-file.ts';
import { Document, DocumentError } from '../../yaml/document.ts';
import { resolvePlainScalar } from '../../yaml/scalar.ts';

const SETTINGS = new Set<unknown>(['set', 'setString', 'setTemplate']);
const SWITCHES = new Set<unknown>(['installed', 'oci']);

/** Splits a state file as helmfile does, before any template in it is evaluated. */
export function partsOf(file: SourceFile): Document[] {
  let start = 0;
  return file.text.split(/(?<=\n---\r?\n)/).map((text) => {
    const part = new Document(file, start, text.replace(/(?<=\n)---\r?\n$/, ''));
    start += text.length;
    return part;
  });
}

/**
 * Parses as helmfile's go-yaml v3 does. Unlike kubectl it takes `yes` and `on` for text, and it keeps the
 * spelling of a number that goes into a field of text, such as the version `1.10`.
 * @throws DocumentError
 */
export function parseAsHelmfile(document: Document): Field {
  const text = document.text.replace(/^((?:\s*#.*\n)*\s*)---(?=\s|$)/, '$1   ');
  const cleaned = new Document(document.file, document.start, text);
  // Our own parser goes first, because it has the limits and the messages.
  if (!cleaned.parse().isSet) return new Field({}, cleaned);
  const tree = parseDocument(text, { merge: true, uniqueKeys: false, logLevel: 'silent' });
  visit(tree, {
    Scalar(role, node, ancestors) {
      const { type, tag, source } = node;
      if (role === 'key' || type !== 'PLAIN' || tag || source === undefined) return;
      const keys = ancestors.flatMap((each) =>
        isPair(each) && isScalar(each.key) ? [each.key.value] : [],
      );
      const value = resolvePlainScalar(source);
      const isText = keys.includes('values')
        ? SETTINGS.has(keys.at(-2))
        : keys.some((key) => SETTINGS.has(key)) || (keys.length > 1 && keys.at(-1) === 'version');
      const isOldBoolean =
        typeof value === 'boolean' && !/^(true|false)$/i.test(source) && !SWITCHES.has(keys.at(-1));
      node.value = value !== null && (isText || isOldBoolean) ? source : value;
    },
  });
  return new Field(tree.toJS({ maxAliasCount: -1 }), cleaned);
}

/**
 * Parses what a template gave. A field is placed on the template's line that reads the same, or else on the
 * only one with its key.
 * @throws InputError
 */
export function parseOutput(
  output: string,
  template: SourceFile,
  parse: (document: Document) => Field,
): Field {
  const document = new Document(new SourceFile(template.name, output), 0, output);
  const origin: Origin = {
    locate(path) {
      const start = document.locate(path).range?.start;
      if (start === undefined) return { file: template };
      const line = /.*/.exec(output.slice(start))?.[0] ?? '';
      for (const text of [line, line.slice(0, line.indexOf(':') + 1)].filter(Boolean)) {
        const at = template.text.indexOf(text);
        if (at !== -1 && !template.text.includes(text, at + 1))
          return template.at(at, at + text.length);
      }
      return { file: template };
    },
  };
  try {
    return new Field(parse(document).value, origin);
  } catch (error) {
    if (!(error instanceof DocumentError)) throw error;
    throw new InputError(`What this renders cannot be read: ${error.reason}.`, {
      file: template.name,
    });
  }
}

/** Returns a scalar as the text that Go would read from it, or `undefined` if it is empty. */
export function textOf(field: Field): string | undefined {
  return field.scalarAsText() || undefined;
}

/** Returns a field with another value in the same place. */
export function withValue(field: Field, value: unknown): Field {
  return new Field(value, field.origin, field.parent, field.key);
}
