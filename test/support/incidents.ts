// An incident is one file in test/incidents/: a head in YAML, and then its files, each after a line
// `=== NAME`. Their lines start with `- ` if only the broken side has them, `+ ` if only the fixed one
// does, and otherwise with two spaces.
import { readdirSync, readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { expect } from 'vitest';
import { project, seatrial } from './project.ts';

const FOLDER = new URL('../incidents/', import.meta.url);

/**
 * The head has the report's address (`source`), the `operation`, the `story`, any further `args`, and the
 * `rule` that names the cause. `level: advice` marks a cause that is only advice. An incident that is not
 * predicted says why in `missed`, and has no rule.
 */
export const INCIDENTS = readdirSync(FOLDER)
  .filter((name) => name.endsWith('.txt'))
  .map((name) => {
    const [head, ...parts] = readFileSync(new URL(name, FOLDER), 'utf8').split(/^=== (.+)\n/m);
    const sideOf = (sign) =>
      Object.fromEntries(
        parts
          .flatMap((path, at) => (at % 2 === 0 ? [[path, linesOf(parts[at + 1], sign)]] : []))
          .filter(([, text]) => text.trim() !== ''),
      );
    const [broken, fixed] = [sideOf('-'), sideOf('+')];
    const needsRenderer = Object.keys({ ...broken, ...fixed }).some((path) =>
      /(Chart|kustomization)\.yaml$/.test(path),
    );
    return { name: name.replace(/\.txt$/, ''), ...load(head), broken, fixed, needsRenderer };
  });

function linesOf(text: string, sign: string): string {
  return text
    .split('\n')
    .filter((line) => !/^[-+]/.test(line) || line.startsWith(sign))
    .map((line) => line.slice(2))
    .join('\n');
}

export async function expectPredicted({ broken, fixed, args = [], rule, level }) {
  const firesOn = async (files) => {
    const { stdout } = await seatrial(project(files), [
      'check',
      '--advice',
      '--no-confirm-fixes',
      '--format',
      'json',
      ...args,
    ]);
    const { findings, problems } = JSON.parse(stdout);
    expect(problems).toEqual([]);
    return findings.some(
      (finding) => finding.rule === rule && (level === 'advice' || finding.severity !== 'advice'),
    );
  };
  expect({ broken: await firesOn(broken), fixed: await firesOn(fixed) }).toEqual({
    broken: true,
    fixed: false,
  });
}
