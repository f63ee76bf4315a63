import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { layOut, layouts, lineEndsIn } from '../../../test/support/layouts.ts';
import { END } from '../../base/change.ts';
import { Field } from '../../base/field.ts';
import { editDocument } from './edit.ts';
import { EditableDocument, PLAIN_YAML } from './editable-document.ts';
import { valueAfter } from './path-edit.ts';

const pathOf = (path) =>
  path.split('.').map((key) => (key === '+' ? END : /^\d+$/.test(key) ? Number(key) : key));
const set = (path, value, before?) => ({ type: 'set', path: pathOf(path), value, before });
const remove = (path) => ({ type: 'remove', path: pathOf(path) });
const move = (path, to) => ({ type: 'move', path: pathOf(path), to: pathOf(to) });
const edited = (text, edit) => editDocument(new EditableDocument(text, PLAIN_YAML), edit).text;

describe('editPage', () => {
  it.each([
    ['keeps quotes and the comment', "a: 'x'  # why\n", set('a', "it's"), "a: 'it''s'  # why\n"],
    ['quotes what would be read as another type', 'a: x\n', set('a', 'no'), 'a: "no"\n'],
    ['drops the quotes for a number', 'a: "50%"\n', set('a', 1), 'a: 1\n'],
    ['fills an empty value', 'a: # why\nb: 1\n', set('a.c', 2), 'a: # why\n  c: 2\nb: 1\n'],
    ['opens empty braces', 'a: {} # why\n', set('a.c', 2), 'a: # why\n  c: 2\n'],
    [
      'adds no line end to a text that ends the file',
      'a: 1\nb: |\n  x',
      set('c', 2),
      'a: 1\nc: 2\nb: |\n  x',
    ],
    ['follows the indentation', 'a:\n    b: 1\n', set('c.d', 2), 'a:\n    b: 1\nc:\n    d: 2\n'],
    [
      'follows the dashes',
      'a:\n- b: 1\n',
      set('c.+', { d: 1, e: 2 }),
      'a:\n- b: 1\nc:\n- d: 1\n  e: 2\n',
    ],
    [
      'leaves a comment with its key',
      'a: 1\n# b!\nb: 2\n',
      set('c', 3, 'b'),
      'a: 1\nc: 3\n# b!\nb: 2\n',
    ],
    [
      'goes after commented-out insides',
      'a:\n  b: 1\n  # c: 2\n\n# end\n',
      set('d', 3),
      'a:\n  b: 1\n  # c: 2\nd: 3\n\n# end\n',
    ],
    [
      'goes ahead of the key on a dash',
      'a:\n  - b: 1\n',
      set('a.0.c', 2, 'b'),
      'a:\n  - c: 2\n    b: 1\n',
    ],
    [
      'keeps the blank lines of a kept block',
      'a: 1\nb: |+\n  x\n\n',
      set('c', 2),
      'a: 1\nc: 2\nb: |+\n  x\n\n',
    ],
    ['adds no last line end', 'a: 1', set('b', 2), 'a: 1\nb: 2'],
    ['writes CRLF', 'a: 1\r\n', set('b.c', 2), 'a: 1\r\nb:\r\n  c: 2\r\n'],
    ['stays in braces', 'a: { b: 1 }\n', set('a.c.d', 'x,y'), 'a: { b: 1, c: { d: "x,y" } }\n'],
    [
      'keeps a trailing comma',
      'a: [\n  1, # one\n]\n',
      set('a.+', 2),
      'a: [\n  1, # one\n  2,\n]\n',
    ],
    [
      'writes JSON',
      '{\n\t"a": 1\n}\n',
      set('b.c', 'x'),
      '{\n\t"a": 1,\n\t"b": {\n\t\t"c": "x"\n\t}\n}\n',
    ],
    ['writes minified JSON', '{"a":1}', set('b.c', [1, 2]), '{"a":1,"b":{"c":[1,2]}}'],
    ['edits the duplicate that counts', 'a: 1\na: 2\n', set('a', 3), 'a: 1\na: 3\n'],
    [
      'overrides what is merged in',
      'a: &x {b: 1}\nc:\n  <<: *x\n',
      set('c.b', 2),
      'a: &x {b: 1}\nc:\n  <<: *x\n  b: 2\n',
    ],
    ['edits an anchor that nothing uses', 'a: &x\n  b: 1\n', set('a.b', 2), 'a: &x\n  b: 2\n'],
    [
      'touches one line of a block',
      'a: | # why\n    x\n\n      y\n',
      set('a', 'x\nz\n\n  y\n'),
      'a: | # why\n    x\n    z\n\n      y\n',
    ],
    [
      'finds a word in folded text',
      'a: >-\n  x &&\n  x y\n',
      set('a', 'x && exec x y'),
      'a: >-\n  x &&\n  exec x y\n',
    ],
    ['removes a line', 'a: 1\n# stays\nb: 2 # goes\nc: 3\n', remove('b'), 'a: 1\n# stays\nc: 3\n'],
    ['removes the key on a dash', 'a:\n- b: 1\n  c: 2\n', remove('a.0.b'), 'a:\n- c: 2\n'],
    ['leaves no null behind', 'a:\n  b: 1\nc: 2\n', remove('a.b'), 'a: {}\nc: 2\n'],
    ['removes the last of JSON', '{\n  "a": 1,\n  "b": 2\n}', remove('b'), '{\n  "a": 1\n}'],
    ['renames', '"a": 1 # why\n', move('a', 'b'), '"b": 1 # why\n'],
    [
      'wraps in place',
      'x: 0\n# above\na: 01 # why\nz: 2\n',
      move('a', 'b.c'),
      'x: 0\n# above\nb:\n  c: 01 # why\nz: 2\n',
    ],
    [
      'moves an item with its comments',
      'a:\n  - 1\n  # two\n  - b: 2 # b\n    c: 3\n',
      move('a.1', 'd.+'),
      'a:\n  - 1\nd:\n  # two\n  - b: 2 # b\n    c: 3\n',
    ],
  ])('%s', (_name, before, edit, after) => {
    expect(edited(before, edit)).toBe(after);
  });

  it.each([
    ['an anchor that is used', 'a: &x {b: 1}\nc: *x\n', set('a.b', 2)],
    ['an alias', 'a: &x {b: 1}\nc: *x\n', set('c.d', 2)],
    ['an anchored scalar', 'a: &x 1\nc: *x\n', remove('a')],
    ['the inside of what is merged in', 'a: &x {b: {d: 1}}\nc:\n  <<: *x\n', set('c.b.e', 2)],
  ])('refuses to edit through %s', (_name, text, edit) => {
    expect(() => edited(text, edit)).toThrow('the anchor &x');
  });

  const key = fc.constantFrom('a', 'b', 'c', 'y', 'k8s.io/name', 'two words');
  const scalar = fc.oneof(
    fc.nat(9),
    fc.boolean(),
    fc.constantFrom('x', '', '1', 'no', 'a: b', '#', "'", 'a,b', 'é', 'x\ny\n'),
  );
  const { mapping, value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      scalar,
      tie('mapping'),
      fc.array(tie('value'), { maxLength: 3 }),
    ),
    mapping: fc.dictionary(key, tie('value'), { minKeys: 1, maxKeys: 3, noNullPrototype: true }),
  }));

  it('makes any edit in any layout, and keeps the comments above keys and the line ends', () => {
    fc.assert(
      fc.property(
        mapping,
        layouts,
        fc.nat(),
        fc.nat(3),
        value,
        (spec, layout, pick, action, added) => {
          const editable = new EditableDocument(layOut([{ kind: 'A', spec }], layout), PLAIN_YAML);
          const fields = [
            ...new Field(editable.value, { locate: () => expect.unreachable() })
              .get('spec')
              .descendants(),
          ];
          const { path, value: old } = fields[pick % fields.length];
          const isCollection = typeof old === 'object';
          const edit = isCollection
            ? {
                type: 'set',
                path: [...path, Array.isArray(old) ? END : 'new'],
                value: added,
                before: 'b',
              }
            : ([
                { type: 'remove', path },
                { type: 'move', path, to: ['moved', 'here'] },
              ][action] ?? { type: 'set', path, value: added });
          const after = editDocument(editable, edit as any);
          expect(after.value).toEqual(valueAfter(editable.value, edit as any));
          expect(after.text.match(/# above.*/g)?.toSorted()).toEqual(
            editable.text.match(/# above.*/g)?.toSorted(),
          );
          if (editable.text.includes('\n'))
            expect(lineEndsIn(after.text)).toEqual(lineEndsIn(editable.text));
        },
      ),
      { numRuns: 500 },
    );
  });
});
