import { randomPodSpec } from './pod-spec.ts';
import type { Random } from './random.ts';
import type { Fate } from './scenario.ts';
import { randomVolume } from './volumes.ts';

/** The rest of a workload's scenario. */
export interface Surroundings {
  readonly name: string;
  readonly nodes: readonly any[];
  readonly apps: readonly string[];
  readonly hasPriorities: boolean;
}

const rolling = (rollingUpdate: object) => ({ type: 'RollingUpdate', rollingUpdate });

const DEPLOYMENT_STRATEGIES = [
  {},
  {},
  { type: 'Recreate' },
  rolling({ maxSurge: 1, maxUnavailable: 0 }),
  rolling({ maxSurge: 0, maxUnavailable: 1 }),
  rolling({ maxSurge: 1, maxUnavailable: 1 }),
  rolling({ maxSurge: '100%', maxUnavailable: '50%' }),
  rolling({ maxSurge: 0, maxUnavailable: '10%' }),
];
const DAEMON_STRATEGIES = [
  {},
  rolling({ maxUnavailable: '50%' }),
  rolling({ maxSurge: 1, maxUnavailable: 0 }),
  rolling({ maxSurge: '50%', maxUnavailable: 0 }),
];

/** A workload, after the volumes and claims that it needs. */
export function randomWorkload(
  random: Random,
  kind: string,
  app: string,
  surroundings: Surroundings,
) {
  const metadata = { name: app, namespace: surroundings.name };
  // As a Helm hook does, a Job may carry the labels of the workload that it serves.
  const isHook = kind === 'Job' && random.chance(0.5);
  const labels = {
    app: isHook ? random.pick(surroundings.apps) : app,
    tier: random.pick(['front', 'back']),
  };
  const spec: any = randomPodSpec(random, kind, labels.app, surroundings);
  const template = { metadata: { labels }, spec };
  const selector = { matchLabels: { app } };
  const storage: object[] = [];
  let replicas = random.between(1, 4);
  let fate: Fate | undefined = random.chance(0.08) ? 'crashes' : undefined;

  function claimTemplates() {
    const accessModes = [random.pick(['ReadWriteOnce', 'ReadWriteOncePod'])];
    for (let ordinal = 0; ordinal < replicas; ordinal++)
      storage.push(...randomVolume(random, `data-${app}-${ordinal}`, accessModes, surroundings));
    const resources = { requests: { storage: '1Gi' } };
    return [{ metadata: { name: 'data' }, spec: { accessModes, resources } }];
  }

  // Whether a ReadWriteOnce volume attaches is up to its driver, and there is none here.
  if (/^(Deployment|Pod)$/.test(kind) && random.chance(0.2)) {
    const mode = random.pick(['ReadWriteOncePod', 'ReadWriteMany']);
    if (mode === 'ReadWriteOncePod') replicas = random.pick([1, 1, 2]);
    storage.push(...randomVolume(random, app, [mode], surroundings));
    spec.volumes = [{ name: 'data', persistentVolumeClaim: { claimName: app } }];
  }
  if (kind === 'Job') {
    spec.restartPolicy = 'Never';
    fate = random.chance(0.5) ? 'finishes' : undefined;
  }

  const specs = {
    Deployment: () => ({
      replicas,
      selector,
      template,
      strategy: random.pick(DEPLOYMENT_STRATEGIES),
    }),
    StatefulSet: () => ({
      replicas,
      selector,
      template,
      podManagementPolicy: random.pick(['OrderedReady', 'Parallel']),
      updateStrategy: rolling({ partition: random.chance(0.2) ? random.between(1, 2) : 0 }),
      volumeClaimTemplates: random.chance(0.5) ? claimTemplates() : [],
    }),
    DaemonSet: () => ({ selector, template, updateStrategy: random.pick(DAEMON_STRATEGIES) }),
    Job: () => ({ template, parallelism: 1, backoffLimit: random.pick([0, 6, 6]) }),
  };
  const object =
    kind === 'Pod'
      ? { kind, metadata: { ...metadata, labels }, spec }
      : { kind, metadata, spec: specs[kind]() };
  return { reference: `${kind}/${app}`, fate, objects: [...storage, object] };
}
