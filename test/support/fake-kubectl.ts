import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { project, usePath } from './project.ts';

/** A body, or the complaint with which kubectl fails. */
export type Answer = object | string;

export const refusal = (status: string) => `Error from server (${status}): no`;

const quoted = (text: string) => `'${text.replaceAll("'", String.raw`'\''`)}'`;
const reply = (answer: Answer) =>
  typeof answer === 'string'
    ? `printf '%s\\n' ${quoted(answer)} >&2; exit 1`
    : `printf '%s\\n' ${quoted(JSON.stringify(answer))}`;

/**
 * Until the test ends, kubectl is a script that reaches nothing. It gives the first answer whose
 * key is part of the command line, and else an empty list.
 * @returns A function that gives the command lines so far.
 */
export function fakeKubectl(answers: Record<string, Answer>, server = 'https://cluster.invalid') {
  const folder = project({
    kubectl: [
      '#!/bin/sh',
      'echo "$*" >>"$0.log"',
      'case "$*" in',
      `*"config view"*) echo ${quoted(server)} ;;`,
      ...Object.entries(answers).map(([part, answer]) => `*${quoted(part)}*) ${reply(answer)} ;;`),
      `*=/version) ${reply({ gitVersion: 'v1.33.2-eks-1' })} ;;`,
      `*=/apis) ${reply({ groups: [{ name: 'apps' }] })} ;;`,
      `*) ${reply({ items: [] })} ;;`,
      'esac',
    ].join('\n'),
  });
  const [program, log] = [join(folder, 'kubectl'), join(folder, 'kubectl.log')];
  chmodSync(program, 0o755);
  usePath(folder);
  return () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []);
}
