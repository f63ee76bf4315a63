import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { withoutGatedFields } from '../src/kube/versions/dropped-fields.ts';
import { FEATURE_GATES } from '../src/kube/versions/feature-gates.ts';
import { NEWEST_KNOWN_VERSION } from '../src/kube/versions/version.ts';
import { GATED } from './support/gated-cases.ts';
import { manifests } from './support/manifests.ts';
import { checked, linesOf, project, seatrial } from './support/project.ts';
import { objectsInText } from './support/rule-case.ts';

const app = (...fragments: string[]) => ({ 'app.yaml': manifests(fragments.join('\n---\n')) });
const on = (version: string) => ['--kube-version', version];
const simulated = async (root: string, ...args: string[]) =>
  (await seatrial(root, ['simulate', 'deploy', ...args])).stdout.replaceAll(/\s+/g, ' ');

it.each(Object.entries(GATED))('drops the field of %s until its gate is on', (gate, yaml) => {
  const [object] = objectsInText(manifests(yaml));
  const written = structuredClone(object.field.value);
  const { since } = FEATURE_GATES[gate];
  const stored = withoutGatedFields(object, since ? since - 1 : NEWEST_KNOWN_VERSION);
  expect(stored.dropped.map((each) => each.gate)).toEqual([gate]);
  expect(stored.field.get(...stored.dropped[0].field.path).isSet).toBe(false);
  expect(object.field.value).toEqual(written);
  expect(withoutGatedFields(object, since ?? 0) === object).toBe(since !== undefined);
  const live = { ...object, isLive: true };
  expect(withoutGatedFields(live, 20)).toBe(live);
});

it('points at a dropped sleep, and gives the hook no second handler', async () => {
  const files = app(GATED.PodLifecycleSleepAction, 'kind: Service');
  const root = project(files);
  const delayOn = async (version: string) =>
    (await checked(root, ['--advice', ...on(version)])).result.findings.find(
      ({ rule }) => rule === 'no-drain-delay',
    );
  expect(await delayOn('1.30')).toBeUndefined();
  expect(linesOf(root, await delayOn('1.29')).join()).toContain('sleep');
  await seatrial(root, ['fix', '--unsafe', '--rule', 'no-drain-delay', ...on('1.29')]);
  expect(readFileSync(join(root, 'app.yaml'), 'utf8')).toBe(files['app.yaml']);
});

it("counts a pod's own request for its autoscaler from 1.34", async () => {
  const root = project(app(GATED.PodLevelResources, 'kind: HorizontalPodAutoscaler'));
  const MISSING = 'warning autoscaler-missing-request';
  expect((await checked(root, on('1.33'))).found).toContain(MISSING);
  expect((await checked(root, on('1.34'))).found).not.toContain(MISSING);
});

it('fixes the stop signal in the Dockerfile, and leaves the dropped field alone', async () => {
  const files = app(GATED.ContainerStopSignals, 'kind: Service');
  const Dockerfile =
    'FROM debian:12\nRUN apt-get install -y nginx\nCMD ["nginx", "-g", "daemon off;"]\n';
  const root = project({ ...files, 'web/Dockerfile': Dockerfile });
  await seatrial(root, ['fix', '--unsafe', '--rule', 'wrong-stop-signal']);
  expect(readFileSync(join(root, 'web/Dockerfile'), 'utf8')).toContain('STOPSIGNAL SIGQUIT');
  expect(readFileSync(join(root, 'app.yaml'), 'utf8')).toBe(files['app.yaml']);
});

it('keeps a dropped field in a manifest that it fixes', async () => {
  const root = project(app(GATED.ContainerStopSignals, 'kind: Service'));
  await seatrial(root, ['fix', '--rule', 'no-drain-delay']);
  expect(readFileSync(join(root, 'app.yaml'), 'utf8')).toMatch(/stopSignal: SIGQUIT\s+preStop:/);
});

it("simulates an autoscaler's tolerance from 1.35", async () => {
  const web =
    '{kind: Deployment, spec: {replicas: 2, template: {spec: {containers: [{name: web, resources: {requests: {cpu: 1}}}]}}}}';
  const root = project(app(web, GATED.HPAConfigurableTolerance));
  expect(await simulated(root, '--cpu', '85', ...on('1.34'))).toContain('stays at 2');
  expect(await simulated(root, '--cpu', '85', ...on('1.35'))).toContain('goes from 2 to 3');
});

it("simulates a StatefulSet's maxUnavailable from 1.37", async () => {
  const root = project(app(GATED.MaxUnavailableStatefulSet, 'kind: Service'));
  expect(await simulated(root, ...on('1.36'))).toContain('At least 2 of 3');
  expect(await simulated(root, ...on('1.37'))).toContain('At least 0 of 3');
});

it.each([
  ['{kind: HorizontalPodAutoscaler, spec: {minReplicas: 3, scaleTargetRef: {apiVersion: v1}}}'],
  ['{kind: ScaledObject, metadata: {annotations: {autoscaling.keda.sh/paused: "true"}}}'],
])('leaves replicas to the manifest beside %s', async (autoscaler) => {
  const { found } = await checked(
    project(app('{kind: Deployment, spec: {replicas: 2}}', autoscaler)),
  );
  expect(found).not.toContain('warning replicas-with-autoscaler');
});
