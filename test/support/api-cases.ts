// Objects and updates, and whether a 1.34 API server takes them. The unit tests hold our model to
// these answers, and test/real/api-server.test.ts holds a real server to them.

const spec = (kind: string) => (fields: string) => `kind: ${kind}\nspec: {${fields}}`;
const deployment = spec('Deployment');
const daemonSet = spec('DaemonSet');
const statefulSet = spec('StatefulSet');
const service = spec('Service');
const budget = spec('PodDisruptionBudget');
const autoscaler = spec('HorizontalPodAutoscaler');
const job = spec('Job');
const pod = (fields: string) => deployment(`template: {spec: {${fields}}}`);
const container = (fields: string) => pod(`containers: [{name: web, ${fields}}]`);
const label = (entry: string) => `kind: ConfigMap\nmetadata: {labels: {${entry}}}`;
const rolling = (fields: string) => deployment(`strategy: {rollingUpdate: {${fields}}}`);
const daemonRolling = (fields: string, type = 'RollingUpdate') =>
  daemonSet(`updateStrategy: {type: ${type}, rollingUpdate: {${fields}}}`);
const expression = (fields: string) => budget(`selector: {matchExpressions: [{${fields}}]}`);
const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const nodeTerms = (terms: string) =>
  pod(`affinity: {nodeAffinity: {${REQUIRED}: {nodeSelectorTerms: [${terms}]}}}`);
const antiAffinity = (selector: string) =>
  pod(
    `affinity: {podAntiAffinity: {${REQUIRED}: [{topologyKey: zone, labelSelector: ${selector}}]}}`,
  );
const spread = (skew: string) =>
  pod(
    `topologySpreadConstraints: [{maxSkew: ${skew}, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]`,
  );
const sleep = (seconds: string, more = '') =>
  pod(`containers: [{name: web, lifecycle: {preStop: {sleep: {seconds: ${seconds}}}}}], ${more}`);
const probe = (type: string) => (fields: string) => container(`${type}Probe: {${fields}}`);
const storage = (size: string, modes = 'ReadWriteOnce') =>
  `accessModes: [${modes}], resources: {requests: {storage: ${size}}}`;
const claim = spec('PersistentVolumeClaim');
const claimTemplate = (fields: string, more = '') =>
  statefulSet(`volumeClaimTemplates: [{metadata: {name: data}, spec: {${fields}}, ${more}}]`);
const limitRange = (fields: string) => spec('LimitRange')(`limits: [{type: Container, ${fields}}]`);

export interface Creation {
  name: string;
  /** A fragment, as `objectsOf` takes it. */
  yaml: string;
  isRejected: boolean;
}

function creations(
  name: string,
  build: (value: string) => string,
  rejected: string[],
  accepted: string[],
): Creation[] {
  return [...rejected, ...accepted].map((value, at) => ({
    name: `${name} ${value.slice(0, 70)}`,
    yaml: build(value),
    isRejected: at < rejected.length,
  }));
}

const long = (length: number) => 'a'.repeat(length);

export const CREATIONS = [
  creations(
    'label',
    label,
    [
      'a: 1',
      'a: yes',
      'a: 1.0+x',
      'a: -b',
      'a: b c',
      'a: [b]',
      `a: ${long(64)}`,
      `${long(64)}: a`,
      'A.io/b: c',
      'a/b/c: d',
      '/a: b',
      'a/: b',
      '_a: b',
      `${long(254)}/a: b`,
    ],
    [
      'a: "1"',
      'a: yEs',
      'a: ""',
      'a: null',
      'A_b.c: D-e',
      `a: ${long(63)}`,
      `${long(63)}: a`,
      'node-role/monitoring: a',
      `${long(253)}/a: b`,
      'on: a',
    ],
  ),
  creations(
    'annotation',
    (entry) => `kind: Deployment\nmetadata: {annotations: {${entry}}}`,
    ['a: 1', 'a: true', 'a: {b: c}'],
    ['a: "1"', 'A.io/b: c d', 'a: null'],
  ),
  creations(
    'pod metadata',
    (fields) => deployment(`template: {metadata: {${fields}}}`),
    ['annotations: {a: true}', 'annotations: []', 'labels: {app: web, v: 1.2}'],
    ['annotations: {a: "true"}', 'annotations: null', 'labels: {app: web, v: 1.2.3}'],
  ),
  creations(
    'memory',
    (amount) => container(`resources: {limits: {memory: ${amount}}}`),
    [
      '1K',
      '1ki',
      '1gi',
      '1KiB',
      '1MB',
      '1 Gi',
      '1e3m',
      '1e1.5',
      '1e',
      '1mi',
      '1.2.3',
      '""',
      '-1',
      '-1m',
      'true',
      '[1]',
      '"0x10"',
      '"1_000"',
    ],
    [
      '1k',
      '1Ki',
      '1E',
      '"1E3"',
      '"1e-3"',
      '".5"',
      '"5."',
      '"010"',
      '" 1Gi "',
      '"+1"',
      '"-0"',
      'Gi',
      '.',
      '100m',
      '1n',
      '0.5',
      '9Ei',
      '0x10',
      'null',
    ],
  ),
  creations(
    'resources',
    (fields) => container(`resources: {${fields}}`),
    [
      'requests: {cpu: 1001m}, limits: {cpu: 1}',
      'requests: {memory: 1Gi}, limits: {memory: 1G}',
      'requests: {cpu: 1}, limits: {cpu: 0}',
      'limits: []',
    ],
    [
      'requests: {cpu: 1000m}, limits: {cpu: 1}',
      'requests: {memory: 1G}, limits: {memory: 1Gi}',
      'requests: {cpu: 0.9m}, limits: {cpu: 0.1m}',
      'requests: {cpu: 1}, limits: {cpu: null}',
      'requests: {cpu: 2}, limits: {memory: 1}',
    ],
  ),
  creations(
    'container',
    container,
    [
      'args: [1]',
      'args: [yes]',
      'command: run',
      'env: [{name: A, value: 1}]',
      'env: {A: b}',
      'image: 1',
      'ports: [{containerPort: 0}]',
      'ports: [{containerPort: 65536}]',
      'ports: [{containerPort: "80"}]',
      'ports: [{containerPort: 80, hostPort: -1}]',
    ],
    [
      'args: ["1", 1s]',
      'args: [null]',
      'env: [{name: A, value: null}]',
      'ports: [{containerPort: 65535}]',
      'ports: [{containerPort: 80.0, hostPort: 0}]',
    ],
  ),
  creations(
    'liveness',
    probe('liveness'),
    [
      '',
      'periodSeconds: 5',
      'tcpSocket: {port: 80}, httpGet: {port: 80}',
      'tcpSocket: {port: "80"}',
      'tcpSocket: {port: 0}',
      'httpGet: {port: 65536}',
      'grpc: {port: rpc}',
      'exec: {command: run}',
      'grpc: {port: 80}, successThreshold: 2',
      'grpc: {port: 80}, periodSeconds: -1',
      'grpc: {port: 80}, timeoutSeconds: 0.5',
      'grpc: {port: 80}, periodSeconds: 5s',
    ],
    [
      'tcpSocket: {port: 80}, httpGet: null',
      'httpGet: {port: http}',
      'exec: {command: [run]}',
      'grpc: {port: 80}, successThreshold: 0, periodSeconds: 0',
      'grpc: {port: 80}, successThreshold: 1',
    ],
  ),
  creations(
    'startup',
    probe('startup'),
    ['grpc: {port: 80}, successThreshold: 2'],
    ['grpc: {port: 80}'],
  ),
  creations(
    'readiness',
    probe('readiness'),
    ['grpc: {port: 80}, successThreshold: -1'],
    ['grpc: {port: 80}, successThreshold: 2'],
  ),
  creations('sleep', sleep, ['31', '-1', '"5"'], ['30', '0']),
  creations(
    'sleep of 45 with grace',
    (grace) => sleep('45', `terminationGracePeriodSeconds: ${grace}`),
    ['44', '0'],
    ['45'],
  ),
  creations(
    'pod',
    pod,
    [
      'terminationGracePeriodSeconds: "30"',
      'hostNetwork: "true"',
      'nodeSelector: {gpu: true}',
      'nodeSelector: {a: b c}',
      'nodeSelector: []',
      'tolerations: {}',
      'tolerations: [{key: a, value: true}]',
      'tolerations: [{key: a, effect: noSchedule}]',
      'volumes: {}',
      'resources: {limits: {cpu: x}}',
      'initContainers: [{name: a, image: a, args: [1]}]',
    ],
    [
      'terminationGracePeriodSeconds: -1',
      'hostNetwork: yes',
      'nodeSelector: {gpu: "true"}',
      'nodeSelector: {}',
      'tolerations: []',
      'tolerations: [{key: a, effect: ""}]',
      'resources: {limits: {cpu: 1}}',
    ],
  ),
  creations(
    'node terms',
    nodeTerms,
    [
      '',
      '{matchExpressions: [{key: a, operator: Gt, values: [1]}]}',
      '{matchExpressions: [{key: a, operator: Equals, values: [b]}]}',
    ],
    ['{}', '{matchExpressions: [{key: a, operator: Gt, values: ["1"]}]}'],
  ),
  creations(
    'anti-affinity',
    antiAffinity,
    ['{app: web}', '{matchLabels: {app: 1}}'],
    ['{}', '{matchLabels: {app: web}}'],
  ),
  creations(
    'toleration',
    (fields) => pod(`tolerations: [{${fields}}]`),
    ['value: b', 'key: a, operator: Exists, value: b', 'key: a, operator: Gt, value: "5"'],
    ['operator: Exists', 'key: a, value: b'],
  ),
  creations(
    'parts of a container',
    container,
    [
      'lifecycle: {preStop: {}}',
      'resources: {requests: {nvidia.com/gpu: 1}}',
      'livenessProbe: {tcpSocket: {port: http-metrics-port}}',
    ],
    ['lifecycle: {}', 'resources: {limits: {nvidia.com/gpu: 1}}'],
  ),
  creations(
    'probed init container',
    (fields) =>
      pod(`initContainers: [{name: a, image: a, readinessProbe: {grpc: {port: 80}}, ${fields}}]`),
    [''],
    ['restartPolicy: Always'],
  ),
  creations(
    'spread',
    (fields) => pod(`topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, ${fields}}]`),
    [''],
    ['whenUnsatisfiable: ScheduleAnyway'],
  ),
  creations(
    'deadline',
    deployment,
    ['minReadySeconds: 600'],
    ['minReadySeconds: 700, progressDeadlineSeconds: 701'],
  ),
  creations(
    'StatefulSet partition',
    (type) => statefulSet(`updateStrategy: {type: ${type}, rollingUpdate: {partition: 0}}`),
    ['OnDelete'],
    ['RollingUpdate'],
  ),
  creations('least replicas', autoscaler, ['minReplicas: 0'], ['minReplicas: 1']),
  creations('skew', spread, ['0'], ['1']),
  creations(
    'expression',
    expression,
    [
      'key: a, operator: In',
      'key: a, operator: NotIn, values: []',
      'key: a, operator: Exists, values: [b]',
      'key: a, operator: in, values: [b]',
      'key: a, operator: Gt, values: ["1"]',
      'key: a b, operator: Exists',
      'key: a, operator: In, values: b',
      'key: a, values: [b]',
    ],
    ['key: a, operator: In, values: [""]', 'key: a, operator: DoesNotExist, values: []'],
  ),
  creations(
    'Deployment',
    deployment,
    [
      'replicas: -1',
      'replicas: "2"',
      'replicas: 1.5',
      'replicas: 2147483648',
      'minReadySeconds: -1',
      'selector: {app: web}',
      'strategy: Recreate',
      'strategy: {type: OnDelete}',
      'strategy: {type: Recreate, rollingUpdate: {}}',
    ],
    [
      'replicas: 0',
      'replicas: 2147483647',
      'strategy: {}',
      'strategy: {type: ""}',
      'strategy: {type: Recreate, rollingUpdate: null}',
    ],
  ),
  creations(
    'Deployment rolling',
    rolling,
    [
      'maxSurge: 0, maxUnavailable: 0',
      'maxSurge: 0%, maxUnavailable: 0',
      'maxUnavailable: 101%',
      'maxSurge: "1"',
      'maxSurge: 1.5%',
      'maxSurge: 1.5',
      'maxSurge: -1',
      'maxSurge: +5%',
    ],
    [
      'maxSurge: 0',
      'maxUnavailable: 0',
      'maxSurge: 0, maxUnavailable: 1%',
      'maxSurge: 200%',
      'maxUnavailable: 100%',
      'maxUnavailable: 101',
    ],
  ),
  creations(
    'DaemonSet rolling',
    daemonRolling,
    [
      'maxSurge: 1',
      'maxUnavailable: 0',
      'maxSurge: 1%, maxUnavailable: 1%',
      'maxSurge: 101%, maxUnavailable: 0',
      'maxUnavailable: "1"',
    ],
    ['', 'maxSurge: 1, maxUnavailable: 0%', 'maxSurge: 0%, maxUnavailable: 100%'],
  ),
  creations(
    'DaemonSet OnDelete',
    (fields) => daemonRolling(fields, 'OnDelete'),
    ['maxSurge: 1.5'],
    ['maxSurge: 1', 'maxUnavailable: 0', 'maxUnavailable: 101%', 'maxUnavailable: "1"'],
  ),
  creations(
    'StatefulSet',
    statefulSet,
    [
      'updateStrategy: {type: Recreate}',
      'replicas: -1',
      'template: {spec: {containers: [{name: web, livenessProbe: {}}]}}',
    ],
    ['updateStrategy: {type: OnDelete}', 'updateStrategy: {rollingUpdate: {maxUnavailable: 0}}'],
  ),
  creations(
    'claim template',
    claimTemplate,
    [storage('1GB'), storage('1Gi', 'RWO')],
    [storage('1G')],
  ),
  creations(
    'claim',
    claim,
    [storage('1GB'), storage('1Gi', 'RWO')],
    [storage('1Gi', 'ReadWriteOncePod')],
  ),
  creations(
    'Job',
    job,
    ['parallelism: -1', 'ttlSecondsAfterFinished: 1h'],
    ['parallelism: 0', 'ttlSecondsAfterFinished: 0'],
  ),
  creations(
    'CronJob',
    (fields) => spec('CronJob')(`jobTemplate: {spec: {${fields}}}`),
    ['parallelism: -1', 'template: {spec: {hostNetwork: 1}}'],
    ['parallelism: 1'],
  ),
  creations('Pod', spec('Pod'), ['nodeSelector: {a: 1}'], ['nodeSelector: {a: b}']),
  creations(
    'Service',
    service,
    [
      'ports: [{port: 0}]',
      'ports: [{port: "80"}]',
      'ports: [{port: 80, targetPort: "80"}]',
      'ports: [{port: 80, targetPort: 65536}]',
      'selector: {matchLabels: {app: web}}',
    ],
    [
      'ports: [{port: 80, targetPort: 0}]',
      'ports: [{port: 80, targetPort: ""}]',
      'ports: [{port: 80, targetPort: http}]',
      'selector: {}',
    ],
  ),
  creations(
    'budget',
    budget,
    [
      'minAvailable: 1, maxUnavailable: 0',
      'minAvailable: 101%',
      'minAvailable: "1"',
      'maxUnavailable: -1',
      'maxUnavailable: ""',
      'unhealthyPodEvictionPolicy: Always',
    ],
    [
      '',
      'minAvailable: 100%',
      'minAvailable: 101',
      'minAvailable: null, maxUnavailable: 0',
      'selector: {}',
      'unhealthyPodEvictionPolicy: AlwaysAllow',
    ],
  ),
  creations(
    'autoscaler',
    autoscaler,
    [
      'minReplicas: 11',
      'maxReplicas: 0',
      'minReplicas: "2"',
      'metrics: {}',
      'metrics: [{type: Resource, resource: {name: cpu}}]',
    ],
    ['minReplicas: 10', 'metrics: []'],
  ),
  creations(
    'quota',
    (entry) => spec('ResourceQuota')(`hard: {${entry}}`),
    ['memory: 1GB', 'pods: -1'],
    ['memory: 1G', 'pods: 0'],
  ),
  creations(
    'LimitRange',
    limitRange,
    ['default: {memory: 1GB}'],
    ['default: {memory: 1G}', 'min: {cpu: -1}'],
  ),
].flat();

export interface Update {
  name: string;
  before: string;
  after: string;
  isRejected: boolean;
}

type Change = [before: string, after: string];

function updates(
  name: string,
  build: (value: string) => string,
  rejected: Change[],
  accepted: Change[],
): Update[] {
  return [...rejected, ...accepted].map(([before, after], at) => ({
    name: `${name} {${before}} to {${after}}`,
    before: build(before),
    after: build(after),
    isRejected: at < rejected.length,
  }));
}

const selecting = (kind: string) => (selector: string) =>
  spec(kind)(`selector: {${selector}}, template: {metadata: {labels: {a: b, c: d}}}`);
const jobPod = (fields: string) => job(`template: {spec: {${fields}}}`);
const jobContainer = (fields: string) => jobPod(`containers: [{name: web, ${fields}}]`);
const volume = (source: string) => jobPod(`volumes: [{name: data, ${source}}]`);
const binding = (fields: string) =>
  `apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nroleRef: {${fields}}`;
const storageClass = (fields: string) =>
  `{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: a.io/b, ${fields}}`;
const configMap = (isImmutable: boolean) => (data: string) =>
  `{kind: ConfigMap, immutable: ${isImmutable}, data: {${data}}}`;

/** The real test gives each claim of this class a volume, since only a bound claim may grow. */
export const BOUND_CLASS = 'bound';

export const UPDATES = [
  ...['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet'].map((kind) =>
    updates(
      `${kind} selector`,
      selecting(kind),
      [
        ['matchLabels: {a: b}', 'matchLabels: {a: b, c: d}'],
        ['matchLabels: {a: b, c: d}', 'matchLabels: {c: d}'],
        ['matchLabels: {a: b}', 'matchExpressions: [{key: a, operator: In, values: [b]}]'],
      ],
      [
        ['matchLabels: {a: b, c: d}', 'matchLabels: {c: d, a: b}'],
        ['matchLabels: {a: b}', 'matchLabels: {a: b}, matchExpressions: []'],
      ],
    ),
  ),
  updates('Deployment', deployment, [], [['', 'template: {metadata: {labels: {app: web, a: b}}}']]),
  updates('budget', budget, [], [['', 'selector: {matchLabels: {a: b}}']]),
  updates(
    'StatefulSet',
    statefulSet,
    [
      ['serviceName: a', 'serviceName: b'],
      ['', 'serviceName: a'],
      ['', 'podManagementPolicy: Parallel'],
      ['podManagementPolicy: Parallel', ''],
      ['', `volumeClaimTemplates: [{metadata: {name: a}, spec: {${storage('1Gi')}}}]`],
    ],
    [
      ['', 'podManagementPolicy: OrderedReady'],
      ['podManagementPolicy: OrderedReady', 'podManagementPolicy: ""'],
      ['', 'volumeClaimTemplates: []'],
      ['', 'replicas: 0, minReadySeconds: 5, revisionHistoryLimit: 1'],
    ],
  ),
  updates(
    'claim template',
    claimTemplate,
    [
      [storage('1Gi'), storage('2Gi')],
      [storage('1Gi'), `${storage('1Gi')}, storageClassName: a`],
      [storage('1Gi'), `${storage('1Gi')}, storageClassName: ""`],
    ],
    [
      [storage('1Gi'), storage('1024Mi')],
      [storage('1Gi'), `${storage('1Gi')}, volumeMode: Filesystem`],
    ],
  ),
  updates(
    'claim template beside its spec',
    (fields) => claimTemplate(storage('1Gi'), fields),
    [['', 'metadata: {name: data, labels: {a: b}}']],
    [['', 'apiVersion: v1, kind: PersistentVolumeClaim, status: {phase: Pending}']],
  ),
  updates(
    'Job',
    job,
    [
      ['completions: 1', 'completions: 1, completionMode: Indexed'],
      ['completions: 1', 'completions: 2'],
      ['', 'template: {metadata: {annotations: {a: b}}}'],
    ],
    [
      ['', 'completionMode: NonIndexed'],
      ['', 'completions: 1'],
      [
        'completionMode: Indexed, completions: 1, parallelism: 1',
        'completionMode: Indexed, completions: 2, parallelism: 2',
      ],
      ['', 'parallelism: 0, ttlSecondsAfterFinished: 60'],
      ['suspend: true', 'suspend: true, template: {spec: {nodeSelector: {a: b}}}'],
    ],
  ),
  updates(
    'Job pod',
    jobPod,
    [
      ['', 'terminationGracePeriodSeconds: 31'],
      ['', 'terminationGracePeriodSeconds: 0'],
      ['', 'automountServiceAccountToken: false'],
      ['', 'securityContext: {runAsUser: 0}'],
      ['', 'nodeSelector: {protocol: TCP}'],
      ['serviceAccount: a', 'serviceAccountName: b'],
    ],
    [
      [
        '',
        'terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, schedulerName: default-scheduler',
      ],
      ['', 'hostNetwork: false, securityContext: {}, tolerations: []'],
      ['serviceAccountName: a', 'serviceAccountName: a, serviceAccount: a'],
      ['serviceAccount: a', 'serviceAccountName: a'],
    ],
  ),
  updates(
    'Job container',
    jobContainer,
    [
      ['image: a:1', 'image: a:2'],
      ['args: [a]', 'args: [a, b]'],
      ['args: [a]', 'args: [a, ""]'],
      ['imagePullPolicy: Always', 'imagePullPolicy: Never'],
      ['resources: {limits: {cpu: 1}}', 'resources: {limits: {cpu: 2}}'],
    ],
    [
      ['', 'imagePullPolicy: IfNotPresent'],
      ['imagePullPolicy: ""', 'imagePullPolicy: IfNotPresent'],
      ['resources: {limits: {cpu: 1}}', 'resources: {limits: {cpu: 1000m}}'],
      ['resources: {requests: {cpu: 0}}', 'resources: {requests: {cpu: 0m}}'],
      ['env: [{name: A}]', 'env: [{name: A, value: ""}]'],
      ['ports: [{containerPort: 80}]', 'ports: [{containerPort: 80, protocol: TCP}]'],
      [
        'livenessProbe: {httpGet: {port: 80}}',
        'livenessProbe: {httpGet: {port: 80, path: /, scheme: HTTP}, periodSeconds: 10, timeoutSeconds: 1, failureThreshold: 3, successThreshold: 1}',
      ],
      [
        'env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1}}}]',
        'env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: "1"}}}]',
      ],
    ],
  ),
  updates(
    'Job volume',
    volume,
    [['emptyDir: {sizeLimit: 1Gi}', 'emptyDir: {sizeLimit: 1G}']],
    [
      ['emptyDir: {sizeLimit: 1Gi}', 'emptyDir: {sizeLimit: 1024Mi}'],
      ['configMap: {name: a}', 'configMap: {name: a, defaultMode: 0644}'],
      [
        'projected: {sources: [{serviceAccountToken: {path: a}}]}',
        'projected: {sources: [{serviceAccountToken: {path: a, expirationSeconds: 3600}}]}',
      ],
    ],
  ),
  updates(
    'Service',
    service,
    [
      ['', 'clusterIP: None'],
      ['clusterIP: None', 'clusterIP: 10.96.0.21'],
      ['clusterIP: 10.96.0.22', 'clusterIP: 10.96.0.23'],
    ],
    [
      ['clusterIP: None', ''],
      ['clusterIP: 10.96.0.24', 'clusterIP: ""'],
      ['clusterIP: None', 'clusterIP: None, selector: {a: b}'],
      ['type: ExternalName, externalName: a.example', 'clusterIP: None'],
    ],
  ),
  updates(
    'bound claim',
    (fields) => claim(`storageClassName: ${BOUND_CLASS}, ${fields}`),
    [
      [storage('2Gi'), storage('1Gi')],
      [storage('2Gi'), storage('2Gi', 'ReadWriteMany')],
      [storage('2Gi'), `${storage('2Gi')}, volumeMode: Block`],
      [storage('2Gi'), `${storage('2Gi')}, storageClassName: other`],
    ],
    [
      [storage('2Gi'), storage('3Gi')],
      [storage('2Gi'), storage('2048Mi')],
      [storage('2Gi'), `${storage('2Gi')}, volumeMode: Filesystem`],
    ],
  ),
  updates(
    'waiting claim',
    (fields) => claim(`${storage('1Gi')}, ${fields}`),
    [
      ['volumeName: a', 'volumeName: b'],
      ['storageClassName: ""', 'storageClassName: a'],
    ],
    [
      ['', 'storageClassName: a'],
      ['', 'volumeName: a'],
      ['volumeName: ""', 'volumeName: a'],
    ],
  ),
  updates(
    'roleRef',
    binding,
    [
      ['kind: Role, name: a', 'kind: Role, name: b'],
      ['kind: Role, name: a', 'kind: ClusterRole, name: a'],
    ],
    [['kind: Role, name: a', 'kind: Role, name: a, apiGroup: rbac.authorization.k8s.io']],
  ),
  updates(
    'StorageClass',
    storageClass,
    [
      ['', 'provisioner: a.io/c'],
      ['', 'parameters: {a: b}'],
      ['', 'parameters: {protocol: TCP}'],
      ['', 'reclaimPolicy: Retain'],
      ['', 'volumeBindingMode: WaitForFirstConsumer'],
    ],
    [
      ['', 'reclaimPolicy: Delete, volumeBindingMode: Immediate'],
      ['', 'allowVolumeExpansion: true'],
    ],
  ),
  updates(
    'immutable ConfigMap',
    configMap(true),
    [
      ['a: b', 'a: c'],
      ['a: b', ''],
      ['a: b', 'a: b, c: ""'],
    ],
    [['a: b, c: d', 'c: d, a: b']],
  ),
  updates('ConfigMap', configMap(false), [], [['a: b', 'a: c']]),
].flat();

/** As written, and in thousandths. */
export const QUANTITIES: [string, bigint][] = [
  ['1', 1000n],
  ['100m', 100n],
  ['.5', 500n],
  ['5.', 5000n],
  ['010', 10_000n],
  ['+1', 1000n],
  [' 1k ', 10n ** 6n],
  ['0.1m', 1n],
  ['1n', 1n],
  ['1500u', 2n],
  ['1e-9', 1n],
  ['1.0001', 1001n],
  ['1Ki', 1_024_000n],
  ['1.5Mi', 1_572_864_000n],
  ['0.1Gi', 107_374_182_400n],
  ['1Pi', 2n ** 50n * 1000n],
  ['1M', 10n ** 9n],
  ['1E', 10n ** 21n],
  ['1E3', 10n ** 6n],
  ['12e+2', 1_200_000n],
  ['9007199254740993', 9_007_199_254_740_993_000n],
  ['9Ei', (2n ** 63n - 1n) * 1000n],
  ['Gi', 0n],
  ['.', 0n],
];
