import { loadAll } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { seatrial } from '../../test/support/project.ts';
import { InputError } from '../base/problem.ts';
import { RULES } from '../rules/catalogue.ts';
import { ACTIONS, ENGINES, type PolicyOptions } from './options.ts';
import { policy } from './policy.ts';

const run = (...args: string[]) => seatrial('.', ['policy', ...args]);
const manifestsOf = (options: PolicyOptions, kind?: string): any[] =>
  policy(options).manifests.filter((each) => each.kind === (kind ?? each.kind));
const rulesOf = (manifests: any[]) =>
  new Set(manifests.map(({ metadata }) => metadata.labels['seatrial.dev/rule']));

const POLICY = 'ValidatingAdmissionPolicy';
const BINDING = 'ValidatingAdmissionPolicyBinding';
const SYSTEM = ['kube-system', 'kube-public', 'kube-node-lease'];

describe('seatrial policy', () => {
  it.each(ENGINES)('prints YAML for %s, with its notes on both outputs', async (engine) => {
    const { code, stdout, stderr } = await run('--engine', engine);
    const { manifests, notes } = policy({ engine });
    expect(code).toBe(0);
    expect(loadAll(stdout)).toEqual(manifests);
    expect(stderr.trimEnd().replaceAll('\n', ' ')).toBe(notes.join(' '));
    expect(stdout.match(/(?<=^# ).*/gm)).toEqual(notes);
  });

  it('takes --rule and --exclude-namespace several times', async () => {
    const { stdout } = await run(
      ...'--rule budgets-overlap --rule rollout-stalls --rule budgets-overlap'.split(' '),
      ...'--exclude-namespace ci --exclude-namespace kube-system'.split(' '),
    );
    const policies = (loadAll(stdout) as any[]).filter(({ kind }) => kind === POLICY);
    expect(policies.map(({ metadata }) => metadata.name)).toEqual([
      'seatrial-budgets-overlap-budget-pdb',
      'seatrial-budgets-overlap-budget-pdb-maybe',
      'seatrial-rollout-stalls-daemon',
    ]);
    for (const { spec } of policies) {
      expect(spec.matchConstraints.namespaceSelector.matchExpressions).toEqual([
        { key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: [...SYSTEM, 'ci'] },
      ]);
    }
  });

  it.each([
    ['--action block', 'must be one of warn, audit, deny'],
    ['--engine kyvreno', 'Did you mean kyverno?'],
    ['--rule budget-overlap', 'Did you mean budgets-overlap?'],
    ['--rule no-node-fits', 'There is no policy for no-node-fits'],
    ['--exclude-namespace team-*', 'not the name of a namespace'],
    ['--kube-version latest', 'not a Kubernetes version'],
    ['--kube-version 1.29', 'came in 1.30'],
    ['--engine gatekeeper --rule budgets-overlap', 'cannot compare objects'],
    ['k8s/', 'too many arguments'],
  ])('refuses %s, and prints nothing to apply', async (args, reason) => {
    const { code, stdout, stderr } = await run(...args.split(' '));
    expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
    expect(stderr.replaceAll(/\s+/g, ' ')).toContain(reason);
  });
});

describe('policy()', () => {
  it('refuses choices that only the types rule out', () => {
    expect(() => policy({ action: 'Deny' as any })).toThrow(InputError);
    expect(() => policy({ engine: 'toString' as any })).toThrow(InputError);
  });

  it('carries only rules with errors, and names each of those that it does not carry', () => {
    const { manifests, notes } = policy();
    const left = notes.find((note) => note.includes('no engine carries'));
    for (const { id, severities } of RULES) {
      const places = [rulesOf([...manifests]).has(id), left?.includes(` ${id}`)].filter(Boolean);
      expect({ id, places: places.length }).toEqual({ id, places: +severities.includes('error') });
    }
  });

  it('adds the label convention on request', () => {
    const usual = rulesOf(manifestsOf({}));
    expect([...rulesOf(manifestsOf({ labels: true }))].filter((id) => !usual.has(id))).toEqual([
      'missing-identity-labels',
      'labels-not-unique',
    ]);
  });

  it.each(ENGINES)('gives each object for %s a name of its own, fit for a label', (engine) => {
    const manifests = manifestsOf({ engine, labels: true });
    const names = manifests.map(({ kind, metadata }) => `${kind}/${metadata.name}`);
    expect(new Set(names).size).toBe(names.length);
    for (const { metadata } of manifests) expect(metadata.name).toMatch(/^[a-z-]{1,63}$/);
  });

  it.each(ACTIONS)('binds every policy to %s, but never denies on a doubt', (action) => {
    const bindings = manifestsOf({ action }, BINDING);
    expect(bindings.map(({ spec }) => spec.policyName)).toEqual(
      manifestsOf({ action }, POLICY).map(({ metadata }) => metadata.name),
    );
    for (const { metadata, spec } of bindings) {
      const expected = action === 'deny' && metadata.name.endsWith('-maybe') ? 'warn' : action;
      expect(spec.validationActions.join().toLowerCase()).toBe(expected);
    }
  });

  it('fails open, and never sees a pod, a subresource or a deletion', () => {
    for (const { spec } of manifestsOf({ labels: true }, POLICY)) {
      expect(spec.failurePolicy).toBe('Ignore');
      for (const { resources, operations } of spec.matchConstraints.resourceRules) {
        expect(resources.join()).not.toMatch(/^pods$|^replicasets$|[/*]/);
        expect(operations).toEqual(['CREATE', 'UPDATE']);
      }
    }
    const actions = manifestsOf({}, BINDING).flatMap(
      ({ spec }) => spec.paramRef?.parameterNotFoundAction ?? [],
    );
    expect(new Set(actions)).toEqual(new Set(['Allow']));
  });

  it('refuses a volume type only from the version that removes it', () => {
    const textFor = (kubeVersion: string) =>
      policy({ rules: ['removed-feature'], kubeVersion }).yaml;
    expect(textFor('1.30')).toContain("'glusterfs'");
    expect(textFor('1.30')).not.toContain("'cephfs'");
    expect(textFor('1.31')).toContain("'cephfs'");
  });

  it('gives Kyverno the same expressions, over a list instead of a parameter', () => {
    const programs = (manifests: any[]) =>
      manifests.map(({ spec: { variables, validations } }) =>
        JSON.stringify({ variables, validations }).replace(
          /dyn\(resource\.List\(.*?\)\.items\)/,
          '[dyn(params)]',
        ),
      );
    const forKyverno = manifestsOf({ engine: 'kyverno', labels: true });
    expect(programs(forKyverno)).toEqual(programs(manifestsOf({ labels: true }, POLICY)));
    expect(JSON.stringify(forKyverno)).not.toContain('params');
  });

  it('gives Gatekeeper what needs one object, and says what is missing', () => {
    const { manifests, notes } = policy({ engine: 'gatekeeper', action: 'audit' });
    const [template, constraint] = manifests as any[];
    expect(template.spec.crd.spec.names.kind).toBe(constraint.kind);
    expect(template.metadata.name).toBe(constraint.kind.toLowerCase());
    expect(constraint.spec).toEqual({
      enforcementAction: 'dryrun',
      match: {
        kinds: [{ apiGroups: ['apps'], kinds: ['DaemonSet'] }],
        excludedNamespaces: [...SYSTEM, 'gatekeeper-system'],
      },
    });
    expect(JSON.stringify(manifests)).not.toContain('params');
    expect(notes).toEqual(
      expect.arrayContaining([
        expect.stringMatching(/^Not carried.*budget-selects-unscalable/),
        expect.stringMatching(/^Carried only for single objects.*autoscaler-target-missing/),
        expect.stringContaining('only against the schema'),
      ]),
    );
  });
});
