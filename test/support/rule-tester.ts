import { describe, expect, it } from 'vitest';
import { findingsOf } from '../../src/check/findings.ts';
import { Terminal } from '../../src/report/terminal.ts';
import { findingLines } from '../../src/report/text/finding.ts';
import type { Rule, Severity } from '../../src/rules/rule.ts';
import { needOf } from '../../src/rules/scopes.ts';
import { snapshotOf, testFixes } from './fix-tester.ts';
import { testHiding } from './hiding.ts';
import { type Input, judgeCase } from './rule-case.ts';

interface Firing extends Input {
  /** Of each finding expected, in order. */
  severity: Severity | Severity[];
  /** Text that the first finding has in its message, labels, detail or help. */
  says?: string | string[];
  /** Text on the line that the first finding points at. */
  at?: string;
  /** The workloads whose verdict the first finding affects, as KIND/NAME. */
  affects?: string[];
}

interface Cases {
  fires: Record<string, Firing>;
  passes: Record<string, Input | string>;
  /** More inputs on which it fires, for the sake of their fixes. */
  fixes?: Record<string, Input | string>;
  /** Turns one side of the rule's example into an input. `instead` is always the + side. */
  example?: (side: string, instead: string) => Input;
}

async function run(rule: Rule, input: Input) {
  const { inventory, findings } = await judgeCase(input);
  return findings
    .filter((judgement) => judgement.rule === rule)
    .map((judgement) => ({
      ...findingsOf([judgement], inventory)[0],
      workloads: judgement.workloads,
    }));
}

function sideOf(example: string, sign: '-' | '+') {
  return example
    .split('\n')
    .filter((line) => line.startsWith(' ') || line.startsWith(sign))
    .map((line) => line.slice(2))
    .join('\n');
}

export function testRule(
  rule: Rule,
  { fires, passes, fixes = {}, example = (yaml) => ({ yaml }) }: Cases,
) {
  describe(rule.id, () => {
    it.each(Object.entries(fires))('fires: %s', async (_name, firing) => {
      const findings = await run(rule, firing);
      expect(findings.map(({ severity }) => severity)).toEqual([firing.severity].flat());
      const [{ message, label, related, detail = '', help, excerpt, workloads }] = findings;
      const story = [message, label, ...related.map((each) => each.message), detail, help].join(
        '\n',
      );
      expect(story).not.toMatch(/undefined|NaN|\[object/);
      for (const text of [firing.says ?? []].flat()) expect(story).toContain(text);
      expect(excerpt?.text).toContain(firing.at ?? '');
      if (firing.affects) {
        expect(workloads.map(({ object }) => `${object.kind}/${object.name}`)).toEqual(
          firing.affects,
        );
      }
    });

    it.each(Object.entries(passes))('passes: %s', async (_name, input) => {
      const findings = await run(rule, typeof input === 'string' ? { yaml: input } : input);
      expect(findings.map(({ message }) => message)).toEqual([]);
    });

    it('fires on its example, and not on what it says to write instead', async () => {
      const instead = sideOf(rule.example, '+');
      expect(await run(rule, example(sideOf(rule.example, '-'), instead))).not.toEqual([]);
      expect(await run(rule, example(instead, instead))).toEqual([]);
    });

    it('shows users what its snapshot has', async () => {
      const texts = [];
      for (const [name, input] of Object.entries(fires)) {
        const findings = await run(rule, input);
        const shown = findings.flatMap((finding) => findingLines(finding, [], new Terminal()));
        texts.push(`=== ${name}\n${shown.join('\n')}\n`);
      }
      await expect(texts.join('\n')).toMatchFileSnapshot(snapshotOf(rule, 'txt'));
    });

    it('needs to see whatever its scope rests on', () => {
      const need = needOf(rule.scope);
      // A rule that says itself where it might fire does not go by its scope.
      expect(rule.needs).toEqual(expect.arrayContaining(need && !rule.mightFire ? [need] : []));
    });

    testHiding(fires);

    if (rule.fix.safety) testFixes(rule, { ...fires, ...fixes });

    it('is tested at each of its levels, and as often for silence as for firing', () => {
      const tested = new Set(Object.values(fires).flatMap(({ severity }) => severity));
      expect(tested).toEqual(new Set(rule.severities));
      expect(Object.keys(passes).length).toBeGreaterThanOrEqual(Object.keys(fires).length);
    });
  });
}
