import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { structuredPatch } from 'diff';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { fixedOf, leftOf } from '../../src/fix/outcome.ts';
import type { Rule } from '../../src/rules/rule.ts';
import { layOut, layouts, lineEndsIn, lostComments } from './layouts.ts';
import {
  type Files,
  fixCase,
  type Input,
  judgeCase,
  MANIFEST,
  objectsInText,
} from './rule-case.ts';

export const snapshotOf = ({ id }: Rule, extension: string) =>
  fileURLToPath(new URL(`../__snapshots__/rules/${id}.${extension}`, import.meta.url));

const LAYOUTS_PER_CASE = Number(process.env.LAYOUTS ?? 3);

/**
 * Shows each case's fix in a snapshot, and proves of each: the files still parse, the
 * finding is gone, no error is new, a second run changes nothing, and layout makes no difference.
 */
export function testFixes(rule: Rule, given: Record<string, Input | string>) {
  const cases = Object.entries(given).map(([name, input]) => ({
    name,
    input: typeof input === 'string' ? { yaml: input } : input,
  }));

  it('fixes as its snapshot shows', async () => {
    const stories = [];
    for (const { name, input } of cases) stories.push(`=== ${name}\n${await storyOf(rule, input)}`);
    expect(stories.join('\n')).toMatch(/^(un)?safe: /m);
    await expect(stories.join('\n')).toMatchFileSnapshot(snapshotOf(rule, 'diff'));
  });

  it.each(cases)('fixes soundly, or not at all: $name', async ({ name, input }) => {
    const { before, after, mended } = await fixCase(rule, input);
    const [was, is] = [await tally(rule, input, before), await tally(rule, input, after)];
    expect(was.own).toBeGreaterThan(0);
    if (mended.applied.length === 0) return expect(after).toEqual(before);
    expect(is.own).toBeLessThan(was.own);
    expect(was.errors).toEqual(expect.arrayContaining(is.errors));
    expect((await fixCase(rule, input, after)).after).toEqual(after);

    // In a List, live objects are a reading of a cluster, which is not edited.
    const isLive = objectsInText(before[MANIFEST]).some((object) => object.isLive);
    const alike = layouts.filter(({ syntax }) => !isLive || syntax !== 'json');
    const property = fc.asyncProperty(alike, async (layout) => {
      const restyled = Object.entries(before).map(([file, text]) => [
        file,
        file === MANIFEST
          ? text && layOut(valuesIn(text), layout)
          : text.replaceAll('\n', layout.lineEnd),
      ]);
      const files = Object.fromEntries(restyled);
      // The yaml library garbles some long quoted texts that it folds in a narrow, deep layout.
      fc.pre(isDeepStrictEqual(meaningOf(files), meaningOf(before)));
      const laidOut = await fixCase(rule, input, files);
      expect(meaningOf(laidOut.after)).toEqual(meaningOf(after));
      for (const [file, text] of Object.entries(laidOut.after)) {
        expect(lostComments(laidOut.before[file], text)).toEqual([]);
        expect(lineEndsIn(text)).toEqual(lineEndsIn(laidOut.before[file]));
      }
    });
    // Each case gets other layouts than its neighbours.
    const seed = (fc.readConfigureGlobal().seed ?? 0) + name.length;
    await fc.assert(property, { seed, numRuns: LAYOUTS_PER_CASE });
  });
}

function valuesIn(text: string) {
  return objectsInText(text).map(({ field }) => field.value);
}

/** A new object goes last in a List, and after its neighbour in YAML. */
function meaningOf(files: Files) {
  return Object.entries(files).map(([name, text]) =>
    name === MANIFEST ? new Set(valuesIn(text)) : text.replaceAll('\r\n', '\n'),
  );
}

async function tally(rule: Rule, input: Input, files: Files) {
  const { findings } = await judgeCase(input, files);
  const errors = findings.filter(({ severity }) => severity === 'error');
  // An error that has become a warning is less than it was.
  const own = [...findings, ...errors].filter((each) => each.rule === rule).length;
  return { own, errors: errors.map((each) => `${each.rule.id} ${each.report.object.name}`) };
}

async function storyOf(rule: Rule, input: Input) {
  const { before, after, mended } = await fixCase(rule, input);
  const left = leftOf(
    mended.latest.findings.filter((found) => found.rule === rule),
    mended,
  );
  const lines = [
    ...mended.applied.map(fixedOf).map(({ safety, summary }) => `${safety}: ${summary}`),
    ...left.map(({ status, reason }) => (reason ? `${status}: ${reason}` : status)),
    ...Object.keys(before).flatMap((file) =>
      structuredPatch('', '', before[file], after[file], '', '', { context: 1 }).hunks.flatMap(
        (hunk) => [`@@ ${file}`, ...hunk.lines],
      ),
    ),
  ];
  return `${lines.join('\n')}\n`;
}
