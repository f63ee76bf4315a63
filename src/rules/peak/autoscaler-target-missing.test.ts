import { testRule } from '../../../test/support/rule-tester.ts';
import { autoscalerTargetMissing } from './autoscaler-target-missing.ts';

const unit = (...objects: string[]) => objects.join('\n---\n');

const WEB = 'kind: Deployment';
const API = '{kind: Deployment, metadata: {name: api}}';
const hpa = (target = '', metadata = '') =>
  `{kind: HorizontalPodAutoscaler, metadata: {${metadata}}, spec: {scaleTargetRef: {${target}}}}`;
const adopting = (namespace: string) =>
  `{kind: ScaledObject, metadata: {namespace: ${namespace}, annotations: {scaledobject.keda.sh/transfer-hpa-ownership: "true"}}, spec: {advanced: {horizontalPodAutoscalerConfig: {name: web}}}}`;

testRule(autoscalerTargetMissing, {
  fires: {
    'a kind in the wrong case': {
      yaml: unit('kind: StatefulSet', hpa('kind: Statefulset')),
      severity: 'error',
      says: 'write StatefulSet',
      at: 'kind: Statefulset',
      affects: ['StatefulSet/web'],
    },
    'a plural': {
      yaml: unit(WEB, hpa('kind: Deployments')),
      severity: 'error',
      says: 'there is no kind Deployments',
    },
    'a DaemonSet': {
      yaml: unit('kind: DaemonSet', hpa('kind: DaemonSet')),
      severity: 'error',
      says: 'a DaemonSet cannot be scaled',
    },
    'a Rollout looked for among the built-in kinds': {
      yaml: unit('kind: Rollout', hpa('kind: Rollout')),
      severity: 'error',
      says: 'the API group apps has no Rollout',
    },
    'a group that has lost the kind': {
      yaml: unit(WEB, hpa('apiVersion: extensions/v1beta1')),
      severity: 'error',
      says: 'the API group extensions has no Deployment',
      affects: ['Deployment/web'],
    },
    // From 1.34 the API server refuses these two, so no admission policy sees them.
    'the core group': {
      kubeVersion: 33,
      yaml: unit(WEB, hpa('apiVersion: v1')),
      severity: 'error',
      says: 'apiVersion to apps/v1',
    },
    'no group': {
      kubeVersion: 33,
      yaml: unit(WEB, hpa('apiVersion: null')),
      severity: 'error',
      says: 'the API group core has no Deployment',
    },
    'a Rollout with no group': {
      yaml: unit('kind: Rollout', hpa('apiVersion: null, kind: Rollout')),
      severity: 'error',
      says: 'the API group core has no Rollout',
    },
    'two autoscalers': {
      yaml: unit(WEB, hpa(), hpa('name: web, kind: deployment', 'name: memory')),
      severity: 'error',
      says: 'only one autoscaler can scale Deployment web',
      affects: ['Deployment/web'],
    },
    'a copy that has kept its target': {
      yaml: unit(WEB, API, hpa('name: web', 'name: web-hpa'), hpa('name: web', 'name: api-hpa')),
      severity: 'error',
      says: 'point HorizontalPodAutoscaler api-hpa at Deployment api',
    },
    'a second one that is named after a workload with its own': {
      yaml: unit(WEB, API, hpa(), hpa('name: web', 'name: api'), hpa('name: api', 'name: other')),
      severity: 'error',
      says: 'keep one autoscaler',
    },
    'KEDA beside an autoscaler that it adopts only elsewhere': {
      yaml: unit(
        WEB,
        hpa(),
        'kind: ScaledObject',
        '{kind: Deployment, metadata: {namespace: shop}}',
        adopting('shop'),
      ),
      severity: 'error',
      says: 'HorizontalPodAutoscaler web and ScaledObject web',
    },
    'a misspelt name': {
      yaml: unit(WEB, hpa('name: wbe')),
      severity: 'warning',
      says: 'did you mean Deployment web',
      at: 'name: wbe',
    },
    'a workload of another kind': {
      yaml: unit('kind: StatefulSet', hpa()),
      severity: 'warning',
      says: 'did you mean StatefulSet web',
      affects: ['StatefulSet/web'],
    },
    'a target in another namespace': {
      yaml: unit(WEB, hpa('', 'namespace: shop')),
      severity: 'warning',
      affects: [],
    },
  },
  passes: {
    'a Deployment': unit(WEB, hpa()),
    'a version that is gone, of the right group': unit(WEB, hpa('apiVersion: apps/v1beta2')),
    'a ReplicationController, which is in the core group': unit(
      '{kind: ReplicationController, apiVersion: v1}',
      hpa('apiVersion: v1, kind: ReplicationController'),
    ),
    'a placeholder for the group': unit(WEB, hpa('apiVersion: "${API}"')),
    'a kind all in lower case': unit(WEB, hpa('kind: deployment')),
    'the default kind of KEDA': unit(WEB, 'kind: ScaledObject'),
    'a Rollout': unit('kind: Rollout', hpa('apiVersion: argoproj.io/v1alpha1, kind: Rollout')),
    'a custom resource, which may scale': unit(
      '{kind: Fleet, apiVersion: example.com/v1}',
      hpa('apiVersion: example.com/v1, kind: Fleet'),
    ),
    'a DeploymentConfig under its old API version': unit(
      'kind: DeploymentConfig',
      hpa('apiVersion: v1, kind: DeploymentConfig'),
    ),
    'placeholders for the name and namespace of a workload': unit(
      '{kind: Deployment, metadata: {name: "${APP}", namespace: "${APP}"}}',
      hpa(),
    ),
    'a placeholder for its own namespace': unit(WEB, hpa('', 'namespace: "${TEAM}"')),
    'a placeholder for the kind': unit(WEB, hpa('kind: "${KIND}"')),
    'a placeholder for the name': unit(WEB, hpa('name: "${APP}"')),
    'one name in two namespaces': unit(
      WEB,
      hpa(),
      '{kind: Deployment, metadata: {namespace: shop}}',
      hpa('', 'namespace: shop'),
    ),
    'an autoscaler that KEDA adopts': unit(WEB, hpa(), adopting('default')),
    'an autoscaler that KEDA made': unit(
      WEB,
      'kind: ScaledObject',
      hpa(
        'name: web',
        'name: keda-hpa-web, ownerReferences: [{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, name: web, controller: true}]',
      ),
    ),
    'a release that may hold the target': unit(
      hpa(),
      '{kind: HelmRelease, apiVersion: helm.toolkit.fluxcd.io/v2}',
    ),
  },
});
