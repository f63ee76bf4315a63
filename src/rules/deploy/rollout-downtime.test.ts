import { testRule } from '../../../test/support/rule-tester.ts';
import { rolloutDowntime } from './rollout-downtime.ts';

const serving = (spec: string, kind = 'Deployment', service = 'spec: {}') => `
  kind: ${kind}
  spec: {${spec}}
  ---
  kind: Service
  ${service}`;
const autoscaledFrom = (floor: number) => `
  ---
  kind: HorizontalPodAutoscaler
  spec: {minReplicas: ${floor}}`;
const RECREATE = 'strategy: {type: Recreate}';
const TWO_AT_ONCE = 'strategy: {rollingUpdate: {maxUnavailable: 2}}';
const daemonSet = (most: string) =>
  serving(`updateStrategy: {rollingUpdate: {maxUnavailable: ${most}}}`, 'DaemonSet');
const statefulSet = (limits: string) =>
  serving(`replicas: 3, updateStrategy: {rollingUpdate: {${limits}}}`, 'StatefulSet');

testRule(rolloutDowntime, {
  fires: {
    'Recreate with two replicas': {
      yaml: serving(`replicas: 2, ${RECREATE}`),
      severity: 'warning',
      says: 'during each rollout',
      at: 'type: Recreate',
      affects: ['Deployment/web'],
    },
    'Recreate of one replica, which is left as it is': {
      yaml: serving(`replicas: 1, ${RECREATE}`),
      severity: 'advice',
      says: 'if two of its pods may serve at once',
    },
    'Recreate of one replica that is scaled up': {
      yaml: serving(RECREATE) + autoscaledFrom(1),
      severity: 'advice',
    },
    'Recreate with any number of replicas': {
      yaml: serving(`replicas: "\${REPLICAS}", ${RECREATE}`),
      severity: 'advice',
    },
    'Recreate for the sake of a volume': {
      yaml: serving(
        `${RECREATE}, template: {spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}`,
      ),
      severity: 'advice',
      says: 'can share its volumes',
    },
    "as many unavailable as an autoscaler's floor": {
      yaml: serving(TWO_AT_ONCE) + autoscaledFrom(2),
      severity: 'warning',
      says: 'during a rollout that starts at 2 replicas',
      at: 'maxUnavailable: 2',
    },
    'one replica and no surge': {
      yaml: serving('strategy: {rollingUpdate: {maxSurge: 0}}'),
      severity: 'advice',
      says: 'maxSurge above 0',
    },
    'a StatefulSet of one, whatever its maxUnavailable': {
      yaml: serving(
        'replicas: 1, updateStrategy: {rollingUpdate: {maxUnavailable: 1}}',
        'StatefulSet',
      ),
      severity: 'advice',
      says: 'two or more replicas',
      at: 'replicas: 1',
    },
    'every pod of a StatefulSet at once': {
      yaml: statefulSet('maxUnavailable: 100%'),
      severity: 'warning',
      at: 'maxUnavailable: 100%',
    },
    'every pod of a DaemonSet at once': { yaml: daemonSet('100%'), severity: 'warning' },
    'every pod of a canary Rollout at once': {
      yaml: serving('replicas: 2, strategy: {canary: {maxUnavailable: 100%}}', 'Rollout'),
      severity: 'warning',
      at: 'maxUnavailable: 100%',
    },
  },
  passes: {
    'one replica, which surges by default': serving('replicas: 1'),
    'one pod left': serving(`replicas: 3, ${TWO_AT_ONCE}`),
    "one pod left at an autoscaler's floor": serving(TWO_AT_ONCE) + autoscaledFrom(3),
    'a percentage that rounds down': serving(
      'replicas: 2, strategy: {rollingUpdate: {maxUnavailable: 99%}}',
    ),
    'a placeholder for the replicas': serving(`replicas: "\${REPLICAS}", ${TWO_AT_ONCE}`),
    'a StatefulSet before 1.37, whose maxUnavailable is dropped': {
      yaml: statefulSet('maxUnavailable: 100%'),
      kubeVersion: 36,
    },
    'a StatefulSet whose percentage rounds down': statefulSet('maxUnavailable: 99%'),
    'a StatefulSet whose partition keeps a pod': statefulSet('maxUnavailable: 100%, partition: 1'),
    OnDelete: serving('updateStrategy: {type: OnDelete}', 'StatefulSet'),
    'Recreate on a StatefulSet, which is an invalid value': serving(
      'replicas: 2, updateStrategy: {type: Recreate}',
      'StatefulSet',
    ),
    'a DaemonSet that may have more nodes than that': daemonSet('100'),
    'a blue-green Rollout': serving('strategy: {blueGreen: {activeService: web}}', 'Rollout'),
    'a workload scaled to zero': serving(`replicas: 0, ${RECREATE}`),
    'a Service in another namespace': serving(
      RECREATE,
      'Deployment',
      'metadata: {namespace: shop}',
    ),
    'a Service for a named port that the pods lack': serving(
      RECREATE,
      'Deployment',
      'spec: {ports: [{port: 80, targetPort: http}]}',
    ),
  },
});
