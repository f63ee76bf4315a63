// Where a real control plane did otherwise than the simulation. test/real/conformance.test.ts finds such cases.
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { objectsOf } from '../../test/support/manifests.ts';
import { project } from '../../test/support/project.ts';
import { simulate, type SimulateOptions } from './simulate.ts';

const CRASHING = { phase: 'Running', conditions: [{ type: 'Ready', status: 'False' }] };
const PORT = 'ports: [{containerPort: 80, hostPort: 80}]';
const SURGE = 'updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}';
const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';

const node = (name: string, spec = '{}', pods = 10) => `
  ---
  kind: Node
  metadata: {name: ${name}, labels: {kubernetes.io/hostname: ${name}, place: ${name}}}
  spec: ${spec}
  status: {allocatable: {cpu: 1, memory: 1Gi, pods: ${pods}}}
  ---`;

/** A pod for each node named, where "" is missing, "-" is Pending and "a!" crashes on a. */
type Placement = Record<string, string[]>;

function podsOf({ apiVersion, kind, metadata: { name }, spec }: any, places: string[]) {
  return places.flatMap((place, ordinal) => {
    if (place === '') return [];
    const nodeName = place === '-' ? undefined : place.replace('!', '');
    const byName = { matchFields: [{ key: 'metadata.name', operator: 'In', values: [nodeName] }] };
    const claims = (spec.volumeClaimTemplates ?? []).map(({ metadata }) => ({
      name: metadata.name,
      persistentVolumeClaim: { claimName: `${metadata.name}-${name}-${ordinal}` },
    }));
    return {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: {
        name: `${name}-${ordinal}`,
        labels: spec.template.metadata.labels,
        ownerReferences: [{ apiVersion, kind, name, controller: true }],
      },
      spec: {
        ...spec.template.spec,
        nodeName,
        volumes: [...(spec.template.spec.volumes ?? []), ...claims],
        ...(kind === 'DaemonSet' && {
          affinity: { nodeAffinity: { [REQUIRED]: { nodeSelectorTerms: [byName] } } },
        }),
      },
      status: place.endsWith('!') ? CRASHING : { phase: nodeName ? 'Running' : 'Pending' },
    };
  });
}

async function simulateOn(fragments: string, placement: Placement, options: SimulateOptions) {
  const objects = objectsOf(fragments);
  const pods = objects
    .filter(({ spec }) => spec?.template)
    .flatMap((object) => podsOf(object, placement[object.metadata.name] ?? []));
  const items = [...objects, ...pods].map((object, at) => ({
    ...object,
    metadata: { ...object.metadata, uid: `uid-${at}`, resourceVersion: '1' },
  }));
  const stdin = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  const result = await simulate({ paths: ['-'], stdin, config: false, ...options });
  const sure = (troubles: readonly { workload: string; likely: boolean }[]) =>
    troubles.filter(({ likely }) => likely).map(({ workload }) => workload);
  return {
    ...result,
    surelyBlocked: sure(result.blocked),
    surelyPending: sure(result.unschedulable),
    /** Those that stay Pending under some choices only. */
    maybePending: [
      ...result.unschedulable.filter(({ likely }) => !likely),
      ...result.risks.filter(({ reason }) => reason.startsWith('may stay Pending')),
    ].map(({ workload }) => workload),
  };
}

const drain = (fragments: string, placement: Placement, ...nodes: string[]) =>
  simulateOn(fragments, placement, { operation: 'drain', node: nodes });
const deploy = (fragments: string, placement: Placement, workload: string) =>
  simulateOn(fragments, placement, { operation: 'deploy', workload });

describe('races', () => {
  it('lets either controller have the room that an eviction frees in a quota', async () => {
    const { surelyPending, maybePending } = await drain(
      `${node('a')}${node('b')}
  kind: ResourceQuota
  spec: {hard: {pods: 2}}
  ---
  kind: ReplicaSet
  ---
  kind: ReplicaSet
  metadata: {name: api}
  spec: {replicas: 2, template: {spec: {containers: [{name: api, ${PORT}}]}}}`,
      { web: ['a'], api: ['b'] },
      'a',
    );
    expect([surelyPending, maybePending]).toEqual([[], ['ReplicaSet/api']]);
  });

  it('does not count on a Pending pod being tried again the moment that it fits', async () => {
    const { surelyPending, maybePending } = await drain(
      `${node('a')}${node('b')}${node('c', '{}', 2)}
  kind: ReplicaSet
  ---
  kind: ReplicaSet
  metadata: {name: api}
  ---
  kind: ReplicaSet
  metadata: {name: cache}
  spec:
    template:
      spec:
        nodeSelector: {place: c}
        affinity: {podAffinity: {${REQUIRED}: [{labelSelector: {matchLabels: {app: web}}, topologyKey: place}]}}`,
      { web: ['a'], api: ['b'], cache: ['-'] },
      'a',
      'b',
    );
    expect([surelyPending, maybePending.toSorted()]).toEqual([
      [],
      ['ReplicaSet/api', 'ReplicaSet/cache'],
    ]);
  });

  it('may preempt any of equal pods', async () => {
    const sized = (name: string, priority: number) => `
  kind: ReplicaSet
  metadata: {name: ${name}}
  spec: {template: {spec: {priority: ${priority}}}}
  ---`;
    const { surelyPending, maybePending } = await drain(
      `${node('a')}${node('b', '{}', 2)}${sized('web', 10)}${sized('api', 0)}${sized('cache', 0)}`,
      { web: ['a'], api: ['b'], cache: ['b'] },
      'a',
    );
    expect([surelyPending, maybePending.toSorted()]).toEqual([
      [],
      ['ReplicaSet/api', 'ReplicaSet/cache'],
    ]);
  });

  it('keeps a node for a preemptor until the last of its victims has gone', async () => {
    const victim = (name: string, seconds: number) => `
  ---
  kind: ReplicaSet
  metadata: {name: ${name}}
  spec:
    template:
      spec:
        containers: [{name: ${name}, resources: {requests: {cpu: 500m}}, lifecycle: {preStop: {sleep: {seconds: ${seconds}}}}}]`;
    const { surelyPending } = await drain(
      `${node('a')}${node('b')}
  kind: ReplicaSet
  spec: {template: {spec: {priority: 10, containers: [{name: web, resources: {requests: {cpu: 1}}}]}}}
  ${victim('api', 1)}${victim('cache', 9)}`,
      { web: ['a'], api: ['b'], cache: ['b'] },
      'a',
    );
    expect(surelyPending.toSorted()).toEqual(['ReplicaSet/api', 'ReplicaSet/cache']);
  });

  it('lists the risk of being blocked for a workload that is left Pending in any case', async () => {
    const { surelyPending, risks } = await drain(
      `${node('a')}${node('b', '{}', 2)}
  kind: ReplicaSet
  spec: {replicas: 3}
  ---
  kind: ReplicaSet
  metadata: {name: api}
  ---
  kind: PodDisruptionBudget
  spec: {minAvailable: 2}`,
      { api: ['a'], web: ['a', 'a', 'b'] },
      'a',
    );
    expect(surelyPending).toEqual(['ReplicaSet/web']);
    expect(risks).toMatchObject([
      { workload: 'ReplicaSet/web', reason: expect.stringMatching(/^may be blocked/) },
    ]);
  });
});

it('sees a pod come back to a node that was drained earlier', async () => {
  const { surelyBlocked, blocked } = await drain(
    `${node('a')}${node('b')}
  kind: ReplicaSet
  spec: {template: {spec: {tolerations: [{operator: Exists}], containers: [{name: web, ${PORT}}]}}}`,
    { web: ['b'] },
    'a',
    'b',
  );
  expect([surelyBlocked, blocked[0]?.nodes]).toEqual([['ReplicaSet/web'], ['a']]);
});

it.each([
  ['backoffLimit: 0', '{}', []],
  ['backoffLimit: 1', '{}', ['Job/web']],
  ['backoffLimit: 1', '{failed: 1}', []],
  ['backoffLimit: 0, podFailurePolicy: {rules: []}', '{}', ['Job/web']],
])(
  'replaces the evicted pod of a Job with %s and status %s only if it may',
  async (spec, status, pending) => {
    const fragments = `${node('a')}\n  kind: Job\n  spec: {${spec}}\n  status: ${status}`;
    expect((await drain(fragments, { web: ['a'] }, 'a')).surelyPending).toEqual(pending);
  },
);

describe('a StatefulSet', () => {
  const waitingForWeb = `${node('a')}${node('b')}
  kind: ReplicaSet
  ---
  kind: StatefulSet
  metadata: {name: db}
  spec:
    replicas: 2
    volumeClaimTemplates: [{metadata: {name: data}}]
    template:
      spec:
        nodeSelector: {place: b}
        affinity: {podAffinity: {${REQUIRED}: [{labelSelector: {matchLabels: {app: web}}, topologyKey: place}]}}`;

  it('binds a pod that it has yet to make to the volume that is there for it', async () => {
    const { unschedulable } = await drain(
      `${waitingForWeb}
  ---
  kind: PersistentVolumeClaim
  metadata: {name: data-db-1}
  spec: {volumeName: disk}
  ---
  kind: PersistentVolume
  metadata: {name: disk}
  spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: place, operator: In, values: [a]}]}]}}}`,
      { web: ['a'], db: ['-'] },
      'a',
    );
    expect(unschedulable).toMatchObject([
      { workload: 'StatefulSet/db', reason: expect.stringContaining('data-db-1') },
    ]);
  });

  it('has such a pod counted by its budget', async () => {
    const { outcome } = await drain(
      `${waitingForWeb}
  ---
  kind: ReplicaSet
  metadata: {name: api}
  ---
  kind: PodDisruptionBudget
  spec: {minAvailable: 2, selector: {matchExpressions: [{key: app, operator: In, values: [db, api]}]}}`,
      { web: ['a'], api: ['a'], db: ['-'] },
      'a',
    );
    expect(outcome).toBe('completes');
  });

  it('updates no pod while a quota refuses another, even in parallel', async () => {
    const { rollout } = await deploy(
      `${node('a')}
  kind: ResourceQuota
  spec: {hard: {pods: 1}}
  ---
  kind: StatefulSet
  spec: {replicas: 2, podManagementPolicy: Parallel}`,
      { web: ['', 'a'] },
      'StatefulSet/web',
    );
    expect(rollout).toMatchObject({ updated: 0, fewestAvailable: 1 });
  });
});

describe('a DaemonSet', () => {
  it.each(['', SURGE])(
    'takes its old pod off a node that was tainted since (%s)',
    async (strategy) => {
      const { outcome, unschedulable } = await deploy(
        `${node('a', '{taints: [{key: retiring, effect: NoSchedule}]}', 1)}${node('b')}
  kind: DaemonSet
  spec: {${strategy}}
  ---
  kind: ReplicaSet
  metadata: {name: api}
  spec: {template: {spec: {nodeSelector: {place: a}, tolerations: [{operator: Exists}]}}}`,
        { web: ['a', 'b'], api: ['-'] },
        'DaemonSet/web',
      );
      expect([outcome, unschedulable]).toEqual(['completes', []]);
    },
  );

  it('stops an unready pod at once in a surge, which frees its host port', async () => {
    const { surelyBlocked, unschedulable } = await deploy(
      `${node('a')}
  kind: DaemonSet
  spec: {${SURGE}, template: {spec: {containers: [{name: web, ${PORT}}]}}}`,
      { web: ['a!'] },
      'DaemonSet/web',
    );
    expect([surelyBlocked, unschedulable]).toEqual([['DaemonSet/web'], []]);
  });

  it('makes a preempted pod again', async () => {
    const { surelyPending } = await drain(
      `${node('a')}${node('b', '{}', 1)}
  kind: ReplicaSet
  spec: {template: {spec: {priority: 10}}}
  ---
  kind: DaemonSet
  metadata: {name: agent}
  spec: {template: {spec: {nodeSelector: {place: b}}}}`,
      { web: ['a'], agent: ['b'] },
      'a',
    );
    expect(surelyPending).toEqual(['DaemonSet/agent']);
  });

  it('makes the pod that it lacks once a quota lets it', async () => {
    const { surelyPending } = await drain(
      `${node('a')}${node('b', '{}', 0)}
  kind: ResourceQuota
  spec: {hard: {pods: 2}}
  ---
  kind: Job
  spec: {backoffLimit: 0}
  ---
  kind: DaemonSet
  metadata: {name: agent}
  status: {currentNumberScheduled: 1, desiredNumberScheduled: 2}`,
      { web: ['a'], agent: ['a'] },
      'a',
    );
    expect(surelyPending).toEqual(['DaemonSet/agent']);
  });

  it('compares its node with no other in a spread constraint', async () => {
    const { outcome } = await deploy(
      `${node('a')}${node('b')}
  kind: ReplicaSet
  metadata: {name: api}
  spec: {replicas: 2}
  ---
  kind: DaemonSet
  spec:
    template:
      spec:
        topologySpreadConstraints:
          - {maxSkew: 1, topologyKey: place, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: api}}}`,
      { web: ['a', 'b'], api: ['a', 'a'] },
      'DaemonSet/web',
    );
    expect(outcome).toBe('completes');
  });

  const onlyOnA = (term: string) => `${node('a')}${node('b', '{}', 0)}
  kind: DaemonSet
  spec: {template: {spec: {affinity: {nodeAffinity: {${REQUIRED}: {nodeSelectorTerms: [${term}]}}}}}}`;

  it("keeps to its template's node affinity, which its pods do not show", async () => {
    const fragments = onlyOnA('{matchExpressions: [{key: place, operator: In, values: [a]}]}');
    const { unschedulable } = await simulateOn(fragments, { web: ['a'] }, { operation: 'upgrade' });
    expect(unschedulable).toEqual([]);
  });

  it('keeps off a node that its template rules out by name', async () => {
    const fragments = onlyOnA(
      '{matchFields: [{key: metadata.name, operator: NotIn, values: [b]}]}',
    );
    expect((await deploy(fragments, { web: ['a'] }, 'DaemonSet/web')).outcome).toBe('completes');
  });
});

describe('an ephemeral volume', () => {
  const allowedIn = (places: string) => `${node('a')}${node('b')}
  apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: fast}
  provisioner: rancher.io/local-path
  volumeBindingMode: WaitForFirstConsumer
  allowedTopologies: [{matchLabelExpressions: [{key: place, values: [${places}]}]}]
  ---
  kind: Deployment
  spec:
    replicas: 1
    template:
      spec:
        volumes:
          - name: data
            ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], storageClassName: fast}}}`;
  const drainA = (places: string) =>
    simulateOn(allowedIn(places), { web: ['a'] }, { operation: 'drain', node: 'a' });

  it('is made only where its class allows', async () => {
    expect((await drainA('a')).surelyPending).toEqual(['Deployment/web']);
  });

  it('does not hold the next pod where the last one was', async () => {
    expect((await drainA('a, b')).unschedulable).toEqual([]);
  });
});

describe('an upgrade of several nodes at once', () => {
  const ZONE = 'topology.kubernetes.io/zone';
  const machine = (name: string, { zone = 1, spec = '{}', room = 'cpu: 2, memory: 4Gi' } = {}) => `
  kind: Node
  metadata: {name: ${name}, labels: {kubernetes.io/hostname: ${name}, pool: all, ${ZONE}: zone-${zone}}}
  spec: ${spec}
  status: {allocatable: {${room}, pods: 20}}
  ---`;
  const sized = (kind: string, name: string, replicas: number, requests: string) => `
  kind: ${kind}
  metadata: {name: ${name}}
  spec: {replicas: ${replicas}, template: {spec: {containers: [{name: ${name}, resources: {requests: {${requests}}}}]}}}
  ---`;
  const TAINTED = '{taints: [{key: retiring, effect: NoSchedule}]}';

  function upgrade(
    fragments: string,
    placement: Placement,
    provider: 'eks' | 'aks',
    pace: Record<string, number>,
  ) {
    const nodes = objectsOf(fragments).filter(({ kind }) => kind === 'Node').length;
    const pools = [{ name: 'all', labels: { pool: 'all' }, nodes, ...pace }];
    const config = join(project({ 'seatrial.yaml': JSON.stringify({ pools }) }), 'seatrial.yaml');
    return simulateOn(fragments, placement, { operation: 'upgrade', provider, config });
  }

  const spreadOverNodes = `${machine('a')}${machine('b')}${machine('c', { spec: TAINTED })}
  kind: ReplicaSet
  spec:
    replicas: 3
    template:
      spec:
        topologySpreadConstraints:
          - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}`;

  it('may place a pod while an empty spread domain is between two nodes', async () => {
    const { surelyPending, maybePending } = await upgrade(
      spreadOverNodes,
      { web: ['a', 'b', '-'] },
      'aks',
      { maxSurge: 0, maxUnavailable: 1 },
    );
    expect([surelyPending, maybePending]).toEqual([[], ['ReplicaSet/web']]);
  });

  it('has no such gap if each new node comes before the old one goes', async () => {
    const { surelyPending } = await upgrade(spreadOverNodes, { web: ['a', 'b', '-'] }, 'aks', {
      maxSurge: 1,
    });
    expect(surelyPending).toEqual(['ReplicaSet/web']);
  });

  const brokenByJob = `${machine('a')}${machine('b')}
  kind: PodDisruptionBudget
  spec: {maxUnavailable: 1, selector: {}}
  ---
  kind: Job
  metadata: {name: batch}
  ---
  kind: ReplicaSet`;

  it("may evict a pod between the forced end of a Job's pod and its replacement", async () => {
    const result = await upgrade(brokenByJob, { batch: ['a'], web: ['b'] }, 'eks', {
      maxUnavailable: 2,
    });
    expect(result).toMatchObject({ outcome: 'blocked', certain: true });
    expect(result.blocked.map(({ workload }) => workload)).toEqual(['Job/batch', 'ReplicaSet/web']);
    expect(result.surelyBlocked).toEqual(['Job/batch']);
  });

  it("does not free a pod that shares the node of the Job's pod", async () => {
    const { surelyBlocked } = await upgrade(brokenByJob, { batch: ['a'], web: ['a'] }, 'eks', {
      maxUnavailable: 2,
    });
    expect(surelyBlocked.toSorted()).toEqual(['Job/batch', 'ReplicaSet/web']);
  });

  it('finds the rare order in which small pods leave no room for a large one', async () => {
    const narrow = 'cpu: 1500m, memory: 2Gi';
    const fragments = [
      machine('a', { room: narrow }),
      machine('b', { zone: 2, room: narrow, spec: TAINTED }),
      machine('c'),
      machine('d', { zone: 2, room: 'cpu: 2, memory: 2Gi' }),
      machine('e', { room: narrow }),
      sized('ReplicaSet', 'small', 3, 'cpu: 250m, memory: 128Mi'),
      sized('ReplicaSet', 'busy', 1, 'cpu: 700m, memory: 128Mi'),
      sized('ReplicaSet', 'web', 5, 'cpu: 100m, memory: 1Gi'),
      sized('StatefulSet', 'db', 2, 'cpu: 400m, memory: 1Gi'),
    ].join('');
    const { maybePending, trials } = await upgrade(
      fragments,
      { small: ['c', 'e', 'c'], busy: ['d'], web: ['a', 'c', 'd', 'e', 'c'], db: ['c', 'a'] },
      'eks',
      { maxUnavailable: 2 },
    );
    expect([maybePending.toSorted(), trials]).toEqual([['ReplicaSet/web', 'StatefulSet/db'], 240]);
  });

  it('runs no more trials where luck plays no part', async () => {
    const fragments = `${machine('a')}${machine('b')}\n  kind: ReplicaSet`;
    const { trials } = await upgrade(fragments, { web: ['a'] }, 'eks', { maxUnavailable: 2 });
    expect(trials).toBe(24);
  });
});

it("doubles the wait for a Job's next pod with each one that is evicted", async () => {
  const secondsFor = async (...places: string[]) => {
    const fragments = `${node('a')}${node('b')}\n  kind: Job\n  spec: {parallelism: ${places.length}}`;
    return (await drain(fragments, { web: places }, 'a')).seconds;
  };
  expect((await secondsFor('a', 'a', 'a')) - (await secondsFor('a'))).toBe(40 - 10);
});
