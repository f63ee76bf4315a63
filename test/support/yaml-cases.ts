// Whole files, and what kubectl 1.34 makes of them. The unit tests hold our reader to these
// answers, and test/real/yaml-dialect.test.ts holds kubectl to them.

const HEAD = 'apiVersion: v1\nkind: Thing\nmetadata: {name: a}\n';
const JSON_HEAD = '{"apiVersion":"v1","kind":"Thing","metadata":{"name":"a"}';

const yaml = (value: string | number) => `${HEAD}v: ${value}\n`;
const json = (value: string | number) => `${JSON_HEAD},"v":${value}}`;
const utf16 = (text: string) => Buffer.from(text, 'utf16le');

const withCr = (text: string) => text.replaceAll('\n', '\r');

export type File = string | Uint8Array;

const VALUES: [written: string, read: unknown][] = [
  ...'y Y yes Yes YES on On ON true True TRUE'.split(' ').map((word) => [word, true] as const),
  ...'n N no No NO off Off OFF false False FALSE'.split(' ').map((word) => [word, false] as const),
  ...['', '~', 'null', 'Null', 'NULL'].map((word) => [word, null] as const),
  ...'yEs nUll 1:30 2001-01-01 2001-01-01T10:00:00Z 1.2.3 12e 0x 0b2 0o8 _1 ._5 .1_e3 . + = 1,000 1e999 .Nan 0xFFFFFFFFFFFFFFFFFF a:b a#b a] ${X} é😀'
    .split(' ')
    .map((word) => [word, word] as const),
  ['0644', 420],
  ['0o644', 420],
  ['08', 8],
  ['09.5', 9.5],
  ['0x1F', 31],
  ['-0X1f', -31],
  ['0b11', 3],
  ['1_000', 1000],
  ['1e3', 1000],
  ['1234e56', 1.234e59],
  ['1.10', 1.1],
  ['.5', 0.5],
  ['.5_0', 0.5],
  ['5.', 5],
  ['+1', 1],
  ['0777777777777777777777777777', 7.777777777777778e26],
  ['"yes"', 'yes'],
  ["'0644'", '0644'],
  ['!!str 1', '1'],
  ['!!int "1"', 1],
  ['!!bool yes', true],
  ['!!binary aGk=', 'hi'],
  ['!unknown 1', '1'],

  ["'a''b'", "a'b"],
  ['"\\x41\\u00e9\\U0001F600\\t"', 'Aé😀\t'],
  ["\"it\\'s \\'so\\'\"", "it's 'so'"],
  ['"a\\\\\'"', "a\\'"],
  ['a\n  b', 'a b'],
  ['|\n  a\n  ---\n  b', 'a\n---\nb\n'],
  ['|-\n  yes', 'yes'],
  ['|+\n  a\n', 'a\n\n'],
  ['|2\n    a', '  a\n'],
  ['>\n  a\n  b\n\n  c', 'a b\nc\n'],

  ['{on: 1, 010: 2, 1.10: 3, "no": 4}', { true: 1, 8: 2, 1.1: 3, no: 4 }],
  ['{a: {b: 1}, a: {c: 1}}', { a: { c: 1 } }],
  ['{__proto__: 1, __proto__: 2}', JSON.parse('{"__proto__":2}')],
  ['[":80", "a?b", a::b, a :b, http://a:80/b]', [':80', 'a?b', 'a::b', 'a :b', 'http://a:80/b']],
  ['\n- [a]\n- :80\n- a?b', [['a'], ':80', 'a?b']],
  ['{a:1}', { 'a:1': null }],
  ['{<<: {a: 1}, a: 2}', { a: 2 }],
  ['{a: 2, <<: {a: 1}}', { a: 1 }],
  ['{<<: [{a: 1}, {a: 2, b: 2}]}', { a: 1, b: 2 }],
  ['{"<<": {a: 1}}', { '<<': { a: 1 } }],
  ['[&a 1, *a, &a 2, *a]', [1, 1, 2, 2]],

  // Standard YAML forbids all of these.
  ['{\na: 1,\nb: [\n2\n]\n}', { a: 1, b: [2] }],
  ['"a\nb"', 'a b'],
  ["'a\n\nb'", 'a\nb'],
  ['[\n\ta\n]', ['a']],
  ['"a"#comment', 'a'],
  ['[a,#comment\n b]#comment', ['a', 'b']],
  ['|#comment\n  a', 'a\n'],
  ['\n|\n  a', 'a\n'],
  ['\n  a:\n  >-\n    b\n  c: 1', { a: 'b', c: 1 }],
  ['[cat, -]', ['cat', '-']],
  ['{a: -, b: [-,-]}', { a: '-', b: ['-', '-'] }],
  ['\n  a: &k b\n  *k: 1', { a: 'b', b: 1 }],
  ['[&k a, {*k: 1}]', ['a', { a: 1 }]],
  ['\n- &k a\n- *k: 1', ['a', { a: 1 }]],
];

/** With the value of `v` in each object that is read. */
export const READ: [name: string, file: File, values: unknown[]][] = [
  ['one document whose lines end in CR alone', withCr(yaml(1)), [1]],
  ['a comment above a separator, with CR alone', withCr(`# a\n---\n${yaml(1)}`), [1]],
  ['a comment below a first separator, with CR alone', withCr(`---\n# a\n${yaml(1)}`), [1]],
  ...VALUES.map(([written, read]) => [JSON.stringify(written), yaml(written), [read]] as const),
  [
    'separators with comments',
    `--- # a\n${yaml(1)}---#b\n${yaml(2)}---\t\n${yaml(3)}---`,
    [1, 2, 3],
  ],
  ['empty documents', `---\n---\n# a\n---\nnull\n---\n~\n---\n${yaml(1)}`, [1]],
  ['an end marker', `${yaml(1)}... # a\n\n---\n${yaml(2)}...\n`, [1, 2]],
  ['an indented document', yaml(1).replaceAll(/^(?=.)/gm, '  '), [1]],
  ['CRLF', `${yaml('|\n  a\n  b')}---\n${yaml('[\n2]')}`.replaceAll('\n', '\r\n'), ['a\nb\n', [2]]],
  ['a byte order mark', `\uFEFF---\n${yaml(1)}`, [1]],
  ['a byte order mark after a separator', `${yaml(1)}---\n\uFEFF${yaml(2)}`, [1, 2]],
  ['UTF-16, little end first', utf16(`\uFEFF${yaml('é😀')}`), ['é😀']],
  ['UTF-16, big end first', utf16(`\uFEFF${yaml('é😀')}`).swap16(), ['é😀']],
  ['JSON objects in a row', `${json(1)}${json('"}{\\""')}\n${json(3)}`, [1, '}{"', 3]],
  ['JSON, then YAML', `${json(1)}\n---\n${yaml('yes')}`, [1, true]],
  ['YAML, then JSON', `${yaml(1)}---\n${json(2)}`, [1, 2]],
  ['JSON with escapes of its own', json('"\\/\\ud83d\\ude00"'), ['/😀']],
  ['JSON with a key twice', `${JSON_HEAD},"v":1,"v":2}`, [2]],
  ['almost JSON', `${JSON_HEAD}, # }\n"v":yes,}`, [true]],
];

export const REFUSED: [name: string, file: File][] = [
  ['a first separator that ends in CR alone', withCr(`---\n${yaml(1)}`)],
  ['UTF-16 without a byte order mark', utf16(yaml(1))],
  ...[
    '.inf',
    '-.Inf',
    '.nan',
    '{~: 1}',
    '{[a]: 1}',
    '{{ x }}',
    '{<<: 1}',
    '{<<: [1]}',
    '*missing',
    '&a [*a]',
    '"a',
    '[a',
    '{a: [b}',
    '[a,,b]',
    '"a"b',
    '"\\d"',
    '@a',
    '%a',
    'a: b',
    '- a',
    '-',
    '| a',
    '\n\t- a',
    '\n  a: 1\n b: 2',
    '|\n    a\n  b',
    'a\n|\n  b',
    '\n  a:\n|\n    b',
    '[${X}]',
    '[:8080]',
    '[a, ::1]',
    '{a: :b}',
    '{:a: b}',
    '[/a?b]',
    '[a?]',
    '[a ? b]',
    '{a: [x?y]}',
    '{a?b: c}',
    '[a\n  ?b]',
  ].map((written) => [JSON.stringify(written), yaml(written)] as const),
  ['a value after a separator', `${yaml(1)}--- {}\n`],
  ['four dashes', `${yaml(1)}----\n${yaml(2)}`],
  ['a directive', `%YAML 1.1\n---\n${yaml(1)}`],
  ['an anchor in another document', `${yaml('&a 1')}---\n${yaml('*a')}`],
  ['JSON objects with a comma between', `${json(1)},${json(2)}`],
  ['JSON that is cut short', `${json(1)}\n${JSON_HEAD}`],
];

/** kubectl reads the first object and drops the rest without a word. We report that. */
export const PARTLY_LOST: [name: string, file: File][] = [
  ['a document after an end marker', `${yaml(1)}...\n${yaml(2)}`],
  ['lines that end in CR alone', withCr(`${yaml(1)}---\n${yaml(2)}`)],
  ['an end marker after CR alone', withCr(`${yaml(1)}...\n${yaml(2)}`)],
  ['a comment and a document on the line of a separator', yaml(1) + withCr(`---\n# b\n${yaml(2)}`)],
  ['lines left of an indented start', `${yaml(1).replaceAll(/^(?=.)/gm, '  ')}w: 2\n`],
];

/** Standard YAML that kubectl refuses. Its meaning is plain, and other tools read it, so we do. */
export const READ_BY_US_ALONE: [name: string, file: File, values: unknown[]][] = [
  ['an escaped slash', yaml('"\\/"'), ['/']],
  ['a point in an anchor', yaml('&a.b 1'), [1]],
  ['a tab on an empty line', `${yaml('[]')}\t\n`, [[]]],
];
