import { testRule } from '../../../test/support/rule-tester.ts';
import { removedFeature } from './removed-feature.ts';

const MOUNT = '{name: web, volumeMounts: [{name: data, mountPath: /data}]}';
const using = (source: string, containers = `containers: [${MOUNT}]`) => `
  kind: Deployment
  spec: {template: {spec: {volumes: [{name: data, ${source}}], ${containers}}}}`;
const annotated = (annotation: string, pod = '') => `
  kind: DaemonSet
  spec: {template: {metadata: {annotations: {${annotation}}}, spec: {${pod}}}}`;
const claimed = (
  claim: string,
  volume: string,
) => `${using('persistentVolumeClaim: {claimName: web}')}
  ---
  kind: PersistentVolumeClaim
  spec: {${claim}}
  ---
  kind: PersistentVolume
  metadata: {name: disk}
  spec: {rbd: {image: data}, ${volume}}`;
const DOCKER = 'hostPath: {path: /var/run/docker.sock}';
const CEPH = 'cephfs: {monitors: [ceph]}';
const CRITICAL = 'scheduler.alpha.kubernetes.io/critical-pod: ""';
const SECCOMP = 'seccomp.security.alpha.kubernetes.io/pod: runtime/default';

testRule(removedFeature, {
  fires: {
    "Docker's socket without dockershim": {
      yaml: using(DOCKER),
      kubeVersion: 23,
      targetVersion: 24,
      severity: 'warning',
      at: 'docker.sock',
    },
    "Docker's socket while providers move": {
      yaml: using(DOCKER),
      kubeVersion: 18,
      targetVersion: 19,
      severity: 'advice',
    },
    'a generated token': {
      yaml: using('secret: {secretName: default-token-x7k2p}'),
      severity: 'advice',
    },
    'a volume type in the release that removes it': {
      yaml: using(CEPH),
      kubeVersion: 30,
      targetVersion: 31,
      severity: 'error',
      says: ['On Kubernetes 1.31', 'CSI driver'],
      at: 'cephfs',
      affects: ['Deployment/web'],
    },
    'a repository that an init container mounts': {
      yaml: using('gitRepo: {repository: site}', `initContainers: [${MOUNT}]`),
      severity: 'error',
      says: 'emptyDir',
    },
    'a PersistentVolume that a claim names': {
      yaml: claimed('volumeName: disk', ''),
      severity: 'error',
      says: 'PersistentVolume disk',
      affects: ['Deployment/web'],
    },
    'a PersistentVolume that names its claim': {
      yaml: claimed('', 'claimRef: {namespace: default, name: web}'),
      severity: 'error',
      affects: ['Deployment/web'],
    },
    "a PersistentVolume for another namespace's claim": {
      yaml: claimed('', 'claimRef: {namespace: shop, name: web}'),
      severity: 'error',
      affects: [],
    },
    'the seccomp annotation': {
      yaml: annotated(SECCOMP),
      targetVersion: 27,
      severity: 'warning',
      says: 'seccompProfile',
      at: 'seccomp',
    },
    'the critical-pod annotation': {
      yaml: annotated(CRITICAL),
      severity: 'warning',
      says: 'priorityClassName',
    },
  },
  fixes: {
    "a container's own profile": annotated(
      'container.seccomp.security.alpha.kubernetes.io/web: localhost/audit.json, team: shop',
    ),
  },
  passes: {
    "Docker's socket before any move": { yaml: using(DOCKER), kubeVersion: 17, targetVersion: 18 },
    "containerd's socket": using('hostPath: {path: /run/containerd/containerd.sock}'),
    'a token of something else': using('secret: {secretName: github-token-x7k2p}'),
    "one container's annotation beside its replacement": `
      kind: Deployment
      spec:
        template:
          metadata: {annotations: {container.seccomp.security.alpha.kubernetes.io/web: unconfined}}
          spec:
            containers:
              - {name: web, securityContext: {seccompProfile: {type: Unconfined}}}
              - {name: proxy}`,
    'a volume type in the release before': { yaml: using(CEPH), targetVersion: 30 },
    'a volume that no container mounts': using(CEPH, ''),
    'a type that is redirected to a CSI driver': using('awsElasticBlockStore: {volumeID: a}'),
    'flexVolume, which is only deprecated': using('flexVolume: {driver: a/b}'),
    'an annotation in the release before': { yaml: annotated(SECCOMP), targetVersion: 26 },
    'an annotation beside its replacement': annotated(
      CRITICAL,
      'priorityClassName: system-node-critical',
    ),
    'the AppArmor annotation, which still works': annotated(
      'container.apparmor.security.beta.kubernetes.io/web: runtime/default',
    ),
  },
});
