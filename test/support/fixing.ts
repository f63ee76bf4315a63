import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { diffLines } from 'diff';
import { expect } from 'vitest';
import type { FixResult } from '../../src/index.ts';
import { seatrial } from './project.ts';

export function contentsOf(root: string) {
  const names = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter(
    (name) => !name.startsWith('.git/') && statSync(join(root, name)).isFile(),
  );
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(root, name), 'latin1')]));
}

/**
 * Runs `fix`, and then again to see that nothing more changes. `edits` has each line that did, trimmed.
 * @param added The only files that may be new.
 */
export async function fixed(root: string, args: string[] = [], added: string[] = []) {
  const before = contentsOf(root);
  const run = await seatrial(root, ['fix', '--format', 'json', ...args]);
  if (run.stdout === '') throw new Error(`fix gave no result:\n${run.stderr}`);
  const result: FixResult = JSON.parse(run.stdout);
  const after = contentsOf(root);
  await seatrial(root, ['fix', ...args]);
  expect(contentsOf(root)).toEqual(after);
  expect(Object.keys(after).toSorted()).toEqual([...Object.keys(before), ...added].toSorted());
  const edits = Object.keys(after).flatMap((name) =>
    diffLines(before[name] ?? '', after[name])
      .filter((part) => part.added || part.removed)
      .flatMap(({ removed, value }) =>
        value
          .trimEnd()
          .split('\n')
          .map((line) => `${name} ${removed ? '-' : '+'} ${line.trim()}`),
      ),
  );
  return {
    ...run,
    result,
    edits,
    left: result.left.map(({ status, finding }) => `${status} ${finding.rule}`),
    reasons: result.left.flatMap(({ reason }) => reason ?? []),
  };
}

/** Proves that `check` counts what `fix` and `fix --unsafe` then say they mend. It writes nothing. */
export async function promised(root: string, args: string[] = []) {
  const numberIn = (text: string, pattern: RegExp) =>
    Number(pattern.exec(text.replaceAll('\n', ' '))?.[1] ?? 0);
  const { stdout } = await seatrial(root, ['check', ...args]);
  const safe = numberIn(stdout, /(\d+) fixable with `seatrial fix( --advice)?`/);
  const unsafe = numberIn(stdout, /(\d+) (more with|fixable with `[^`]*) --unsafe/);
  const made = async (...flags: string[]) =>
    numberIn(
      (await seatrial(root, ['fix', '--diff', ...flags, ...args])).stderr,
      /Would fix (\d+)/,
    );
  expect([await made(), await made('--unsafe')]).toEqual([safe, safe + unsafe]);
  return { safe, unsafe };
}
