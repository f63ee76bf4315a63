import type { CheckResult, Finding, WorkloadResult } from '../../src/check/result.ts';
import type { CheckReport } from '../../src/report/check-report.ts';

export const FLEET_RULE = 'budget-allows-nothing';

/** Every workload fails a drain, with a finding of its own. They belong to 50 teams in turn. */
export function fleetOf(size: number): CheckResult {
  const workloads = Array.from({ length: size }, (_, at): WorkloadResult => ({
    kind: 'Deployment',
    namespace: `space-${at % 200}`,
    name: `service-${at}`,
    unit: `apps/${at}`,
    owner: `team-${at % 50}`,
    unseen: ['nodes'],
    verdicts: {
      deploy: 'clear',
      drain: 'fails',
      restart: 'clear',
      upgrade: 'fails',
      peak: 'clear',
    },
    notes: [],
    scopes: ['budgeted'],
    failing: [FLEET_RULE],
  }));
  const findings = workloads.map(({ kind, namespace, name, unit, owner }): Finding => ({
    rule: FLEET_RULE,
    severity: 'error',
    operation: 'drain',
    operations: ['drain', 'upgrade'],
    message: `Draining a node that runs ${kind} ${namespace}/${name} will hang.`,
    object: { kind: 'PodDisruptionBudget', namespace, name },
    location: { file: `${unit}/budget.yaml`, line: 6, column: 3 },
    label: 'leaves no pod to spare',
    excerpt: { text: '  minAvailable: 2', start: 2, length: 15 },
    related: [{ message: 'runs 2 replicas', location: { file: `${unit}/app.yaml` } }],
    help: 'use maxUnavailable: 1 instead, or run more replicas',
    fix: 'unsafe',
    units: [unit],
    workloads: [{ kind, namespace, name }],
    owners: [owner],
  }));
  return {
    version: 1,
    kubeVersion: '1.34',
    targetVersion: '1.34',
    runs: [{ paths: ['apps'], defaultNamespace: 'default', flags: {}, settings: '' }],
    rules: { [FLEET_RULE]: 'budgeted', 'no-node-fits': 'placed' },
    findings,
    workloads,
    images: [],
    problems: [],
    unseen: [],
    ignored: [],
  };
}

export function reportOf(result: CheckResult, more: Partial<CheckReport> = {}): CheckReport {
  return { result, hasAdvice: false, adoption: [], history: [], ...more };
}
