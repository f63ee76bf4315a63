import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkResultSchema } from '../src/check/result-schema.ts';
import { check } from '../src/index.ts';
import { Terminal } from '../src/report/terminal.ts';
import { formatText } from '../src/report/text.ts';
import { objectsOf } from './support/manifests.ts';
import { changesTo, mutatedText, pathsIn } from './support/mutations.ts';
import { project, seatrial } from './support/project.ts';
import { RICH_MANIFEST } from './support/rich-manifest.ts';

const OBJECTS = objectsOf(RICH_MANIFEST);

/** Calls `check()`, so that a failure shows its stack. */
async function expectSoundResult(cwd: string, text: string, against?: string) {
  const result = await check({ cwd, paths: ['-'], stdin: text, against });
  checkResultSchema.parse(result);
  const report = { result, hasAdvice: true, adoption: [], history: [] };
  expect(formatText(report, new Terminal())).not.toMatch(/undefined|NaN|\[object /);
}

describe('a damaged manifest never makes seatrial fail', () => {
  it('with a null in each place in turn', async () => {
    const cwd = project({});
    for (const path of pathsIn(OBJECTS))
      await expectSoundResult(cwd, mutatedText(OBJECTS, [[path, null]]));
  });

  it('with wrong values anywhere, also when compared with the whole one', async () => {
    const cwd = project({ 'before.yaml': RICH_MANIFEST });
    await fc.assert(
      fc.asyncProperty(changesTo(OBJECTS, 12, 1e21), (changes) =>
        expectSoundResult(cwd, mutatedText(OBJECTS, changes), 'before.yaml'),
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
