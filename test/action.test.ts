import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { load } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { git, hasGit, repository } from './support/git-repository.ts';
import { HOSTILE, projectNamed } from './support/hostile.ts';
import { blocked, project, seatrial, sound, write } from './support/project.ts';
import { parseSarif, parseWorkflowCommands } from './support/reports.ts';

const action: any = load(readFileSync('action.yml', 'utf8'));

/** Runs the action's steps as a runner does. The first finds seatrial already built. */
function runAction(cwd: string, inputs: Record<string, string> = {}, event = {}) {
  const temp = project({ output: '', summary: '' });
  const expand = (expression: string) => {
    const [, name = ''] = /^\$\{\{ inputs\.([\w-]+) \}\}$/.exec(expression) ?? [];
    return inputs[name] ?? action.inputs[name].default ?? '';
  };
  const [build, check] = action.runs.steps.map(({ run, env = {} }) =>
    spawnSync('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', run], {
      cwd,
      encoding: 'utf8',
      env: {
        PATH: process.env.PATH,
        GITHUB_ACTION_PATH: resolve('.'),
        GITHUB_OUTPUT: join(temp, 'output'),
        GITHUB_STEP_SUMMARY: join(temp, 'summary'),
        RUNNER_TEMP: temp,
        ...event,
        ...Object.fromEntries(
          Object.entries<string>(env).map(([key, value]) => [key, expand(value)]),
        ),
      },
    }),
  );
  expect([build.status, check.stderr]).toEqual([0, '']);
  const lines = readFileSync(join(temp, 'output'), 'utf8').trim().split('\n');
  const commands = parseWorkflowCommands(check.stdout);
  return {
    code: check.status,
    log: check.stdout,
    commands,
    annotated: commands.flatMap(({ properties }) => properties.file ?? []),
    summary: readFileSync(join(temp, 'summary'), 'utf8'),
    outputs: Object.fromEntries(lines.map((line) => line.split(/=(.*)/, 2))),
  };
}

describe.skipIf(process.platform === 'win32')('the GitHub Action', () => {
  it('annotates, summarises, writes SARIF and then fails', () => {
    const { code, annotated, summary, outputs } = runAction(project({ 'web.yaml': blocked() }));
    expect([code, outputs['exit-code'], annotated]).toEqual([1, '1', ['web.yaml']]);
    expect(Object.keys(outputs)).toEqual(Object.keys(action.outputs));
    expect(summary).toContain('1 error and 0 warnings in 1 workload');
    expect(readFileSync(outputs.markdown, 'utf8')).toBe(summary);
    expect(parseSarif(readFileSync(outputs.sarif, 'utf8')).results).toHaveLength(1);
  });

  it('takes each line of paths and args as one argument, whatever is in it', () => {
    const odd = '-a b $(exit 9) *';
    const root = project({
      [`${odd}/web.yaml`]: blocked(),
      'b/b.yaml': sound('b'),
      'c/c.yaml': blocked('c'),
    });
    const { code, annotated, summary } = runAction(root, {
      paths: `${odd}\n\n  b\n`,
      args: '--kube-version\n1.31\n--target-version=1.33\n',
      'fail-on': 'never',
    });
    expect([code, annotated]).toEqual([0, [`${odd}/web.yaml`]]);
    expect(summary).toContain(
      '0 of 2 containers read. Checked for Kubernetes 1.31, going to 1.33.',
    );
  });

  it('passes what the baseline lists', async () => {
    const root = project({ 'web.yaml': blocked() });
    await seatrial(root, ['check', '--baseline', 'known.json', '--update-baseline']);
    expect(runAction(root, { baseline: 'known.json' })).toMatchObject({ code: 0, annotated: [] });
  });

  it('says so if the check could not start', () => {
    const { code, log, commands, outputs } = runAction(project({}), { 'fail-on': 'eror' });
    expect([code, outputs]).toEqual([2, { 'exit-code': '2' }]);
    expect(commands).toMatchObject([{ command: 'error' }]);
    expect(log).toContain('Did you mean error?');
  });

  it('lets nothing in the log start a workflow command', () => {
    const { commands } = runAction(projectNamed(HOSTILE.commands));
    expect(commands.map(({ properties }) => properties.title)).toEqual([
      'seatrial could not read this',
      'budget-allows-nothing (drain)',
      'Not seen by seatrial',
    ]);
  });

  describe.runIf(hasGit)('on a pull request', () => {
    /** A shallow checkout of the merge of a branch that adds b, into a main that has since gained c. */
    function pullRequest() {
      const origin = repository({ 'a.yaml': blocked('a') });
      const commit = (name: string) => {
        write(origin, { [`${name}.yaml`]: blocked(name) });
        git(origin, 'add', '.');
        git(origin, 'commit', '--quiet', '--message=More');
        return git(origin, 'rev-parse', 'HEAD').trim();
      };
      const base = git(origin, 'rev-parse', 'HEAD').trim();
      git(origin, 'checkout', '--quiet', '-b', 'topic');
      const head = commit('b');
      git(origin, 'checkout', '--quiet', 'main');
      commit('c');
      git(origin, 'checkout', '--quiet', '-b', 'merge');
      git(origin, 'merge', '--quiet', '--no-edit', 'topic');
      const root = project({});
      git(root, 'clone', '--quiet', '--depth=1', `file://${origin}`, '.');
      const text = JSON.stringify({ pull_request: { base: { sha: base }, head: { sha: head } } });
      const path = join(project({ 'event.json': text }), 'event.json');
      return { root, event: { GITHUB_EVENT_NAME: 'pull_request', GITHUB_EVENT_PATH: path } };
    }
    const ALL = ['a.yaml', 'b.yaml', 'c.yaml'];

    it('reports only what is new, unless that is turned off', () => {
      const { root, event } = pullRequest();
      expect(runAction(root, {}, event)).toMatchObject({ code: 1, annotated: ['b.yaml'] });
      expect(runAction(root, { 'new-only': 'false' }, event).annotated).toEqual(ALL);
    });

    it('reports everything, and says so, if the base cannot be fetched', () => {
      const { root, event } = pullRequest();
      git(root, 'remote', 'remove', 'origin');
      const { annotated, log } = runAction(root, {}, event);
      expect(annotated).toEqual(ALL);
      expect(log).toContain('could not be fetched');
    });
  });

  it('expands no expression inside a script', () => {
    for (const { run } of action.runs.steps) expect(run).not.toContain('${{');
  });
});
