// What Strimzi does with a resource also depends on other objects, which are looked through only once.
import { getOrCreate, groupBy } from '../../base/collections.ts';
import { type Budget, readBudget } from '../disruption/budget.ts';
import { identity, type KubeObject, type ObjectIndex } from '../objects/object.ts';

export const CLUSTER_LABEL = 'strimzi.io/cluster';
export const KAFKA = 'Kafka.kafka.strimzi.io';
export const NODE_POOL = 'KafkaNodePool.kafka.strimzi.io';
const WEBHOOKS = 'ValidatingWebhookConfiguration';

export interface Surroundings {
  poolsOf(kafka: KubeObject): readonly KubeObject[];
  /** Returns the budgets of a namespace that are about to be applied. */
  writtenBudgetsIn(namespace: string): readonly Budget[];
  /** It is undefined if the input does not show whether the Drain Cleaner is installed. */
  readonly hasDrainCleaner: boolean | undefined;
  /** It is false if the operator's Deployment is in the input, and is told to make none. */
  readonly makesBudgets: boolean;
}

const known = new WeakMap<ObjectIndex, Surroundings>();

export function surroundingsIn(index: ObjectIndex): Surroundings {
  return getOrCreate(known, index, () => read(index));
}

export function clusterNameOf({ field }: KubeObject): string | undefined {
  return field.get('metadata', 'labels', CLUSTER_LABEL).text();
}

function read(index: ObjectIndex): Surroundings {
  const pools = groupBy(index.ofType(NODE_POOL), (pool) =>
    identity(KAFKA, pool.namespace, clusterNameOf(pool) ?? ''),
  );
  const budgets = groupBy(index.ofType('PodDisruptionBudget'), ({ namespace }) => namespace);
  const written = new Map<string, Budget[]>();
  const isInstalled = index.ofType(WEBHOOKS).some(isDrainCleaner);
  return {
    poolsOf: ({ namespace, name }) => pools.get(identity(KAFKA, namespace, name)) ?? [],
    writtenBudgetsIn: (namespace) =>
      getOrCreate(written, namespace, () =>
        (budgets.get(namespace) ?? []).filter(({ isLive }) => !isLive).map(readBudget),
      ),
    hasDrainCleaner: isInstalled || (index.isListed(WEBHOOKS) ? false : undefined),
    makesBudgets: !index.ofType('Deployment').some(turnsOffBudgets),
  };
}

function isDrainCleaner({ field }: KubeObject): boolean {
  return field
    .get('webhooks')
    .items()
    .some((each) => each.get('name').text()?.endsWith('drain-cleaner.strimzi.io'));
}

function turnsOffBudgets({ field }: KubeObject): boolean {
  return field
    .get('spec', 'template', 'spec', 'containers')
    .items()
    .flatMap((container) => container.get('env').items())
    .some(
      (variable) =>
        variable.valueAt('name') === 'STRIMZI_POD_DISRUPTION_BUDGET_GENERATION' &&
        variable.get('value').text()?.toLowerCase() === 'false',
    );
}
