import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { policy, type PolicyOptions } from '../../src/index.ts';
import { resourceOf, WATCHED_KINDS } from '../../src/policy/kinds.ts';
import type { Rule } from '../../src/rules/rule.ts';
import { type Admission, connectToAdmission, type Verdict } from '../support/admission.ts';
import { type Cluster, startCluster } from '../support/cluster.ts';
import { objectsOf } from '../support/manifests.ts';
import {
  budget,
  CRON_JOB,
  job,
  MORE_CASES,
  SECOND_BUDGETS,
  unit,
  WEB,
} from '../support/policy-cases.ts';
import { type Input, judgeCase } from '../support/rule-case.ts';

const ruleCases = vi.hoisted(() => [] as { title: string; input: Input }[]);

// Importing a rule's test file then hands over its cases instead of running them.
vi.mock('../support/rule-tester.ts', () => ({
  testRule(rule: Rule, { fires, passes, fixes }) {
    const cases = { ...fires, ...passes, ...fixes };
    for (const [name, input] of Object.entries<Input | string>(cases)) {
      const title = `${rule.id}: ${name}`;
      ruleCases.push({ title, input: typeof input === 'string' ? { yaml: input } : input });
    }
  },
}));

await import('../../src/rules/deploy/rollout-stalls.test.ts');
await import('../../src/rules/deploy/volume-blocks-rollout.test.ts');
await import('../../src/rules/drain/budget-selects-unscalable.test.ts');
await import('../../src/rules/drain/budget-allows-nothing.test.ts');
await import('../../src/rules/drain/budgets-overlap.test.ts');
await import('../../src/rules/drain/missing-identity-labels.test.ts');
await import('../../src/rules/upgrade/removed-feature.test.ts');
await import('../../src/rules/peak/autoscaler-target-missing.test.ts');

const ADMITTED: Verdict = { denial: undefined, warnings: [] };
const LABELS = 'missing-identity-labels';
const ERROR_RULES = new Set(
  policy().manifests.map(({ metadata }) => metadata.labels['seatrial.dev/rule']),
);

let cluster: Cluster;
let api: Admission;

/** With the fields that the server insists on and no rule reads. */
function completed(kind: string, spec) {
  const accessModes = ['ReadWriteOnce'];
  if (kind === 'PersistentVolumeClaim')
    return { accessModes, resources: { requests: { storage: 1 } }, ...spec };
  if (kind === 'Deployment') {
    const { metadata, spec: pod } = spec.template;
    const initContainers = pod.initContainers?.map((each) => ({ ...each, name: 'a', image: 'a' }));
    const template = { metadata, spec: { ...pod, initContainers } };
    return { ...spec, selector: { matchLabels: metadata.labels }, template };
  }
  if (kind !== 'PersistentVolume') return spec;
  const host = { key: 'kubernetes.io/hostname', operator: 'Exists' };
  return {
    ...spec,
    accessModes,
    capacity: { storage: 1 },
    nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [host] }] } },
    nfs: spec.nfs && { server: 'files', path: '/', ...spec.nfs },
    rbd: spec.rbd && { ...spec.rbd, monitors: ['ceph'] },
    csi: spec.csi && { ...spec.csi, volumeHandle: 'disk' },
  };
}

function placed(fragments: string, namespace: string) {
  return objectsOf(fragments).map(({ metadata, spec, ...rest }) => {
    const isApart = (metadata.namespace ?? 'default') !== 'default';
    const place =
      rest.kind === 'PersistentVolume'
        ? { name: namespace }
        : { namespace: isApart ? `${namespace}-apart` : namespace };
    return { ...rest, metadata: { ...metadata, ...place }, spec: completed(rest.kind, spec) };
  });
}

let sites = 0;
const pending: any[][] = [];

/** A namespace with objects that are made before there is any policy, all but the one held back. */
function site(fragments: string, { namespace = `site-${++sites}`, heldBack = -1 } = {}) {
  const objects = placed(fragments, namespace);
  const names = new Set([namespace, ...objects.flatMap((each) => each.metadata.namespace ?? [])]);
  for (const name of names) {
    pending.push([
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name } },
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default', namespace: name } },
      ...objects.filter(
        ({ metadata }, at) => at !== heldBack && (metadata.namespace ?? namespace) === name,
      ),
    ]);
  }
  const admit = (fragment: string) => api.tryToCreate(placed(fragment, namespace)[0]);
  return { objects, admit };
}

/** With failurePolicy Ignore, an expression that cannot be evaluated would pass for one that admits. */
async function install(options: PolicyOptions) {
  for (const manifest of policy(options).manifests) {
    const isPolicy = manifest.kind === 'ValidatingAdmissionPolicy';
    await api.apply({
      ...manifest,
      spec: { ...manifest.spec, ...(isPolicy && { failurePolicy: 'Fail' }) },
    });
  }
}

function eventually(ask: () => Promise<unknown>, answer: unknown) {
  const patience = { timeout: 45_000, interval: 300 };
  return vi.waitFor(async () => expect(await ask()).toEqual(answer), patience);
}

function ruleIn(message: string) {
  return /\(seatrial explain ([a-z-]+)\)/.exec(message)?.[1] ?? expect.unreachable(message);
}

async function findingsIn(yaml: string) {
  const { findings } = await judgeCase({ yaml });
  const errors = findings.filter(({ severity }) => severity === 'error');
  return {
    errors: [...new Set(errors.map(({ rule }) => rule.id))].filter((id) => ERROR_RULES.has(id)),
    unlabelled: findings
      .filter(({ rule }) => rule.id === LABELS)
      .map(({ report }) => report.object),
  };
}

/** Not one with a placeholder, a template, nodes, a quota, a bare pod, a custom resource or another version. */
function fitsThisCluster({ yaml, kubeVersion, targetVersion }: Input) {
  const isWatched = ({ kind, apiVersion }) =>
    WATCHED_KINDS.includes(kind) && resourceOf(kind).apiVersion === apiVersion;
  return (
    !(kubeVersion ?? targetVersion) &&
    !/\$\{|\{\{ \.Release|^\s*# /m.test(yaml) &&
    objectsOf(yaml).every(isWatched)
  );
}

/** Each object of a case takes its turn at coming last, in a namespace that holds the others. */
const trials = [
  ...ruleCases.filter(({ input }) => fitsThisCluster(input)),
  ...Object.entries(MORE_CASES).map(([title, yaml]) => ({ title, input: { yaml } })),
].map(({ title, input: { yaml } }) => ({
  title,
  yaml,
  lasts: objectsOf(yaml).map((_, heldBack) => site(yaml, { heldBack }).objects[heldBack]),
}));

const empty = site('');
const secondBudgets = SECOND_BUDGETS.map((each) => ({ ...each, ...site(each.present) }));
const guarded = site(unit(WEB, budget()));
const system = site(budget(), { namespace: 'kube-system' });
const excluded = site(budget(), { namespace: 'sandbox' });
const broken = site(
  unit(WEB, budget(), job(), CRON_JOB, budget('maxUnavailable: 0, selector: {}', 'name: all')),
);
const apart = site(unit(WEB, budget(), '{kind: CronJob, metadata: {name: report}}'));
const finished = site(job());
const finishedHook = site(job('annotations: {helm.sh/hook: "pre-install,pre-upgrade"}'));
const RELEASE = 'annotations: {meta.helm.sh/release-name: shop}';
const released = site(
  unit(WEB, budget(undefined, RELEASE), `{kind: HorizontalPodAutoscaler, metadata: {${RELEASE}}}`),
);
const component = (kind: string, name: string, part: string) =>
  `{kind: ${kind}, metadata: {name: ${name}}, spec: {template: {metadata: {labels: {app: ${name}, app.kubernetes.io/name: shop, app.kubernetes.io/instance: eu, app.kubernetes.io/component: ${part}}}}}}`;
const labelled = site(
  unit(component('Deployment', 'web', 'web'), component('Job', 'v1', 'migrate')),
);
const crowded = site(
  unit(...Array.from({ length: 1000 }, (_, at) => budget(undefined, `name: app-${at}`))),
);

beforeAll(async () => {
  cluster = await startCluster();
  api = await connectToAdmission(cluster);
});

// This also runs if the hook below fails, which a function that the hook above returns would not.
afterAll(async () => {
  api.close();
  await cluster.down();
});

beforeAll(async () => {
  await Promise.all(
    pending.map(async (objects) => {
      for (const object of objects) await api.apply(object);
    }),
  );
  for (const { objects } of [finished, finishedHook]) await finish(objects[0]);
  await eventually(countedBudgets, expect.arrayContaining(await budgetsOverReplicas()));

  await install({ action: 'deny', excludeNamespaces: ['sandbox'] });
  await install({ rules: [LABELS] });
  // Once the last policy speaks, all are in force. One that has yet to read its parameters refuses.
  const canaries = [WEB, budget(), 'kind: HorizontalPodAutoscaler'];
  await eventually(
    () => Promise.all(canaries.map(empty.admit)),
    [{ denial: undefined, warnings: [expect.stringContaining(LABELS)] }, ADMITTED, ADMITTED],
  );
});

/** Ends a Job's pod as a kubelet would. */
async function finish(running) {
  const status = async () => (await api.get(running)).status;
  await eventually(status, expect.objectContaining({ active: 1 }));
  const pods = await api.list('v1', 'Pod');
  const pod = pods.find(({ metadata }) => metadata.namespace === running.metadata.namespace);
  await api.setStatus({ ...pod, apiVersion: 'v1', kind: 'Pod' }, { phase: 'Succeeded' });
  await eventually(status, expect.objectContaining({ completionTime: expect.any(String) }));
}

/** The budgets whose status will show replicas, once the controllers have made and counted a pod. */
async function budgetsOverReplicas() {
  const present = pending.flat().filter(({ spec }) => spec);
  const { inventory } = await judgeCase({
    yaml: unit(...present.map((each) => JSON.stringify(each))),
  });
  return inventory.budgets
    .filter(({ object }) => {
      const covered = inventory.workloadsOf(object);
      const hasReplicas = covered.some(({ replicas }) => replicas > 0);
      return hasReplicas && covered.every(({ isScalable }) => isScalable);
    })
    .map(({ object }) => `${object.namespace}/${object.name}`);
}

async function countedBudgets() {
  return (await api.list('policy/v1', 'PodDisruptionBudget'))
    .filter(({ status }) => status.expectedPods > 0)
    .map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
}

/** Without the warning about labels, which nearly every case earns. */
async function heard(verdict: Promise<Verdict>): Promise<Verdict> {
  const { denial, warnings } = await verdict;
  return { denial, warnings: warnings.filter((each) => ruleIn(each) !== LABELS) };
}

async function outcomeOf(verdict: Promise<Verdict>) {
  const { denial, warnings } = await heard(verdict);
  if (denial) return `denied by ${ruleIn(denial)}`;
  return warnings.length > 0 ? `warned by ${ruleIn(warnings[0])}` : 'admitted';
}

/** Errors that hang on the count of pods, to which an autoscaler or a second workload may add. */
const ONLY_WARNED = new Set([
  'budget-allows-nothing: minAvailable equal to the replicas',
  'budget-allows-nothing: the default of one replica',
  'budget-allows-nothing: an autoscaler that never gets past the budget',
]);

describe("the rules' own cases, with each object coming last", () => {
  it('are many', () => {
    expect(trials.length - Object.keys(MORE_CASES).length).toBeGreaterThanOrEqual(85);
  });

  it.each(trials)('$title', async ({ title, yaml, lasts }) => {
    const { errors, unlabelled } = await findingsIn(yaml);
    const verdicts = await Promise.all(lasts.map(api.tryToCreate));
    const denied = verdicts.flatMap(({ denial }) => (denial ? ruleIn(denial) : []));
    const warned = verdicts.flatMap(({ warnings }) => warnings.map(ruleIn));

    expect(errors).toEqual(expect.arrayContaining(denied));
    expect(ONLY_WARNED.has(title) ? warned : denied).toEqual(expect.arrayContaining(errors));
    expect(warned.filter((rule) => rule === LABELS)).toHaveLength(unlabelled.length);
  });

  it.each(secondBudgets)('a second budget is denied only if check objects: %#', async (each) => {
    const denied = [];
    for (const second of each.seconds) {
      const { errors } = await findingsIn(unit(each.present, second));
      const { denial } = await each.admit(second);
      if (denial) expect(errors, second).toEqual([ruleIn(denial)]);
      if (denial) denied.push(second);
    }
    // At least the empty selector, the same selector and one that is wider.
    expect(denied.length).toBeGreaterThanOrEqual(each.present.includes('NotIn') ? 2 : 3);
  });
});

describe('under --action deny', () => {
  it('has no policy with a type warning', async () => {
    const statuses = async () =>
      (await api.list('admissionregistration.k8s.io/v1', 'ValidatingAdmissionPolicy')).map(
        ({ status }) => status.typeChecking,
      );
    const count = policy().manifests.length / 2 + 1;
    await eventually(
      statuses,
      Array.from({ length: count }, () => ({})),
    );
  });

  it('refuses whichever of a Job and its budget comes second, and names both', async () => {
    const story = 'PodDisruptionBudget web selects the pods of Job migrate';
    const { lasts } = trials.find(({ title }) => title.endsWith('a Job under maxUnavailable'));
    const [deployment, ...culprits] = await Promise.all(lasts.map(api.tryToCreate));
    expect(deployment.denial).toBeUndefined();
    expect(culprits.map(({ denial }) => denial)).toEqual([
      expect.stringContaining(story),
      expect.stringContaining(story),
    ]);
  });

  it('leaves out system namespaces and those that it is told to', async () => {
    expect(await outcomeOf(system.admit(job()))).toBe('admitted');
    expect(await outcomeOf(excluded.admit(job()))).toBe('admitted');
  });

  it('admits a Job that a CronJob makes', async () => {
    const owner =
      'ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: report, uid: a, controller: true}]';
    expect(await broken.admit(job(owner).replace('migrate', 'report-1'))).toEqual(ADMITTED);
  });

  it('honours the annotation that check honours', async () => {
    const ignoring = (rules: string) =>
      outcomeOf(guarded.admit(job(`annotations: {seatrial.dev/ignore: "${rules}"}`)));
    expect(await ignoring('no-budget, budget-selects-unscalable -- agreed')).toBe('admitted');
    expect(await ignoring('no-budget')).toBe('denied by budget-selects-unscalable');
  });

  it('only warns of a finished Job, whose pods may be gone, unless it will run again', async () => {
    expect(await outcomeOf(finished.admit(budget()))).toBe('warned by budget-selects-unscalable');
    expect(await outcomeOf(finishedHook.admit(budget()))).toBe(
      'denied by budget-selects-unscalable',
    );
  });

  it('lets a release rename its budget or autoscaler, and lets nobody else add one', async () => {
    const second = (metadata: string) =>
      [
        budget('maxUnavailable: 1, selector: {matchLabels: {app: web}}', `name: new, ${metadata}`),
        `{kind: HorizontalPodAutoscaler, metadata: {name: new, ${metadata}}, spec: {scaleTargetRef: {name: web}}}`,
      ].map((each) => outcomeOf(released.admit(each)));
    expect(await Promise.all([...second(RELEASE), ...second('')])).toEqual([
      'warned by budgets-overlap',
      'warned by autoscaler-target-missing',
      'denied by budgets-overlap',
      'denied by autoscaler-target-missing',
    ]);
  });

  it('admits updates to broken objects that make nothing worse, and their deletion', async () => {
    const [deployment, ownBudget, migration, cronJob, wideBudget] = broken.objects;
    const verdicts = [
      api.tryToPatch(deployment, { spec: { replicas: 5, minReadySeconds: 3 } }),
      api.tryToPatch(deployment, { spec: { replicas: 1 } }, '/scale'),
      api.tryToPatch(ownBudget, { spec: { maxUnavailable: 2 } }),
      api.tryToPatch(wideBudget, { spec: { selector: { matchLabels: { app: 'web' } } } }),
      api.tryToPatch(migration, { metadata: { finalizers: ['example.com/keep'] } }),
      api.tryToPatch(migration, { spec: { activeDeadlineSeconds: 600 } }),
      api.tryToPatch(cronJob, { spec: { schedule: '@hourly' } }),
      api.tryToPatch(cronJob, { status: { lastScheduleTime: '2020-01-01T00:00:00Z' } }, '/status'),
      ...broken.objects.map(api.tryToDelete),
    ];
    expect(await Promise.all(verdicts)).toEqual(verdicts.map(() => ADMITTED));
  });

  it('refuses an update that brings a fault in', async () => {
    const [, ownBudget, cronJob] = apart.objects;
    const template = { metadata: { labels: { app: 'web' } } };
    const verdicts = [
      api.tryToPatch(cronJob, { spec: { jobTemplate: { spec: { template } } } }),
      api.tryToPatch(ownBudget, { spec: { selector: { matchLabels: null } } }),
      api.tryToPatch(ownBudget, { spec: { maxUnavailable: 0 } }),
    ];
    expect(await Promise.all(verdicts.map(outcomeOf))).toEqual([
      'denied by budget-selects-unscalable',
      'denied by budget-selects-unscalable',
      'denied by budget-allows-nothing',
    ]);
  });

  it('finds the one budget among a thousand', async () => {
    const labelledAs = (app: string) => job().replace('app: web', `app: ${app}`);
    expect((await crowded.admit(labelledAs('app-999'))).denial).toContain('Budget app-999 ');
    expect(await outcomeOf(crowded.admit(labelledAs('other')))).toBe('admitted');
  });
});

describe('with --labels', () => {
  it('refuses a second workload with the same component, but not the next run of a Job', async () => {
    await install({ action: 'deny', rules: ['labels-not-unique'] });
    const admit = (...args: Parameters<typeof component>) =>
      outcomeOf(labelled.admit(component(...args)));
    const twins = () =>
      Promise.all([
        admit('Job', 'hook', 'web'),
        admit('StatefulSet', 'web', 'web'),
        admit('Deployment', 'worker', 'migrate'),
      ]);
    const denied = 'denied by labels-not-unique';
    await eventually(twins, [denied, denied, denied]);
    expect(await admit('Deployment', 'worker', 'worker')).toBe('admitted');
    expect(await admit('Job', 'v2', 'migrate')).toBe('admitted');
    expect(await api.tryToPatch(labelled.objects[0], { spec: { replicas: 2 } })).toEqual(ADMITTED);
  });
});

describe('as kubectl applies it', () => {
  const rules = ['budget-selects-unscalable'];
  const apply = (options: PolicyOptions) =>
    cluster.kubectl(['apply', '--filename=-'], policy({ rules, ...options }).yaml);
  const outcome = () => outcomeOf(guarded.admit(job()));

  it('warns by default', async () => {
    await apply({});
    await eventually(outcome, 'warned by budget-selects-unscalable');
  });

  it('only keeps a record under --action audit', async () => {
    await apply({ action: 'audit' });
    await eventually(outcome, 'admitted');
    expect(await cluster.kubectl(['get', '--raw=/metrics'])).toMatch(
      /policy_check_total\{enforcement_action="audit".*seatrial-budget-selects-unscalable-job-pdb/,
    );
  });
});
