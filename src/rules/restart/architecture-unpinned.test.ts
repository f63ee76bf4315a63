import { instanceGroup, node, tainted, unit } from '../../../test/support/placed.ts';
import { testRule } from '../../../test/support/rule-tester.ts';
import { architectureUnpinned } from './architecture-unpinned.ts';

const built = (dockerfile: string, pod = '') => `
  kind: Deployment
  spec: {template: {spec: {${pod}}}}
  # Dockerfile
  ${dockerfile.replaceAll('\n', '\n  ')}`;
const pulled = (...images: string[]) => `
  kind: Deployment
  spec: {template: {spec: {containers: [${images.map((image, n) => `{name: c${n}, image: "${image}"}`).join()}]}}}`;
const required = (...terms: string[]) =>
  `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [${terms.map((term) => `{matchExpressions: [${term}]}`).join()}]}}}`;
const among = (values: string) => `{key: kubernetes.io/arch, operator: In, values: [${values}]}`;
const AMD64 = 'FROM --platform=linux/amd64 alpine';
const ON_AMD64 =
  '{kind: Deployment, spec: {replicas: 1, template: {spec: {containers: [{name: c, image: "a:1-amd64"}]}}}}';
const INTEL_NODE = node('intel', { labels: 'kubernetes.io/arch: amd64' });
const armNode = (spec = '') => node('arm', { labels: 'kubernetes.io/arch: arm64', spec });

testRule(architectureUnpinned, {
  fires: {
    'a real node of another architecture': {
      yaml: unit(ON_AMD64, INTEL_NODE, armNode()),
      severity: 'warning',
    },
    'a group of Graviton machines': {
      yaml: unit(ON_AMD64, instanceGroup('arm', 'machineType: m7g.large')),
      severity: 'warning',
    },
    'a platform': { yaml: built(AMD64), severity: 'warning', says: 'kubernetes.io/arch: amd64' },
    "an earlier stage's platform": {
      yaml: built(`${AMD64} AS base\nFROM base`),
      severity: 'warning',
    },
    'a base of one architecture': {
      yaml: built('FROM arm64v8/node:22'),
      severity: 'warning',
      says: 'only on arm64',
    },
    'two tags, once': {
      yaml: pulled('example.com/a:1-s390x', 'example.com/b-s390x:1'),
      severity: 'warning',
      says: 's390x',
    },
    'a selector for something else': {
      yaml: built(AMD64, 'nodeSelector: {kubernetes.io/os: linux}'),
      severity: 'warning',
    },
    'an affinity that allows another': {
      yaml: built(AMD64, required(among('amd64, arm64'))),
      severity: 'warning',
    },
    'a second term that allows any': {
      yaml: built(AMD64, required(among('amd64'), '{key: spot, operator: Exists}')),
      severity: 'warning',
    },
  },
  passes: {
    'real nodes of its own architecture': unit(ON_AMD64, INTEL_NODE),
    'other nodes that are tainted': unit(ON_AMD64, INTEL_NODE, armNode(tainted('arm'))),
    'a group of its own architecture': unit(
      ON_AMD64,
      instanceGroup('nodes', 'machineType: m5.large'),
    ),
    'a workload scaled to zero': ON_AMD64.replace('replicas: 1', 'replicas: 0'),
    'no platform': built('FROM alpine'),
    'a platform for the build stage only': built(`${AMD64} AS build\nFROM alpine`),
    'the target platform': built('FROM --platform=$TARGETPLATFORM alpine'),
    'a default for builders that set none': built(
      'FROM --platform=${TARGETPLATFORM:-linux/amd64} alpine',
    ),
    'an argument for the platform': built('ARG ARCH=amd64\nFROM --platform=linux/$ARCH alpine'),
    'an argument for the base': built('ARG ARCH=amd64\nFROM ${ARCH}/alpine'),
    'a stage for each': built(
      `${AMD64} AS base-amd64\nFROM alpine AS base-arm64\nFROM base-$TARGETARCH`,
    ),
    'a tag for two': pulled('example.com/a:1-amd64-arm64'),
    'a selector': built(AMD64, 'nodeSelector: {kubernetes.io/arch: amd64}'),
    'the older label': built(AMD64, 'nodeSelector: {beta.kubernetes.io/arch: amd64}'),
    'an affinity': built(AMD64, required(among('amd64'))),
    'an instance type': built(AMD64, 'nodeSelector: {node.kubernetes.io/instance-type: m5.large}'),
    'a node pool': built(AMD64, 'nodeSelector: {cloud.google.com/gke-nodepool: web}'),
    'one node': built(AMD64, 'nodeName: a'),
  },
});
