import { describe, expect, it } from 'vitest';
import { set } from '../src/base/change.ts';
import type { Drafts } from '../src/fix/batch.ts';
import { FixLoop } from '../src/fix/fix-loop.ts';
import { IndexedAnalysis } from '../src/fix/indexed-analysis.ts';
import type { Workload } from '../src/kube/workloads/workload.ts';
import type { Fix } from '../src/rules/rule.ts';
import { fixed } from './support/fixing.ts';
import { manifests } from './support/manifests.ts';
import { nodeService, onSigterm } from './support/node-service.ts';
import { project } from './support/project.ts';
import { filesOfCase, judgeCase } from './support/rule-case.ts';

const unit = (...objects: string[]) => objects.join('\n---\n');
const SERVICE = 'kind: Service';
const withPod = (pod: string, kind = 'Deployment', spec = 'replicas: 2') =>
  `{kind: ${kind}, spec: {${spec}, template: {spec: {${pod}}}}}`;
const fix = (yaml: string, ...args: string[]) => fixed(project(filesOfCase({ yaml })), args);

describe('a fix needs --unsafe if it', () => {
  const BUDGET = '{kind: PodDisruptionBudget, spec: {maxUnavailable: 1}}';
  const SLEEPER =
    'containers: [{name: web, lifecycle: {preStop: {exec: {command: [sleep, "30"]}}}}]';

  it.each([
    [
      'wakes an autoscaler',
      'autoscaler-target-missing',
      unit(
        '{kind: StatefulSet, spec: {replicas: 6}}',
        '{kind: HorizontalPodAutoscaler, spec: {scaleTargetRef: {kind: Statefulset}, maxReplicas: 2}}',
      ),
    ],
    [
      'tolerates another taint',
      'deprecated-node-label',
      withPod('tolerations: [{key: node-role.kubernetes.io/master, operator: Exists}]'),
    ],
    [
      'lengthens the outage of Recreate',
      'no-drain-delay',
      unit('{kind: Deployment, spec: {strategy: {type: Recreate}}}', SERVICE),
    ],
    [
      'lengthens the outage of a lone stateful pod',
      'prestop-exceeds-grace',
      withPod(SLEEPER, 'StatefulSet', 'replicas: 1'),
    ],
    [
      'lets a drain take stateful pods that are recovering',
      'budget-holds-unhealthy',
      unit('{kind: StatefulSet, spec: {replicas: 3}}', BUDGET),
    ],
  ])('%s', async (_name, rule, yaml) => {
    expect(await fix(yaml, '--rule', rule)).toMatchObject({ edits: [], left: [`unsafe ${rule}`] });
    expect((await fix(yaml, '--rule', rule, '--unsafe')).left).toEqual([]);
  });
});

/** Gives a finding other changes than its rule would, as a faulty rule might. */
async function refusalOf(
  yaml: string,
  id: string,
  more: (workload: Workload) => Fix['changes'],
  isUnsafe = false,
) {
  const files = filesOfCase({ yaml });
  const analyse = async (drafts: Drafts) => {
    const judged = await judgeCase({ yaml }, { ...files, ...Object.fromEntries(drafts) });
    const findings = judged.findings.map((finding) => {
      const { rule, report, workloads } = finding;
      if (rule.id !== id) return finding;
      const changes = [...(report.fix?.changes ?? []), ...more(workloads[0])];
      return { ...finding, report: { ...report, fix: { summary: '', changes, isUnsafe } } };
    });
    return { units: [{ ...judged, findings }], problems: [] };
  };
  const filesWith = () => ({ requireEditable: () => undefined, read: () => expect.unreachable() });
  const first = new IndexedAnalysis(await analyse(new Map()));
  const outcome = new FixLoop({ analyse, filesWith, editors: [] }, first);
  await outcome.fixAll(({ rule }) => rule.id === id);
  const left = outcome.latest.findings.find(({ rule }) => rule.id === id);
  return left && outcome.refusalOf(left)?.message;
}

describe('whatever its rule claims', () => {
  const served = unit(withPod(''), SERVICE);

  it.each<[string, (workload: Workload) => Fix['changes']]>([
    ['where its pods may run', ({ pod }) => [set(pod.spec.get('nodeSelector', 'pool'), 'web')]],
    [
      'the resources of its pods',
      ({ pod }) => [set(pod.containers[0].field.get('resources', 'requests', 'cpu'), '3')],
    ],
    [
      'how many of its pods a rollout stops',
      ({ spec }) => [set(spec.get('strategy', 'rollingUpdate', 'maxUnavailable'), 1)],
    ],
  ])('only an unsafe fix changes %s', async (aspect, more) => {
    expect(await refusalOf(served, 'no-drain-delay', more)).toContain(aspect);
    expect(await refusalOf(served, 'no-drain-delay', more, true)).toBeUndefined();
  });

  const starting =
    (...command: string[]) =>
    ({ pod }: Workload) => [set(pod.containers[0].field.get('command'), command)];

  it.each([
    [starting('su', 'node', '-c', 'node server.js'), 'su could not be followed'],
    [starting('node', 'server.js'), 'would ignore the stop signal'],
  ])('no fix trades a lost signal for another doubt', async (more, says) => {
    const yaml = nodeService('', { start: 'CMD node server.js' });
    expect(await refusalOf(yaml, 'signal-not-delivered', more, true)).toContain(says);
  });

  it('no fix hides from its rule what that reads', async () => {
    const hide = ({ pod }: Workload) => [
      set(pod.containers[0].field.get('lifecycle', 'postStart'), '${HOOK}'),
    ];
    expect(await refusalOf(served, 'no-drain-delay', hide, true)).toContain(
      'could no longer judge',
    );
  });
});

describe('the stop signal', () => {
  const mend = (source: string, start: string, more = '') =>
    fix(`${nodeService(source, { start })}\n${more}`, '--unsafe', '--rule', 'signal-not-delivered');
  const PACKAGE = '# package.json\n{"scripts": {"start": "node server.js"}}';

  it.each([
    ['a process with no handler, as PID 1', 'CMD ["yarn", "start"]', PACKAGE],
    ['the same behind a shell', 'CMD node server.js', ''],
    ['su', 'CMD ["./boot.sh"]', '# boot.sh\n#!/bin/bash\nls\nsu node -c "node server.js"'],
  ])('is not led to %s', async (_name, start, more) => {
    expect(await mend('', start, more)).toMatchObject({
      edits: [],
      left: ['manual signal-not-delivered'],
    });
  });

  it('reaches a process with no handler through npm, which stays as PID 1', async () => {
    const { edits } = await mend('', 'CMD ["npm", "start"]', PACKAGE);
    expect(edits).toContain('package.json + {"scripts": {"start": "exec node server.js"}}');
  });

  it('is led to a handler whose own fault then shows', async () => {
    const yaml = nodeService(onSigterm('process.exit(0);'), { start: 'CMD node server.js' });
    const { edits, left } = await fix(yaml, '--unsafe');
    expect(edits).toContain('Dockerfile + CMD ["node", "server.js"]');
    expect(left).toContain('manual abrupt-shutdown');
  });
});

it('delays each container that may take part in a request, and no exporter', async () => {
  const containers = `containers: [
    {name: nginx, ports: [{containerPort: 8080}]},
    {name: fpm, ports: []},
    {name: exporter, ports: [{name: metrics, containerPort: 9113}]}]`.replaceAll('\n', '');
  const yaml = unit(withPod(containers), '{kind: Service, spec: {ports: [{port: 8080}]}}');
  const { edits } = await fix(yaml, '--rule', 'no-drain-delay');
  expect(edits.filter((edit) => edit.endsWith('+ seconds: 5'))).toHaveLength(2);
});

it('does not wake an autoscaler by converting its target', async () => {
  const root = project({
    'a.yaml': manifests(
      unit(
        '{apiVersion: extensions/v1beta1, kind: Deployment, spec: {replicas: 6}}',
        '{kind: HorizontalPodAutoscaler, spec: {scaleTargetRef: {apiVersion: extensions/v1beta1}}}',
      ),
    ),
  });
  const { result, left } = await fixed(root);
  expect(result.fixed.map(({ rule }) => rule)).toEqual(['removed-api']);
  expect(left).toContain('unsafe autoscaler-target-missing');
});
