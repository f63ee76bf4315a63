// Random objects for holding `invalid-value` to a real API server. Each is sound but for one or two
// parts, whose fields are drawn from usual and odd values. Nothing here says which are valid.

import fc from 'fast-check';
import { objectsOf } from './manifests.ts';

type Values = fc.Arbitrary<unknown>;

const any = (...values: unknown[]): Values => fc.constantFrom(...values);
const mostly = (usual: Values, odd: Values, weight = 9): Values =>
  fc.oneof({ arbitrary: usual, weight }, { arbitrary: odd, weight: 1 });
const pick = (usual: unknown[], odd: unknown[]) => mostly(any(...usual), any(...odd));
const ABSENT = any(undefined);
const list = (item: Values, maxLength = 2) => fc.array(item, { minLength: 1, maxLength });

/** A mapping that nearly always has the first fields, and now and then each of the others. */
function fields(usual: Record<string, Values>, optional: Record<string, Values> = {}): Values {
  return fc.record(
    Object.fromEntries([
      ...Object.entries(usual).map(([key, values]) => [key, mostly(values, ABSENT, 19)]),
      ...Object.entries(optional).map(([key, values]) => [key, mostly(ABSENT, values, 2)]),
    ]),
  );
}
const one = (key: string, values: Values) => values.map((value) => ({ [key]: value }));
const oneField = (choices: Record<string, Values>) =>
  fc.oneof(...Object.entries(choices).map(([key, values]) => one(key, values)));
const word = (...usual: string[]) => pick(usual, [usual[0].toLowerCase(), 'Other', 1]);

const count = pick([0, 1, 2, 30, 600, 700], [-1, '1', 1.5, true]);
const flag = pick([true, false], ['true', 1]);
const portion = pick([0, 1, '0%', '25%', '100%'], ['101%', '1', -1, '1.5%']);
const labelKey = pick(['a', 'zone', 'a.io/b'], ['', 'a b', 'A.io/b', '-a']);
const labelValue = pick(['b', '5', ''], ['b c', 5, '-b']);
const portNumber = pick([80, 8080, 65_535], [0, 65_536, '80']);
const portName = pick(
  ['http', 'a-1', 'a'.repeat(15)],
  ['', 'Http', 'a--b', '-a', 'a_b', '1-2', 'a'.repeat(16)],
);
const port = fc.oneof(portNumber, portName);
const protocol = word('TCP', 'UDP', 'SCTP');

const expression = (...operators: string[]) =>
  mostly(
    fields({
      key: labelKey,
      operator: word('In', 'NotIn', ...operators),
      values: list(pick(['1', '2'], [1])),
    }),
    fields({ key: labelKey, operator: any('Exists', 'DoesNotExist') }, { values: any([], ['b']) }),
    2,
  );
const selector = fields(
  {},
  { matchLabels: one('a', labelValue), matchExpressions: list(expression()) },
);

const ACTIONS = {
  exec: fields({ command: pick([['run']], [[], 'run']) }),
  httpGet: fields({ port }, { scheme: word('HTTP', 'HTTPS'), path: any('/', '', 'a') }),
  tcpSocket: fields({ port }),
};
const merged = (...parts: Values[]) => fc.tuple(...parts).map((all) => Object.assign({}, ...all));
const handler = (choices: Record<string, Values>) => mostly(oneField(choices), fields({}, choices));
const probe = merged(
  handler({ ...ACTIONS, grpc: fields({ port: portNumber }) }),
  oneField({ periodSeconds: count, successThreshold: count, terminationGracePeriodSeconds: count }),
);
const hook = handler({ ...ACTIONS, sleep: fields({ seconds: count }) });
const amounts = merged(
  fields({ cpu: pick([1, '1000m', '500m'], ['1K', -1]) }),
  oneField({
    memory: pick(['1Gi', '1G'], ['1GB']),
    'a.io/gpu': pick([1, 2], [0.5]),
    'hugepages-2Mi': any('2Mi', '4Mi'),
    'ephemeral-storage': any('1Gi'),
    gpu: any(1),
  }),
).map((drawn) => ({ ...drawn, cpu: drawn.cpu ?? 1 }));
const runAs = { runAsUser: count, runAsNonRoot: flag };

const containerPart = oneField({
  livenessProbe: probe,
  readinessProbe: probe,
  startupProbe: probe,
  lifecycle: fields({ preStop: hook }, { postStart: hook.filter((each: any) => !each.sleep) }),
  ports: list(fields({ containerPort: portNumber }, { name: portName, protocol })),
  resources: fc.oneof(
    fields({}, { requests: amounts, limits: amounts }),
    amounts.map((same) => ({ requests: same, limits: same })),
  ),
  env: list(
    fields(
      { name: any('A') },
      { value: labelValue, valueFrom: any({ fieldRef: { fieldPath: 'metadata.name' } }) },
    ),
  ),
  imagePullPolicy: word('Always', 'Never'),
  securityContext: fields({}, runAs),
});
const container = (name: Values, more: Values = any({})) =>
  merged(fc.record({ name, image: any('example.com/a:1') }), containerPart, more);

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';
const weight = pick([1, 100], [0, 101]);
const podTerm = fields(
  { topologyKey: labelKey },
  { labelSelector: selector, namespaceSelector: selector },
);
const podTerms = oneField({
  [REQUIRED]: list(podTerm),
  [PREFERRED]: list(fields({ weight, podAffinityTerm: podTerm })),
});
const nodeTerm = fields({ matchExpressions: list(expression('Gt', 'Lt')) });
const containers = one('containers', list(container(any('web')), 1));

const podPart = fc.oneof(
  containers,
  containers,
  containers,
  merged(containers, fields({ terminationGracePeriodSeconds: count })),
  one(
    'initContainers',
    list(container(pick(['a', 'b', 'c'], ['web']), fields({}, { restartPolicy: any('Always') }))),
  ),
  fields({ hostNetwork: flag }).chain((network: object) =>
    any(0, 80, 81).map((hostPort) => ({
      ...network,
      containers: [{ name: 'web', ports: [{ containerPort: 80, hostPort }] }],
    })),
  ),
  one(
    'tolerations',
    list(
      fields(
        { key: labelKey },
        {
          operator: pick(['Equal', 'Exists', ''], ['Gt', 'In']),
          value: labelValue,
          effect: word('NoExecute', 'NoSchedule'),
          tolerationSeconds: count,
        },
      ),
      1,
    ),
  ),
  one(
    'topologySpreadConstraints',
    list(
      fields(
        {
          maxSkew: count,
          topologyKey: labelKey,
          whenUnsatisfiable: word('DoNotSchedule', 'ScheduleAnyway'),
        },
        { minDomains: count, labelSelector: selector, nodeTaintsPolicy: word('Honor', 'Ignore') },
      ),
    ),
  ),
  one(
    'affinity',
    oneField({
      podAffinity: podTerms,
      podAntiAffinity: podTerms,
      nodeAffinity: oneField({
        [REQUIRED]: fields({ nodeSelectorTerms: list(nodeTerm) }),
        [PREFERRED]: list(fields({ weight, preference: nodeTerm })),
      }),
    }),
  ),
  oneField({
    restartPolicy: word('Always', 'Never', 'OnFailure', ''),
    activeDeadlineSeconds: count,
    nodeSelector: one('a', labelValue),
    securityContext: fields({}, runAs),
    volumes: list(
      fc.record({
        name: any('a', 'b'),
        persistentVolumeClaim: fields({ claimName: pick(['a'], ['']) }),
      }),
    ),
  }),
);

const template = one('template', one('spec', podPart));
const limits = fields({}, { maxSurge: portion, maxUnavailable: portion });
const strategy = (type: Values, rollingUpdate: Values) => fields({ type }, { rollingUpdate });
const job = fields(
  {},
  {
    parallelism: count,
    completions: count,
    backoffLimit: count,
    activeDeadlineSeconds: count,
    suspend: flag,
  },
);
const metric = fc.oneof(
  fields({
    type: word('Resource', 'Resource', 'Pods'),
    resource: fields({
      name: any('cpu'),
      target: fields(
        { type: word('Utilization'), averageUtilization: count },
        { averageValue: any('1') },
      ),
    }),
  }),
  any({
    type: 'Pods',
    pods: { metric: { name: 'a' }, target: { type: 'AverageValue', averageValue: 1 } },
  }),
);
const scalingRules = fields(
  {},
  {
    stabilizationWindowSeconds: pick([0, 3600], [-1, 3601]),
    selectPolicy: word('Max', 'Disabled'),
    policies: list(
      fields({
        type: word('Pods', 'Percent'),
        value: count,
        periodSeconds: pick([1, 1800], [0, 1801]),
      }),
    ),
  },
);

const SPECS: [kind: string, spec: Values][] = [
  ...['Deployment', 'Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'Job'].map(
    (kind): [string, Values] => [kind, template],
  ),
  ['CronJob', one('jobTemplate', one('spec', template))],
  [
    'Deployment',
    fields(
      {},
      {
        minReadySeconds: count,
        progressDeadlineSeconds: count,
        paused: flag,
        strategy: strategy(word('RollingUpdate', 'Recreate'), limits),
      },
    ),
  ],
  [
    'StatefulSet',
    fields(
      {
        updateStrategy: strategy(
          word('RollingUpdate', 'OnDelete'),
          fields({}, { partition: count }),
        ),
      },
      { replicas: count, podManagementPolicy: word('Parallel', 'OrderedReady') },
    ),
  ],
  ['DaemonSet', one('updateStrategy', strategy(word('RollingUpdate', 'OnDelete'), limits))],
  ['Job', job],
  [
    'CronJob',
    fields(
      {},
      {
        concurrencyPolicy: word('Forbid'),
        failedJobsHistoryLimit: count,
        jobTemplate: one('spec', job),
      },
    ),
  ],
  [
    'Service',
    fields(
      {
        ports: mostly(
          list(fields({ port: portNumber, name: portName }, { targetPort: port, protocol })),
          any([]),
        ),
      },
      {
        type: word('ClusterIP', 'NodePort', 'LoadBalancer'),
        clusterIP: any('None'),
        externalTrafficPolicy: word('Local'),
      },
    ),
  ],
  ['PodDisruptionBudget', fields({}, { minAvailable: portion, maxUnavailable: portion, selector })],
  [
    'HorizontalPodAutoscaler',
    fields(
      {},
      {
        minReplicas: pick([1, 2, 10], [0, 11]),
        metrics: list(metric),
        behavior: oneField({ scaleUp: scalingRules, scaleDown: scalingRules }),
      },
    ),
  ],
  [
    'PersistentVolumeClaim',
    merged(
      any({ resources: { requests: { storage: '1Gi' } } }),
      one('accessModes', list(word('ReadWriteOnce', 'ReadWriteMany', 'ReadWriteOncePod'))),
      fields({}, { volumeMode: word('Block'), selector }),
    ),
  ],
];

const fragment = fc.oneof(...SPECS.map(([kind, spec]) => fc.record({ kind: any(kind), spec })));

/** Returns the same objects for the same seed, each under a name of its own. */
export function generatedObjects(seed: number, numRuns: number) {
  return fc.sample(fragment, { seed, numRuns, unbiased: true }).map((drawn, at) => {
    const [object] = objectsOf(JSON.stringify(drawn));
    return { ...object, metadata: { name: `drawn-${seed}-${at}` } };
  });
}
