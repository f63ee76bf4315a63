import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { project, seatrial, write } from '../support/project.ts';

/**
 * Types a line and a tab into an interactive shell, on a terminal that zsh's zpty provides.
 * "seatrial" is a function there that writes down the arguments it gets.
 */
const TYPIST = `
  zmodload zsh/zpty
  zpty shell "$1"
  zpty -w shell 'source ./setup'
  zpty -r shell seen '*set-up-done*'
  zpty -w shell "$2"$'\\t'
  zpty -r shell seen '*line-done*'
  zpty -d shell
  cat typed
`;

const RECORD = 'seatrial() { echo "$*" >typed; echo line-done; }; echo set-up-done';

const SHELLS = {
  bash: { start: 'bash --norc -i', setup: `source ./script; ${RECORD}` },
  zsh: {
    start: 'zsh -f -i',
    setup: `autoload -U compinit; compinit -u -D; source ./script; ${RECORD}`,
  },
  'zsh from its fpath': {
    start: 'zsh -f -i',
    setup: `cp script _seatrial; fpath=($PWD $fpath); autoload -U compinit; compinit -u -D; ${RECORD}`,
  },
  fish: {
    start: 'fish --no-config -i',
    setup:
      'source ./script; function seatrial; echo "$argv" >typed; echo line-done; end; echo set-up-done',
  },
};

describe.each(Object.entries(SHELLS))('%s', (name, { start, setup }) => {
  it.each([
    ['sim', 'simulate'],
    ['simulate upg', 'simulate upgrade'],
    ['simulate drain --format j', 'simulate drain --format json'],
    ['check --update-b', 'check --update-baseline'],
    ['check --format sar', 'check --format sarif'],
    ['check --fail-on=nev', 'check --fail-on=never'],
    ['check --advice manif', 'check --advice manifests.yaml'],
    ['check -f manif', 'check -f manifests.yaml'],
    ['check drill --adoption retired-n', 'check drill --adoption retired-npm-flag'],
    ['check --namespace manif', 'check --namespace manif'],
    ['fix --rule budget-allows-n', 'fix --rule budget-allows-nothing'],
    ['explain budget-allows-n', 'explain budget-allows-nothing'],
    ['completions fi', 'completions fish'],
  ])('completes "%s" to "%s"', async (typed, completed) => {
    const root = project({ setup, 'manifests.yaml': '' });
    write(root, { script: (await seatrial(root, ['completions', name.split(' ')[0]])).stdout });
    const line = execFileSync('zsh', ['-f', '-c', TYPIST, 'typist', start, `seatrial ${typed}`], {
      cwd: root,
      env: { PATH: process.env.PATH, HOME: project({}), TERM: 'xterm', LANG: 'C.UTF-8' },
      encoding: 'utf8',
      timeout: 120_000,
    });
    expect(line.trim()).toBe(completed);
  });
});
