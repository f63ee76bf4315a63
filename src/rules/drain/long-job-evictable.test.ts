import { testRule } from '../../../test/support/rule-tester.ts';
import { longJobEvictable } from './long-job-evictable.ts';

const job = (seconds: number, annotation = '', pod = '') =>
  `{kind: Job, spec: {activeDeadlineSeconds: ${seconds}, template: {metadata: {annotations: {${annotation}}}, spec: {${pod}}}}}`;

testRule(longJobEvictable, {
  fires: {
    'no autoscaler in sight': { yaml: job(7200), severity: 'advice', says: '120 minutes' },
    "a label of Karpenter's": {
      yaml: job(7200, '', 'nodeSelector: {karpenter.sh/capacity-type: on-demand}'),
      severity: 'warning',
      says: 'Karpenter may evict',
    },
  },
  fixes: {
    'a CronJob, whose template can change':
      '{kind: CronJob, spec: {jobTemplate: {spec: {activeDeadlineSeconds: 7200, template: {spec: {nodeSelector: {karpenter.sh/nodepool: batch}}}}}}}',
  },
  passes: {
    'a short deadline': job(600),
    'no deadline': 'kind: Job',
    'an opt-out': job(7200, 'cluster-autoscaler.kubernetes.io/safe-to-evict: "false"'),
    'an opt-out that expires': job(7200, 'karpenter.sh/do-not-disrupt: 2h'),
    'an opt-in': job(7200, 'cluster-autoscaler.kubernetes.io/safe-to-evict: "true"'),
  },
});
