import { testRule } from '../../../test/support/rule-tester.ts';
import { volumeBlocksRollout } from './volume-blocks-rollout.ts';

const mounting = (spec = '', pod = '', kind = 'Deployment', metadata = '{}') => `
  kind: ${kind}
  metadata: ${metadata}
  spec: {template: {spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}], ${pod}}}, ${spec}}`;
const claim = (modes: string, spec = '', namespace = 'default') => `
  ---
  kind: PersistentVolumeClaim
  metadata: {name: data, namespace: ${namespace}}
  spec: {accessModes: [${modes}], ${spec}}`;
const boundTo = (source: string) => `${claim('ReadWriteOnce', 'volumeName: disk')}
  ---
  kind: PersistentVolume
  metadata: {name: disk}
  spec: {${source}}`;
const onNodes = (names: string) =>
  `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [${names}]}]}]}}}`;
const ONE_NODE = claim('ReadWriteOnce');
const ONE_POD = claim('ReadWriteOncePod');
const PINNED = 'nodeSelector: {kubernetes.io/hostname: a}';

testRule(volumeBlocksRollout, {
  fires: {
    ReadWriteOncePod: {
      yaml: mounting() + ONE_POD,
      severity: 'error',
      says: 'hang on the volume data.',
      at: 'claimName: data',
      affects: ['Deployment/web'],
    },
    'ReadWriteOncePod, even on one node': {
      yaml: mounting('', PINNED) + ONE_POD,
      severity: 'error',
    },
    'ReadWriteOnce on a disk that is attached': {
      yaml: mounting() + boundTo('csi: {driver: ebs.csi.aws.com}'),
      severity: 'warning',
      says: 'if the new pod lands on another node',
    },
    'maxUnavailable written as 0, and a choice of nodes': {
      yaml:
        mounting('replicas: 4, strategy: {rollingUpdate: {maxUnavailable: 0}}', onNodes('a, b')) +
        ONE_NODE,
      severity: 'warning',
    },
    'an Argo Rollout, which has no Recreate': {
      yaml: mounting('strategy: {canary: {}}', '', 'Rollout') + ONE_POD,
      severity: 'error',
      says: 'use a canary with maxSurge: 0',
    },
  },
  passes: {
    'one pod unavailable': mounting('strategy: {rollingUpdate: {maxUnavailable: 1}}') + ONE_POD,
    'no surge, which makes one pod unavailable':
      mounting('strategy: {rollingUpdate: {maxSurge: 0}}') + ONE_POD,
    'a claim that selects a volume on NFS': `${mounting()}${claim('ReadWriteOnce', 'selector: {matchLabels: {a: b}}')}
  ---
  kind: PersistentVolume
  metadata: {labels: {a: b}}
  spec: {accessModes: [ReadWriteOnce], nfs: {path: /}}`,
    'a StatefulSet': mounting('', '', 'StatefulSet') + ONE_POD,
    'a claim that many nodes can have': mounting() + claim('ReadWriteOnce, ReadWriteMany'),
    'a claim in another namespace': mounting() + claim('ReadWriteOncePod', '', 'shop'),
    'a placeholder for the mode': mounting() + claim('"${MODE}"'),
    'a workload scaled to zero': mounting('replicas: 0') + ONE_POD,
    'a hook, which is recreated':
      mounting('', '', 'Deployment', '{annotations: {helm.sh/hook: pre-upgrade}}') + ONE_POD,
    'pods held to one node by a selector': mounting('', PINNED) + ONE_NODE,
    'pods held to one node by affinity': mounting('', onNodes('a')) + ONE_NODE,
    'a local volume, which holds its pods to its node':
      mounting() + boundTo('local: {path: /data}'),
    'NFS, which is never attached': mounting() + boundTo('nfs: {server: files, path: /}'),
    'a class of local volumes': mounting() + claim('ReadWriteOnce', 'storageClassName: local-path'),
  },
});
