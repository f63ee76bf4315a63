import { expect, it } from 'vitest';
import { kubeObject } from '../../../test/support/kube-object.ts';
import { cannotScale, readAutoscaler } from './autoscaler.ts';

const horizontal = (fields: string) => `kind: HorizontalPodAutoscaler\nspec: {${fields}}`;
const scaled = (fields: string) => `kind: ScaledObject\nspec: {${fields}}`;
const paused = (replicas: string) =>
  `${scaled('minReplicaCount: 3')}\nmetadata: {annotations: {autoscaling.keda.sh/paused-replicas: "${replicas}"}}`;
const read = (fragment: string) => readAutoscaler(kubeObject(fragment));

it.each([
  [horizontal(''), 1, 10],
  [horizontal('minReplicas: 3'), 3, 10],
  [horizontal('minReplicas: $N, maxReplicas: $M'), undefined, undefined],
  [scaled(''), 0, 100],
  [scaled('minReplicaCount: 2, maxReplicaCount: 5'), 2, 5],
  [scaled('minReplicaCount: 2, idleReplicaCount: 0'), 0, 100],
  [paused('1'), 1, 1],
  [paused('$N'), undefined, undefined],
])('%j goes from %s to %s', (fragment, floor, ceiling) => {
  expect(read(fragment)).toMatchObject({ floor, ceiling });
});

it.each([
  [horizontal(''), [['cpu', 80, undefined]]],
  [horizontal('metrics: []'), [['cpu', 80, undefined]]],
  [horizontal('targetCPUUtilizationPercentage: 50'), [['cpu', 50, undefined]]],
  [
    horizontal(
      'metrics: [{type: Resource, resource: {name: memory, targetAverageUtilization: 60}}]',
    ),
    [['memory', 60, undefined]],
  ],
  [
    horizontal(
      'metrics: [{type: ContainerResource, containerResource: {name: cpu, container: web, target: {averageUtilization: 70}}}]',
    ),
    [['cpu', 70, 'web']],
  ],
  [horizontal('metrics: [{type: Resource, resource: {name: cpu, target: {averageValue: 1}}}]'), []],
  [horizontal('metrics: [{type: External}]'), []],
  [horizontal('metrics: $METRICS'), []],
  [
    scaled('triggers: [{type: cpu, metricType: Utilization, metadata: {value: "60"}}]'),
    [['cpu', 60, undefined]],
  ],
  [scaled('triggers: [{type: cpu, metricType: AverageValue}, {type: cron}]'), []],
])('%j needs requests for %j', (fragment, expected) => {
  expect(
    read(fragment).utilisationMetrics.map((each) => [
      each.resource,
      each.targetPercent,
      each.container,
    ]),
  ).toEqual(expected);
});

it.each([
  [scaled(''), 'Deployment', false],
  [horizontal('scaleTargetRef: {kind: StatefulSet}'), 'StatefulSet', false],
  [horizontal('scaleTargetRef: {kind: DaemonSet}'), 'DaemonSet', true],
  [horizontal('scaleTargetRef: {apiVersion: a.io/v1, kind: DaemonSet}'), 'DaemonSet.a.io', false],
])('%j aims at a %s, which cannot scale: %s', (fragment, type, answer) => {
  const { target } = read(fragment);
  expect([target.type, cannotScale(target)]).toEqual([type, answer]);
});
