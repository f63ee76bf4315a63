import { testRule } from '../../../test/support/rule-tester.ts';
import { budgetSelectsUnscalable } from './budget-selects-unscalable.ts';

const unit = (...objects: string[]) => objects.join('\n---\n');
const budget = (spec: string, metadata = '') =>
  `{kind: PodDisruptionBudget, metadata: {${metadata}}, spec: {${spec}}}`;

const WEB = '{kind: Deployment, spec: {replicas: 3}}';
const ONE_DOWN = budget('maxUnavailable: 1');
const TEMPLATE = 'template: {metadata: {labels: {app: web}}}';
const job = (metadata = '', spec = '') =>
  `{kind: Job, metadata: {name: migrate, ${metadata}}, spec: {${TEMPLATE}, ${spec}}}`;
const cronJob = (name: string, spec = '') =>
  `{kind: CronJob, metadata: {name: ${name}}, spec: {jobTemplate: {spec: {${TEMPLATE}}}, ${spec}}}`;
const hook = (event: string, policy = 'before-hook-creation') =>
  job(`annotations: {helm.sh/hook: ${event}, helm.sh/hook-delete-policy: "${policy}"}`);

testRule(budgetSelectsUnscalable, {
  fires: {
    'a Job that runs no pods at a time, which proves nothing': {
      yaml: unit(WEB, ONE_DOWN, '{kind: Job, spec: {parallelism: 0}}'),
      severity: 'warning',
    },
    'a Job under maxUnavailable': {
      yaml: unit(WEB, ONE_DOWN, job()),
      severity: 'error',
      says: ['Deployment web will hang while a pod of Job migrate exists', 'finished pods stay'],
      at: 'matchLabels',
      affects: ['Deployment/web'],
    },
    'CronJobs under a percentage': {
      yaml: unit(WEB, budget('minAvailable: 50%'), cronJob('a'), cronJob('b')),
      severity: 'error',
      says: 'selects not only Deployment web but also CronJob a and CronJob b',
    },
    'a DaemonSet beside a Rollout, however generous the budget': {
      yaml: unit('kind: Rollout', budget('maxUnavailable: 100%'), 'kind: DaemonSet'),
      severity: 'error',
      says: 'narrow the selector of the budget to Rollout web',
      affects: ['Rollout/web'],
    },
    'a hook that stays until the next release': {
      yaml: unit(WEB, ONE_DOWN, hook('pre-upgrade')),
      severity: 'error',
    },
    'a Job that stays, after one that does not': {
      yaml: unit(WEB, ONE_DOWN, job('', 'ttlSecondsAfterFinished: 60'), cronJob('report')),
      severity: 'error',
      says: 'while a pod of CronJob report exists',
    },
    'a Job alone, whose running pod cannot be evicted': {
      yaml: unit(ONE_DOWN, job()),
      severity: 'error',
      says: ['until its pod has finished', 'remove the budget'],
      affects: ['Job/migrate'],
    },
    'a Helm hook that is deleted on success': {
      yaml: unit(WEB, ONE_DOWN, hook('pre-upgrade', 'before-hook-creation,hook-succeeded')),
      severity: 'warning',
    },
    'an Argo CD hook that is deleted on success': {
      yaml: unit(
        WEB,
        ONE_DOWN,
        job(
          'annotations: {argocd.argoproj.io/hook: PreSync, argocd.argoproj.io/hook-delete-policy: HookSucceeded}',
        ),
      ),
      severity: 'warning',
    },
    'a TTL of zero': {
      yaml: unit(WEB, ONE_DOWN, job('', 'ttlSecondsAfterFinished: 0')),
      severity: 'warning',
    },
    'a test, which runs only on request': {
      yaml: unit(WEB, ONE_DOWN, hook('test')),
      severity: 'warning',
    },
    'a whole minAvailable, which miscounts': {
      yaml: unit(WEB, budget('minAvailable: 2'), job()),
      severity: 'warning',
      says: 'counts each running pod of Job migrate as a healthy replica',
    },
  },
  passes: {
    'a Job with labels of its own': unit(WEB, ONE_DOWN, '{kind: Job, metadata: {name: migrate}}'),
    'labels on the Job but not on its pods': unit(
      WEB,
      ONE_DOWN,
      '{kind: Job, metadata: {name: migrate, labels: {app: web}}}',
    ),
    'a Job in another namespace': unit(WEB, ONE_DOWN, job('namespace: shop')),
    'a selector that leaves out the pods of Jobs': unit(
      WEB,
      job(),
      cronJob('report'),
      budget(
        'maxUnavailable: 1, selector: {matchExpressions: [{key: job-name, operator: DoesNotExist}]}',
      ),
    ),
    'a DaemonSet alone, which is never evicted': unit(ONE_DOWN, 'kind: DaemonSet'),
    'a DaemonSet beside a Deployment scaled to zero': unit(
      '{kind: Deployment, spec: {replicas: 0}}',
      ONE_DOWN,
      'kind: DaemonSet',
    ),
    'a bare pod, which has no owner to ask': unit(WEB, ONE_DOWN, 'kind: Pod'),
    'a whole minAvailable over a Job alone': unit(budget('minAvailable: 1'), job()),
    'minAvailable 0, which protects no pod anyway': unit(WEB, budget('minAvailable: 0'), job()),
    'a whole minAvailable and a suspended CronJob': unit(
      WEB,
      budget('minAvailable: 2'),
      cronJob('report', 'suspend: true'),
    ),
    'a placeholder for the limit': unit(WEB, budget('minAvailable: "${MIN}"'), job()),
    'a placeholder for the label of the Job': unit(
      WEB,
      ONE_DOWN,
      '{kind: Job, spec: {template: {metadata: {labels: {app: "${APP}"}}}}}',
    ),
    'an empty selector in policy/v1beta1': unit(
      WEB,
      job(),
      '{kind: PodDisruptionBudget, apiVersion: policy/v1beta1, spec: {maxUnavailable: 1, selector: {}}}',
    ),
  },
});
