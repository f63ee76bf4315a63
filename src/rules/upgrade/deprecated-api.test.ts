import { LAST_APPLIED, liveIngress, object, RELEASE } from '../../../test/support/api-uses.ts';
import { testRule } from '../../../test/support/rule-tester.ts';
import { deprecatedApi } from './deprecated-api.ts';

testRule(deprecatedApi, {
  fires: {
    'the release that deprecates it': {
      ...object('batch/v1beta1', 'CronJob', 21),
      severity: 'warning',
      says: ['from Kubernetes 1.25 on', 'deprecated since 1.21', 'use batch/v1'],
      at: 'apiVersion',
      affects: ['CronJob/web'],
    },
    'the last release that serves it': {
      ...object('networking.k8s.io/v1beta1', 'Ingress', 21),
      severity: 'warning',
      says: 'pathType',
    },
    'a successor that the cluster does not serve yet': {
      ...object('policy/v1beta1', 'PodDisruptionBudget', 21),
      kubeVersion: 20,
      severity: 'warning',
      says: 'once the cluster is on 1.21',
    },
    'a successor that still has the old fields': {
      ...object('flowcontrol.apiserver.k8s.io/v1beta1', 'PriorityLevelConfiguration', 25),
      severity: 'warning',
      says: 'use flowcontrol.apiserver.k8s.io/v1beta2, which has the same fields',
    },
    'what kubectl last applied of a live object': {
      yaml: liveIngress('networking.k8s.io/v1', `annotations: { ${LAST_APPLIED} }`),
      targetVersion: 21,
      severity: 'warning',
      says: 'cannot be applied as extensions/v1beta1',
      at: 'last-applied',
    },
    "Helm's stored release": {
      yaml: RELEASE,
      targetVersion: 21,
      severity: 'warning',
      says: ['From Kubernetes 1.22 on, helm cannot upgrade', 'Ingress shop'],
    },
  },
  passes: {
    'a live object that was only read in the old version': {
      yaml: liveIngress('extensions/v1beta1'),
      targetVersion: 21,
    },
    'a stored release that is an error instead': { yaml: RELEASE, targetVersion: 22 },
    'the release before': object('batch/v1beta1', 'CronJob', 20),
    'the release that removes it, which is an error instead': object(
      'batch/v1beta1',
      'CronJob',
      25,
    ),
    'Endpoints, for which no removal is planned': object('v1', 'Endpoints'),
    'a stable version': object('autoscaling/v2', 'HorizontalPodAutoscaler'),
    'a beta custom resource': object('gateway.networking.k8s.io/v1beta1', 'HTTPRoute'),
  },
});
