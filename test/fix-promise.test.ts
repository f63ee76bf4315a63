import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { check } from '../src/index.ts';
import { PAIRED_EXAMPLES } from './support/examples.ts';
import { contentsOf, promised } from './support/fixing.ts';
import { manifests } from './support/manifests.ts';
import { blocked, checked, deployment, project, seatrial, sound } from './support/project.ts';

const oldJob = (name: string) =>
  manifests(`{ apiVersion: batch/v1beta1, kind: CronJob, metadata: { name: ${name} } }`);
const misnamedTarget = (name: string) => `${deployment(name)}---
${manifests(`{ kind: HorizontalPodAutoscaler, metadata: { name: ${name} }, spec: { scaleTargetRef: { kind: DEPLOYMENT, name: ${name} } } }`)}`;
/** Its fix is refused, since the anchor is used elsewhere. */
const anchored = (name: string) =>
  `${blocked(name).replace('minAvailable: 2', 'minAvailable: &least 2')}notes: *least\n`;
const said = async (root: string, ...args: string[]) =>
  (await seatrial(root, args)).stdout.replaceAll('\n', ' ');

describe('what check promises is what fix makes', () => {
  it.each(PAIRED_EXAMPLES)('in the plain files of the example %s', async (name) => {
    const root = project({});
    cpSync(join('examples', name, 'broken'), root, { recursive: true });
    await promised(root);
  });

  it('in any mix of faults', async () => {
    const part = fc.constantFrom(oldJob, blocked, sound, deployment, misnamedTarget, anchored);
    const parts = fc.array(fc.tuple(part, fc.constantFrom('a', 'b'), fc.nat(2)), {
      minLength: 1,
      maxLength: 4,
    });
    const property = fc.asyncProperty(parts, fc.boolean(), async (chosen, withAdvice) => {
      const files: Record<string, string> = {};
      for (const [make, folder, number] of chosen)
        files[`${folder}/${number}.yaml`] = make(`app-${number}`);
      await promised(project(files), withAdvice ? ['--advice'] : []);
    });
    await fc.assert(property, { numRuns: 15 });
  });

  it.each([[[]], [['--advice']]])('in identical copies of a manifest, with %j', async (args) => {
    const root = project({ 'a.yaml': blocked(), 'b.yaml': blocked(), 'c.yaml': anchored('c') });
    expect((await promised(root, args)).unsafe).toBeGreaterThan(0);
  });

  it('leaves out a fix that is refused', async () => {
    const root = project({ 'a.yaml': anchored('a'), 'b.yaml': blocked('b') });
    expect(await promised(root)).toEqual({ safe: 0, unsafe: 1 });
    const { findings } = await check({ cwd: root, advice: false });
    expect(findings.map(({ fix }) => fix)).toEqual([undefined, 'unsafe']);
  });

  it('counts apart what a fix uncovers', async () => {
    const root = project({ 'a.yaml': misnamedTarget('web') });
    expect(
      await said(
        root,
        'fix',
        '--unsafe',
        '--rule=autoscaler-target-missing',
        '--rule=replicas-with-autoscaler',
      ),
    ).toContain('Fixed 1 finding in 1 file. The edits also mend 1 more');
  });
});

describe('check promises nothing', () => {
  it('past its budget', async () => {
    const jobs = Array.from({ length: 201 }, (_, index) => oldJob(`job-${index}`));
    const root = project({ 'a.yaml': jobs.join('---\n') });
    const text = await said(root, 'check');
    expect(text).toContain('201 have a kind of fix, and `seatrial fix --diff` shows which');
    expect(text).not.toContain('fixable');
    expect(await said(root, 'check', '--format=markdown')).toContain('fix --diff --finding');
  });

  it('of standard input', async () => {
    const { findings } = await checked(project({}), ['-'], { stdin: blocked() });
    expect(findings.map(({ fix }) => fix)).toEqual([undefined]);
  });

  it('if it is told not to try', async () => {
    const cwd = project({ 'a.yaml': blocked() });
    const [finding] = (await check({ cwd, confirmFixes: false })).findings;
    expect([finding.fix, finding.isFixConfirmed]).toEqual(['unsafe', undefined]);
  });
});

describe('the command under a finding', () => {
  const commandsIn = async (root: string, ...args: string[]) =>
    [
      ...(await said(root, 'check', '--format=markdown', ...args)).matchAll(
        /`seatrial (fix [^`]*)` mends it/g,
      ),
    ].map(([, command]) => command);
  const wordsOf = (command: string) =>
    execFileSync('sh', ['-c', `printf '%s\\n' ${command}`], { encoding: 'utf8' })
      .trimEnd()
      .split('\n');

  it('mends it alone, whichever was run before', async () => {
    const folder = "team's $files";
    const root = project({
      [`${folder}/a.yaml`]: blocked('a'),
      [`${folder}/b.yaml`]: blocked('b'),
    });
    const commands = await commandsIn(root, folder, '--kube-version', '1.31');
    expect(commands).toHaveLength(2);
    expect(wordsOf(commands[0]).slice(-3)).toEqual([folder, '--kube-version', '1.31']);
    await seatrial(root, wordsOf(commands[0]));
    expect(Object.values(contentsOf(root))).toEqual([
      expect.not.stringContaining('minAvailable'),
      blocked('b'),
    ]);
    expect(await seatrial(root, wordsOf(commands[0]))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('mended already'),
    });
    expect(await seatrial(root, wordsOf(commands[1]))).toMatchObject({ code: 0 });
  });

  it('mends it in each identical copy of its manifest', async () => {
    const root = project({ 'a.yaml': blocked(), 'b.yaml': blocked(), 'c.yaml': blocked('c') });
    const commands = await commandsIn(root);
    expect(commands).toHaveLength(2);
    await seatrial(root, wordsOf(commands[0]));
    const mended = expect.not.stringContaining('minAvailable');
    expect(Object.values(contentsOf(root))).toEqual([mended, mended, blocked('c')]);
  });

  it('quotes no value or credential', async () => {
    const root = project({ 'a.yaml': blocked() });
    const args = ['--set', 'password=hunter2', '--source', 'https://me:hunter2@example.com/a=.'];
    const [command] = await commandsIn(root, ...args);
    expect(command).toMatch(/ --set "\$\{SET_1:\?}" --source "\$\{SOURCE_1:\?}"$/);
  });
});

describe('-o', () => {
  it('saves the result and the patch of fix', async () => {
    const root = project({ 'k8s/a.yaml': oldJob('a') });
    const args = ['fix', 'k8s', '--diff', '-o', 'out.json', '-o', 'out.patch'];
    const { stdout } = await seatrial(root, args);
    expect(readFileSync(join(root, 'out.patch'), 'utf8')).toBe(stdout);
    expect(JSON.parse(readFileSync(join(root, 'out.json'), 'utf8')).findingsFixed).toBe(1);
  });

  it.each(['all.yaml', 'all.json'])('saves policies as %s, over earlier ones', async (file) => {
    const root = project({});
    await seatrial(root, ['policy', '-o', file]);
    expect((await seatrial(root, ['policy', '--action=deny', '-o', file])).code).toBe(0);
    expect(readFileSync(join(root, file), 'utf8')).toContain('Deny');
  });

  it.each([['fix'], ['policy'], ['migrate', 'deployment/web']])(
    'of %s overwrites no manifest',
    async (...args) => {
      const root = project({ 'a.yaml': oldJob('a') });
      const { stderr } = await seatrial(root, [...args, '-o', 'json=a.yaml']);
      expect(stderr).toContain('This is an input');
      expect(contentsOf(root)).toEqual({ 'a.yaml': oldJob('a') });
    },
  );
});
