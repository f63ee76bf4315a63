import { pools } from '../../../test/support/placed.ts';
import { testRule } from '../../../test/support/rule-tester.ts';
import { deprecatedNodeLabel } from './deprecated-node-label.ts';

const unit = (...objects: string[]) => objects.join('\n---\n');
const pod = (spec: string, kind = 'Deployment') =>
  `{kind: ${kind}, spec: {template: {spec: {${spec}}}}}`;

const OLD_ZONE = 'failure-domain.beta.kubernetes.io/zone';
const ZONE = 'topology.kubernetes.io/zone';
const MASTER = 'node-role.kubernetes.io/master';
const CONTROL_PLANE = 'node-role.kubernetes.io/control-plane';
const IN_OLD_ZONE = `nodeSelector: {${OLD_ZONE}: a}`;
const has = (key: string, operator = 'Exists') => `{key: ${key}, operator: ${operator}}`;
const anyOf = (...terms: string[]) =>
  `{nodeSelectorTerms: [${terms.map((term) => `{matchExpressions: [${term}]}`).join()}]}`;
const requiring = (...terms: string[]) =>
  pod(
    `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: ${anyOf(...terms)}}}`,
  );
const node = (key: string) => `{kind: Node, metadata: {uid: abc, labels: {${key}: a}}}`;
const custom = (spec: string) => `{kind: Pool, apiVersion: example.com/v1, spec: {${spec}}}`;

testRule(deprecatedNodeLabel, {
  fires: {
    'pools that are only described': {
      yaml: pod(IN_OLD_ZONE) + pools('name: general, zones: [a]'),
      severity: 'warning',
    },
    'a Job that has ended': {
      yaml: unit(
        `{kind: Job, spec: {template: {spec: {${IN_OLD_ZONE}}}}, status: {completionTime: then}}`,
        node(ZONE),
      ),
      severity: 'warning',
    },
    'a node selector': {
      yaml: pod('nodeSelector: {beta.kubernetes.io/os: linux}'),
      severity: 'warning',
      says: ['use kubernetes.io/os', 'The kubelet still sets it'],
      at: 'beta.kubernetes.io/os',
      affects: ['Deployment/web'],
    },
    'a topology key': {
      yaml: pod(`topologySpreadConstraints: [{topologyKey: ${OLD_ZONE}}]`),
      severity: 'warning',
    },
    'a toleration': {
      yaml: pod(`tolerations: [${has(MASTER)}]`, 'DaemonSet'),
      severity: 'warning',
      says: ['node taint', `tolerate ${CONTROL_PLANE} as well`],
    },
    'both keys in one term, which needs both': {
      yaml: requiring(`${has(OLD_ZONE)}, ${has(ZONE)}`),
      severity: 'warning',
    },
    'a volume': {
      yaml: `{kind: PersistentVolume, spec: {nodeAffinity: {required: ${anyOf(has(OLD_ZONE))}}}}`,
      severity: 'warning',
    },
    'a selector string in a custom resource, as a block': {
      yaml: custom(`nodeSelector: "has(${MASTER})\\n"`),
      severity: 'warning',
    },
    'a required label that no node has': {
      yaml: unit(pod(IN_OLD_ZONE), node(ZONE)),
      severity: 'error',
      says: 'which no node has',
    },
    'the same in an affinity': {
      yaml: unit(requiring(has(OLD_ZONE)), node(ZONE)),
      severity: 'error',
    },
    'a required label that a node still has': {
      yaml: unit(pod(IN_OLD_ZONE), node(OLD_ZONE)),
      severity: 'warning',
    },
    'a label that must be absent, and is': {
      yaml: unit(requiring(has(MASTER, 'DoesNotExist')), node(ZONE)),
      severity: 'warning',
    },
    'a DaemonSet that matches no node, and so has no pod to fail': {
      yaml: unit(pod(IN_OLD_ZONE, 'DaemonSet'), node(ZONE)),
      severity: 'warning',
    },
  },
  passes: {
    'the new key, on nodes that have only that': unit(
      pod(`nodeSelector: {${ZONE}: a}`),
      node(ZONE),
    ),
    'the new key': pod('nodeSelector: {kubernetes.io/os: linux}'),
    'a longer key': pod(`nodeSelector: {${MASTER}-pool: a}`),
    'both taints tolerated': pod(`tolerations: [${has(MASTER)}, ${has(CONTROL_PLANE)}]`),
    'every taint tolerated': pod(`tolerations: [${has(MASTER)}, {operator: Exists}]`),
    'a term for each key': unit(requiring(has(OLD_ZONE), has(ZONE)), node(ZONE)),
    'both keys kept out in one term': requiring(
      `${has(MASTER, 'DoesNotExist')}, ${has(CONTROL_PLANE, 'DoesNotExist')}`,
    ),
    'both keys in a selector string': custom(
      `nodeSelector: "has(${MASTER}) || has(${CONTROL_PLANE})"`,
    ),
    'a selector for each key in a custom resource': custom(
      `nodeSelectors: [{matchLabels: {${MASTER}: ""}}, {matchLabels: {${CONTROL_PLANE}: ""}}]`,
    ),
    'prose in a custom resource': custom(`description: Replaces the nodes with ${MASTER} on them`),
    'the labels of a node': node(OLD_ZONE),
    'the labels of a volume, which fall back to the new key': `{kind: PersistentVolume, metadata: {labels: {${OLD_ZONE}: a}}}`,
    'a ConfigMap': `{kind: ConfigMap, data: {key: ${OLD_ZONE}}}`,
  },
});
