import fc from 'fast-check';
import { dump, loadAll } from 'js-yaml';
import { expect, it } from 'vitest';
import { Verdicts } from '../../src/check/verdicts.ts';
import { hardConstraintOf } from '../../src/kube/scheduling/constraints.ts';
import { OPERATIONS } from '../../src/rules/rule.ts';
import { type Files, filesOfCase, type Input, judgeCase, LEVELS, MANIFEST } from './rule-case.ts';
import { IS_WHOLE } from './sample.ts';

const HIDINGS_PER_RULE = IS_WHOLE ? Infinity : 40;

interface Hiding {
  what: string;
  files: () => Files;
}

/** Tests that hiding a part of an input on which a rule fires never turns `fails` or `at-risk` into `clear`. */
export function testHiding(cases: Record<string, Input>) {
  it('leaves no tick where what it fires on is hidden', async () => {
    const all = Object.entries(cases).flatMap(([name, input]) =>
      hidingsOf(filesOfCase(input)).map((hiding) => ({ name, input, ...hiding })),
    );
    const size = Math.min(all.length, HIDINGS_PER_RULE);
    const [chosen] = fc.sample(fc.subarray(all, { minLength: size, maxLength: size }), {
      seed: 1,
      numRuns: 1,
    });
    const whole = new Map();
    const undeserved = [];
    for (const { name, input, what, files } of chosen) {
      if (!whole.has(input)) whole.set(input, await rowsOf(input));
      const rows = await rowsOf(input, files());
      // A workload that is no longer read has no row, and so no tick.
      if (rows.length !== whole.get(input).length) continue;
      for (const [at, before] of whole.get(input).entries()) {
        // The report says once that a pod which can run anywhere is assumed to find room.
        if (what === 'the nodes' && !before.isConstrained) continue;
        const ticked = OPERATIONS.filter(
          (each) =>
            /fails|at-risk/.test(before.verdicts[each]) && rows[at].verdicts[each] === 'clear',
        );
        if (ticked.length > 0) undeserved.push(`${name}, without ${what}: ${ticked.join()}`);
      }
    }
    expect(undeserved).toEqual([]);
  }, 120_000);
}

async function rowsOf(input: Input, files?: Files) {
  const unit = await judgeCase(input, files);
  const verdicts = new Verdicts(unit, LEVELS, unit.targetVersion);
  return unit.inventory.workloads.map((workload) => ({
    verdicts: verdicts.of(workload).verdicts,
    isConstrained: hardConstraintOf(workload.pod) !== undefined,
  }));
}

function hidingsOf(files: Files): Hiding[] {
  const documents = loadAll(files[MANIFEST]).filter(Boolean);
  const withDocuments = (some) => ({
    ...files,
    [MANIFEST]: some.map((each) => dump(each)).join('---\n'),
  });
  const isNode = ({ kind }) => /^Node(Pool)?$/.test(kind);
  const nodes = {
    what: 'the nodes',
    files: () => without(withDocuments(documents.filter((each) => !isNode(each))), 'seatrial.yaml'),
  };
  return [
    ...Object.keys(files)
      .filter((name) => name !== MANIFEST && name !== 'seatrial.yaml')
      .map((name) => ({ what: name, files: () => without(files, name) })),
    ...(documents.some(isNode) || 'seatrial.yaml' in files ? [nodes] : []),
    ...pathsOfValues(documents)
      // An object of a hidden type is no longer that object, and is named as not understood.
      .filter(([at, key]) => key !== 'kind' && key !== 'apiVersion' && !isNode(documents[at]))
      .map((path) => ({
        what: `${documents[path[0]].kind} ${path.slice(1).join('.')}`,
        files: () => withDocuments(withValue(documents, path, '${HIDDEN}')),
      })),
  ];
}

function without(files: Files, name: string): Files {
  return Object.fromEntries(Object.entries(files).filter(([each]) => each !== name));
}

function pathsOfValues(value): string[][] {
  if (typeof value !== 'object' || value === null) return [[]];
  return Object.entries(value).flatMap(([key, child]) =>
    pathsOfValues(child).map((path) => [key, ...path]),
  );
}

function withValue(value, [key, ...rest]: string[], wanted) {
  if (key === undefined) return wanted;
  return Object.assign(Array.isArray(value) ? [...value] : { ...value }, {
    [key]: withValue(value[key], rest, wanted),
  });
}
