import type { Locatable } from '../base/source-file.ts';
import type { Text } from './text.ts';

export interface XmlElement {
  readonly name: string;
  readonly attributes: ReadonlyMap<string, string>;
  readonly children: XmlElement[];
  text: string;
  readonly at: Locatable;
}

/** Matches a comment, a CDATA section, a tag, a stray `<`, or text. A quoted attribute may hold a `>`. */
const TOKEN =
  /<!--[^]*?(?:-->|$)|<!\[CDATA\[[^]*?(?:\]\]>|$)|<(\/?)([\w.:-]+)(?:"[^"<]*"|'[^'<]*'|[^<>"'])*>|<|([^<]+)/g;
const ATTRIBUTE = /\b(\w+)\s*=\s*(["'])(.*?)\2/gs;

/** Reads elements, attributes and text, which is all that Maven and MSBuild use. Returns the document. */
export function parseXml(source: Text): XmlElement {
  const document = { name: '', attributes: new Map(), children: [], text: '', at: source.at(0, 0) };
  const open: XmlElement[] = [];
  for (const { 0: token, 1: slash, 2: name, 3: text, index } of source.content.matchAll(TOKEN)) {
    const parent: XmlElement = open.at(-1) ?? document;
    if (text !== undefined) parent.text += text.trim();
    else if (slash) open.pop();
    else if (name !== undefined) {
      const at = source.at(index, index + token.length);
      const element = { name, attributes: attributesIn(token), children: [], text: '', at };
      parent.children.push(element);
      if (!token.endsWith('/>')) open.push(element);
    }
  }
  return document;
}

function attributesIn(tag: string): Map<string, string> {
  return new Map(
    Array.from(tag.matchAll(ATTRIBUTE), ([, name = '', , value = '']) => [name, value]),
  );
}

/** Returns the elements at a path such as "dependencies/dependency", in which * is any name. */
export function elementsAt(element: XmlElement, path: string): XmlElement[] {
  return path
    .split('/')
    .reduce(
      (found, step) =>
        found.flatMap(({ children }) =>
          children.filter(({ name }) => step === '*' || name === step),
        ),
      [element],
    );
}

export function textAt(element: XmlElement, path: string): string | undefined {
  return elementsAt(element, path)[0]?.text;
}
