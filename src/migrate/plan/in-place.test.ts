import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { manifests } from '../../../test/support/manifests.ts';
import { objectsInText } from '../../../test/support/rule-case.ts';
import { fieldOf } from '../../base/field.ts';
import { Inventory } from '../../inventory/inventory.ts';
import { planInPlace } from './in-place.ts';
import { preflight } from './preflight.ts';

const inventoryOf = (fragments) =>
  new Inventory({ name: 'case', objects: objectsInText(manifests(fragments)) });

function situationOf(fragments: string, to?: string) {
  const inventory = inventoryOf(fragments);
  const [workload] = inventory.workloads;
  const networkPolicies = inventory.ofType('NetworkPolicy').map(({ field }) => field);
  const target = to === undefined ? undefined : { inventory: inventoryOf(to), release: undefined };
  return {
    inventory,
    kubeVersion: 34,
    workload,
    live: workload.object.field,
    networkPolicies,
    target,
  };
}

const plan = (fragments, options, to?) =>
  planInPlace(situationOf(fragments, to), { workload: '', ...options });
const titles = ({ steps }) => steps.map(({ title }) => title);

const selectingBy = (selector, labels = selector, more = '') => `
  { kind: Deployment, spec: { replicas: 2, selector: { matchLabels: ${selector} }, template: { metadata: { labels: ${labels} } }, ${more} } }
  ---
  { kind: Service, spec: { selector: ${selector} } }
  ---
  { kind: PodDisruptionBudget, spec: { maxUnavailable: 1, selector: { matchLabels: ${selector} } } }`;
const WEB = selectingBy('{ app: web }');
const ADD = { labels: { part: 'web' } };
const beside = (...others) => [WEB, ...others].join('\n  ---\n  ');
const sharing = (kind, name, ports = '[{ containerPort: 8080 }]') =>
  `{ kind: ${kind}, metadata: { name: ${name} }, spec: { template: { metadata: { labels: { app: web } }, spec: { containers: [{ name: ${name}, ports: ${ports} }] } } } }`;

describe('the steps', () => {
  it('label the pods before any selector asks for it', () => {
    expect(titles(plan(beside(sharing('Job', 'job')), ADD))).toEqual([
      'Roll out pods with part=web',
      'Delete Deployment web, and leave its pods running',
      'Create it again with the selector app=web,part=web, so that it adopts them',
      'Make Service web select app=web,part=web',
      'Make PodDisruptionBudget web select app=web,part=web',
      expect.stringContaining('Clear away'),
    ]);
  });

  it('take a label off the pods after no selector asks for it', () => {
    const steps = titles(plan(selectingBy('{ app: web, chart: v1 }'), { removeLabels: ['chart'] }));
    expect(steps.slice(2, 5)).toEqual([
      'Make Service web select app=web',
      'Make PodDisruptionBudget web select app=web',
      'Roll out pods without chart',
    ]);
  });

  it('need no rollout where the pods have the labels already', () => {
    const proposal = plan(
      selectingBy('{ app: web, chart: v1 }'),
      {},
      selectingBy('{ app: web }', '{ app: web, chart: v1 }'),
    );
    expect(titles(proposal).join()).not.toContain('Roll out');
    expect(proposal.steps).toHaveLength(4);
  });

  it('are none if all is as asked', () => {
    expect(plan(WEB, { labels: { app: 'web' } }).steps).toEqual([]);
  });

  it('leave a Service and a budget that a canary needs too', () => {
    const proposal = plan(beside(sharing('Deployment', 'canary')), ADD);
    expect(titles(proposal).join()).not.toContain('Make');
    expect(proposal.warnings.join()).toContain(
      'Service web is not narrowed, since Deployment canary',
    );
  });

  it('narrow both against a worker that listens elsewhere', () => {
    const proposal = plan(beside(sharing('Deployment', 'worker', '[{ containerPort: 9 }]')), ADD);
    expect(titles(proposal).filter((title) => title.startsWith('Make'))).toHaveLength(2);
    expect(proposal.refusals).toEqual([]);
  });

  const labelSets = fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.constantFrom('x', 'z'), {
    minKeys: 1,
    noNullPrototype: true,
  });
  const states = fc.tuple(labelSets, fc.nat(2)).map(([labels, size]) => ({
    labels,
    selector: Object.fromEntries(Object.entries(labels).slice(0, size + 1)),
  }));

  it('keep every selector matching every pod, from any labels to any others', () => {
    const merged = (old, patch) =>
      Object.fromEntries(
        Object.entries({ ...old, ...patch }).filter(([, value]) => value !== null),
      );
    const written = ({ labels, selector }) =>
      selectingBy(JSON.stringify(selector), JSON.stringify(labels));
    fc.assert(
      fc.property(states, states, (from, to) => {
        const { steps, refusals } = plan(written(from), {}, written(to));
        expect(refusals).toEqual([]);
        let { labels } = from;
        const selectors = {
          Deployment: from.selector,
          Service: from.selector,
          PodDisruptionBudget: from.selector,
        };
        for (const action of steps.flatMap(({ forward }) => forward.actions) as any[]) {
          const { template, selector } = action.patch?.spec ?? {};
          const pods = [labels, (labels = merged(labels, template?.metadata.labels))];
          if (selector)
            selectors[action.ref.kind] = merged(
              selectors[action.ref.kind],
              selector.matchLabels ?? selector,
            );
          if (action.type === 'recreate')
            selectors.Deployment = action.identity.selector.matchLabels;
          for (const each of Object.values(selectors))
            for (const pod of pods) expect(pod).toMatchObject(each);
        }
        expect([labels, ...Object.values(selectors)]).toEqual([
          to.labels,
          to.selector,
          to.selector,
          to.selector,
        ]);
      }),
    );
  });
});

it.each([
  ['an empty selector', WEB, { removeLabels: ['app'] }, 'would be empty'],
  [
    'a second budget',
    beside(
      '{ kind: PodDisruptionBudget, metadata: { name: other }, spec: { selector: { matchLabels: { part: web } } } }',
    ),
    ADD,
    'would be under',
  ],
  [
    "another Service's traffic",
    beside('{ kind: Service, metadata: { name: other }, spec: { selector: { part: web } } }'),
    ADD,
    'would get the traffic of Service other',
  ],
  [
    'a canary that would lose its Service',
    beside(sharing('Deployment', 'canary')),
    { labels: { app: 'shop' } },
    'Deployment canary would lose Service web',
  ],
  [
    'a budget that would widen to a Job',
    `${selectingBy('{ app: web, part: web }')}\n  ---\n  ${sharing('Job', 'job')}`,
    { removeLabels: ['part'] },
    'Job job would come under',
  ],
  [
    'a network policy that would let go',
    beside(
      '{ apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: { podSelector: { matchLabels: { app: web } } } }',
    ),
    { labels: { app: 'shop' } },
    'NetworkPolicy web',
  ],
  [
    'a rollout with downtime',
    selectingBy('{ app: web }', undefined, 'strategy: { type: Recreate }'),
    ADD,
    '--allow-downtime',
  ],
  [
    'a neighbour that would adopt the orphans',
    beside(
      '{ kind: Deployment, metadata: { name: worker }, spec: { replicas: 0, selector: { matchLabels: { app: web } }, template: { metadata: { labels: { app: web, part: worker } } } } }',
    ),
    ADD,
    'Deployment worker also selects the pods of Deployment web',
  ],
  ['a paused Deployment', selectingBy('{ app: web }', undefined, 'paused: true'), ADD, 'is paused'],
  [
    'a single-writer volume',
    '{ kind: Deployment, spec: { template: { spec: { volumes: [{ name: a, persistentVolumeClaim: { claimName: web } }] } } } }\n---\n{ kind: PersistentVolumeClaim, spec: { accessModes: [ReadWriteOnce] } }',
    ADD,
    'hang on the volume web',
  ],
])('refuses %s', (_name, fragments, options, reason) => {
  expect(plan(fragments, options).refusals.join('\n')).toContain(reason);
});

it.each([
  ['{ annotations: { argocd.argoproj.io/tracking-id: a } }', 'warnings', 'Argo CD manages'],
  ['{ labels: { helm.toolkit.fluxcd.io/name: a } }', 'warnings', 'Flux manages'],
  [
    '{ ownerReferences: [{ kind: Prometheus, name: a, controller: true }] }',
    'refusals',
    'belongs to Prometheus a',
  ],
  ['{ generation: 2 }', 'refusals', 'is not whole'],
])('sees in the metadata %s', (metadata, list, text) => {
  const situation = situationOf(`{ kind: Deployment, metadata: ${metadata} }`);
  expect(
    preflight({ ...situation, live: fieldOf(situation.live.value) })[list].join('\n'),
  ).toContain(text);
});
