import { expect, it } from 'vitest';
import { isRemoved, lifeOf, servedApis, successorOf, unservedApis } from './api-versions.ts';
import { parseKubeVersion } from './version.ts';

it.each([
  ['extensions/v1beta1', 'Deployment', 16, 'apps/v1'],
  ['apps/v1beta1', 'StatefulSet', 16, 'apps/v1'],
  ['apps/v1beta2', 'DaemonSet', 16, 'apps/v1'],
  ['extensions/v1beta1', 'NetworkPolicy', 16, 'networking.k8s.io/v1'],
  ['extensions/v1beta1', 'PodSecurityPolicy', 16, 'policy/v1beta1'],
  ['extensions/v1beta1', 'Ingress', 22, 'networking.k8s.io/v1'],
  [
    'admissionregistration.k8s.io/v1beta1',
    'MutatingWebhookConfiguration',
    22,
    'admissionregistration.k8s.io/v1',
  ],
  ['apiextensions.k8s.io/v1beta1', 'CustomResourceDefinition', 22, 'apiextensions.k8s.io/v1'],
  ['rbac.authorization.k8s.io/v1beta1', 'Role', 22, 'rbac.authorization.k8s.io/v1'],
  ['storage.k8s.io/v1alpha1', 'VolumeAttributesClass', 35, 'storage.k8s.io/v1'],
  ['certificates.k8s.io/v1alpha1', 'ClusterTrustBundle', 37, 'certificates.k8s.io/v1'],
  ['certificates.k8s.io/v1beta1', 'ClusterTrustBundle', 40, 'certificates.k8s.io/v1'],
  [
    'admissionregistration.k8s.io/v1alpha1',
    'ValidatingAdmissionPolicy',
    32,
    'admissionregistration.k8s.io/v1',
  ],
  [
    'admissionregistration.k8s.io/v1alpha1',
    'MutatingAdmissionPolicy',
    38,
    'admissionregistration.k8s.io/v1',
  ],
  ['batch/v1beta1', 'CronJob', 25, 'batch/v1'],
  ['policy/v1beta1', 'PodDisruptionBudget', 25, 'policy/v1'],
  ['policy/v1beta1', 'PodSecurityPolicy', 25, undefined],
  ['autoscaling/v2beta1', 'HorizontalPodAutoscaler', 25, 'autoscaling/v2'],
  ['autoscaling/v2beta2', 'HorizontalPodAutoscaler', 26, 'autoscaling/v2'],
  ['storage.k8s.io/v1beta1', 'CSIStorageCapacity', 27, 'storage.k8s.io/v1'],
  [
    'flowcontrol.apiserver.k8s.io/v1beta1',
    'FlowSchema',
    26,
    'flowcontrol.apiserver.k8s.io/v1beta3',
  ],
  ['flowcontrol.apiserver.k8s.io/v1beta2', 'FlowSchema', 29, 'flowcontrol.apiserver.k8s.io/v1'],
  ['flowcontrol.apiserver.k8s.io/v1beta3', 'FlowSchema', 32, 'flowcontrol.apiserver.k8s.io/v1'],
  [
    'admissionregistration.k8s.io/v1beta1',
    'ValidatingAdmissionPolicy',
    34,
    'admissionregistration.k8s.io/v1',
  ],
])('%s %s goes in 1.%i, for %s', (apiVersion, kind, version, successor) => {
  const life = lifeOf({ apiVersion, kind });
  expect([isRemoved(life, version - 1), isRemoved(life, version)]).toEqual([false, true]);
  expect(successorOf(life, version)?.apiVersion).toBe(successor);
});

it('keeps autoscaling/v1, and knows nothing of a custom kind that shares a name', () => {
  expect(
    isRemoved(lifeOf({ apiVersion: 'autoscaling/v1', kind: 'HorizontalPodAutoscaler' }), 99),
  ).toBe(false);
  expect(lifeOf({ apiVersion: 'serving.knative.dev/v1', kind: 'Service' })).toBeUndefined();
});

it('serves a version from its first release to its last', () => {
  const releases = (api: string) =>
    [20, 21, 24, 25].filter((version) => servedApis(version).includes(api));
  expect(releases('policy/v1/PodDisruptionBudget')).toEqual([21, 24, 25]);
  expect(releases('policy/v1beta1')).toEqual([20, 21, 24]);
  expect(unservedApis(25)).toContain('policy/v1beta1');
});

it('serves only v1 and autoscaling/v2 in a stock 1.34', () => {
  expect(
    servedApis(34).filter((api) => !/(^|\/)v1(\/|$)|^autoscaling\/v2(\/|$)/.test(api)),
  ).toEqual([]);
});

it.each([
  ['1.31', 31],
  ['1.30', 30],
  ['v1.31.2-eks-7f9249a', 31],
  ['v1.29.4+k3s1', 29],
  ['1.31.x', 31],
  ['31', undefined],
  ['2.0', undefined],
])('reads the version %s as %s', (text, version) => {
  expect(parseKubeVersion(text)).toBe(version);
});
