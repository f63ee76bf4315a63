import { describe, expect, it } from 'vitest';
import { checkResultSchema } from '../src/check/result-schema.ts';
import { SEVERITIES } from '../src/rules/rule.ts';
import { blocked, checked, project, sound } from './support/project.ts';
import { RICH_MANIFEST } from './support/rich-manifest.ts';

describe('--format json', () => {
  it('has the fields of its schema and no others, with every list in use', async () => {
    const { result } = await checked(project({ 'all.yaml': RICH_MANIFEST }), ['.', 'gone']);
    expect(checkResultSchema.parse(result)).toEqual(result);
    for (const key of ['findings', 'workloads', 'problems', 'unseen', 'ignored']) {
      expect(result[key], key).not.toEqual([]);
    }
  });

  it('always has advice, after errors and warnings', async () => {
    const { result } = await checked(project({ 'all.yaml': RICH_MANIFEST }));
    const runs = result.findings
      .map(({ severity }) => severity)
      .filter((severity, at, all) => severity !== all[at - 1]);
    expect(runs).toEqual(SEVERITIES);
  });

  it('is valid when nothing could be read', async () => {
    const { result } = await checked(project({}));
    expect(checkResultSchema.parse(result)).toMatchObject({ findings: [], workloads: [] });
  });

  it('fails the upgrade of a workload that blocks a drain, and of no other', async () => {
    const { result } = await checked(project({ 'a.yaml': blocked('a'), 'b.yaml': sound('b') }));
    const withoutImage = {
      deploy: 'unseen',
      drain: 'unseen',
      restart: 'unseen',
      upgrade: 'unseen',
      peak: 'clear',
    };
    expect(result.findings[0]).toMatchObject({
      operation: 'drain',
      object: { kind: 'PodDisruptionBudget', namespace: 'default', name: 'a' },
    });
    expect(result.workloads).toMatchObject([
      { name: 'a', verdicts: { ...withoutImage, drain: 'fails', upgrade: 'fails' } },
      { name: 'b', verdicts: withoutImage, unseen: expect.arrayContaining(['nodes']) },
    ]);
  });

  it('escapes what a terminal would act on, and loses none of it', async () => {
    const file = 'a\u001b[2J\u009b.yaml';
    const { stdout, findings } = await checked(project({ [file]: blocked() }));
    expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
    expect(findings[0].location.file).toBe(file);
  });
});
