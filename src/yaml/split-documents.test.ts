import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  type File,
  PARTLY_LOST,
  READ,
  READ_BY_US_ALONE,
  REFUSED,
} from '../../test/support/yaml-cases.ts';
import { decodeText } from '../base/read-file.ts';
import { SourceFile } from '../base/source-file.ts';
import { DocumentError } from './document.ts';
import { parseSingleDocument, splitDocuments } from './split-documents.ts';

const split = (file: File) =>
  splitDocuments(new SourceFile('a.yaml', decodeText(Buffer.from(file))));
const valuesIn = (file: File) =>
  split(file)
    .map((document) => document.parse({ isManifest: true }))
    .filter(({ isSet }) => isSet)
    .map((root) => root.get('v').value);

describe("kubectl's language", () => {
  it.each([...READ, ...READ_BY_US_ALONE])('reads %s', (_name, file, values) => {
    expect(valuesIn(file)).toEqual(values);
  });

  it.each([...REFUSED, ...PARTLY_LOST])('reports %s', (_name, file) => {
    expect(() => valuesIn(file)).toThrow(DocumentError);
  });

  it('reads any JSON value the same as JSON and as YAML', () => {
    fc.assert(
      fc.property(fc.jsonValue({ maxDepth: 3 }), fc.constantFrom(0, 2), (value, indent) => {
        const text = JSON.stringify(value, null, indent);
        expect(valuesIn(`{"v":${text}}\n---\nv: ${text}\n`)).toEqual([
          JSON.parse(text),
          JSON.parse(text),
        ]);
      }),
    );
  });
});

describe('splitDocuments', () => {
  it('lets one bad document spoil no other', () => {
    const [first, bad, last] = split('v: 1\n---\nv: "open\n---\nv: 3\n');
    expect(first.parse().value).toEqual({ v: 1 });
    expect(() => bad.parse()).toThrow(DocumentError);
    expect(last.parse().value).toEqual({ v: 3 });
  });

  it('gives each document its own text, and fails only with a place in the file', () => {
    const words = [': ', '- ', '? ', '\r\n', '\n---\n', '\n...\n', '&a ', '*a', '<<: ', '!!str '];
    const piece = fc.constantFrom(...words, ...'a1:- \t\n\n{}[],"\'\\#|>'.split(''));
    fc.assert(
      fc.property(fc.string({ unit: piece, maxLength: 14, size: 'max' }), (text) => {
        for (const document of split(text)) {
          expect(text.startsWith(document.text, document.start)).toBe(true);
          try {
            for (const field of document.parse().descendants()) {
              expect(field.locate().range?.start ?? 0).toBeLessThanOrEqual(text.length);
            }
          } catch (error) {
            if (!(error instanceof DocumentError)) throw error;
            expect(error.location?.line).toBeLessThanOrEqual(text.split('\n').length);
          }
        }
      }),
      { numRuns: 3000 },
    );
  });
});

describe('parseSingleDocument', () => {
  it.each([
    ['# settings\n---\na: 1\n---\na: 2\n', { a: 1 }],
    ['# nothing\n', null],
    ['a: [b?.yaml, :80]', { a: ['b?.yaml', ':80'] }],
  ])('reads %j as %j', (text, value) => {
    expect(parseSingleDocument(new SourceFile('a.yaml', text)).value).toEqual(value);
  });
});
