import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkResultSchema } from '../src/check/result-schema.ts';
import { check } from '../src/index.ts';
import { formatText } from '../src/report/text.ts';
import { Terminal } from '../src/report/terminal.ts';
import { objectsOf } from './support/manifests.ts';
import { project, seatrial } from './support/project.ts';
import { RICH_MANIFEST } from './support/rich-manifest.ts';

const OBJECTS = objectsOf(RICH_MANIFEST);
const WRONG = [
  null,
  '',
  'constructor',
  '${X}',
  '200%',
  -1,
  0.5,
  1e21,
  true,
  [],
  [null],
  [[]],
  {},
  { a: null },
];

function pathsIn(value: unknown): string[][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => [
    [key],
    ...pathsIn(child).map((path) => [key, ...path]),
  ]);
}

function mutated(changes: readonly (readonly [string[], unknown])[]) {
  const objects = structuredClone(OBJECTS);
  // Deepest first, so that the way to each is still there.
  for (const [path, value] of changes.toSorted(([a], [b]) => b.length - a.length)) {
    path.slice(0, -1).reduce((parent, key) => parent[key], objects)[path.at(-1)] = value;
  }
  return objects.map((object) => JSON.stringify(object)).join('\n---\n');
}

/** Calls `check()`, so that a failure shows its stack. */
async function expectSoundResult(cwd: string, text: string, against?: string) {
  const result = await check({ cwd, paths: ['-'], stdin: text, against });
  checkResultSchema.parse(result);
  expect(formatText(result, true, new Terminal())).not.toMatch(/undefined|NaN|\[object /);
}

describe('a damaged manifest never makes seatrial fail', () => {
  const paths = pathsIn(OBJECTS);

  it('with a null in each place in turn', async () => {
    const cwd = project({});
    for (const path of paths) await expectSoundResult(cwd, mutated([[path, null]]));
  });

  it('with wrong values anywhere, also when compared with the whole one', async () => {
    const cwd = project({ 'before.yaml': RICH_MANIFEST });
    const change = fc.tuple(fc.constantFrom(...paths), fc.constantFrom(...WRONG));
    await fc.assert(
      fc.asyncProperty(fc.array(change, { minLength: 1, maxLength: 12 }), (changes) =>
        expectSoundResult(cwd, mutated(changes), 'before.yaml'),
      ),
    );
  });

  it('with its text cut and spliced', async () => {
    const cwd = project({});
    const splice = fc.tuple(
      fc.nat(RICH_MANIFEST.length),
      fc.nat(40),
      fc.constantFrom(
        '',
        '\t',
        '\n',
        ': ',
        '- ',
        '"',
        '{{',
        '[',
        '&a ',
        '*a',
        '\0',
        '\n---\n',
        '|\n',
      ),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(splice, { minLength: 1, maxLength: 5 }), async (splices) => {
        const stdin = splices.reduce(
          (text, [at, length, insert]) => text.slice(0, at) + insert + text.slice(at + length),
          RICH_MANIFEST,
        );
        const { stderr } = await seatrial(cwd, ['check', '-', '--advice'], { stdin });
        expect(stderr).not.toContain('seatrial failed');
      }),
    );
  });
});
