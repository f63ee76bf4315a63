import { spawnSync } from 'node:child_process';
import { devNull } from 'node:os';
import { expect, it } from 'vitest';
import { type File, PARTLY_LOST, READ, READ_BY_US_ALONE, REFUSED } from '../support/yaml-cases.ts';

// src/source/split-documents.test.ts expects the same answers of our reader.

/** Removing an annotation that is not there makes kubectl print what it read, without a cluster. */
function kubectlReads(input: File) {
  const { error, status, stdout, stderr } = spawnSync(
    'kubectl',
    ['annotate', '--local', '--filename=-', '--output=json', 'absent-'],
    { input, encoding: 'utf8', env: { ...process.env, KUBECONFIG: devNull } },
  );
  if (error) throw error;
  return status === 0 ? stdout.split(/^(?=\{)/m).map((text) => JSON.parse(text).v) : stderr;
}

it.each(READ)('kubectl reads %s as we do', (_name, file, values) => {
  expect(kubectlReads(file)).toEqual(values);
});

it.each([...REFUSED, ...READ_BY_US_ALONE])('kubectl refuses %s', (_name, file) => {
  expect(kubectlReads(file)).toMatch(/error parsing STDIN/);
});

it.each(PARTLY_LOST)('kubectl silently drops %s', (_name, file) => {
  expect(kubectlReads(file)).toEqual([1]);
});
