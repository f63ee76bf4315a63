import { type Change, remove, rename, set, setIfAbsent } from '../../../base/change.ts';
import type { ApiUse } from '../../../inventory/api-uses.ts';
import type { Inventory } from '../../../inventory/inventory.ts';
import { annotationOf, type KubeObject } from '../../../kube/objects/object.ts';
import { readSelector } from '../../../kube/objects/selector.ts';
import { type ApiLife, servedSuccessorOf } from '../../../kube/versions/api-versions.ts';
import type { Fix, Rule, RuleContext } from '../../rule.ts';
import { convertAutoscaler } from './autoscaler.ts';
import { convertIngress } from './ingress.ts';
import { cautionOnDryRuns, convertWebhooks } from './webhooks.ts';
import { convertCronJob, convertWorkload } from './workloads.ts';

/** Returns the changes besides the version, or undefined if only a person can make them. */
type Conversion = (object: KubeObject, inventory: Inventory) => Change[] | undefined;

const CONVERSIONS = new Map<string, Conversion>([
  ['Deployment', convertWorkload],
  ['DaemonSet', convertWorkload],
  ['ReplicaSet', convertWorkload],
  ['StatefulSet', convertWorkload],
  ['CronJob', convertCronJob],
  ['Ingress', convertIngress],
  ['HorizontalPodAutoscaler', convertAutoscaler],
  ['MutatingWebhookConfiguration', convertWebhooks],
  ['ValidatingWebhookConfiguration', convertWebhooks],
  ['PodDisruptionBudget', convertBudget],
  ['PriorityLevelConfiguration', convertPriorityLevel],
  ['FlowSchema', () => []],
  ['EndpointSlice', convertEndpointSlice],
]);

/** Versions whose fields changed in ways that the table of API versions does not list. */
const RESHAPED = /^(rbac\.[\w.]+\/v1alpha1 \w*Binding|resource\.k8s\.io\/v1beta1 Resource\w+)$/;

/** Kinds whose paths, metrics or webhooks charts switch on and off. Converting them again does no harm. */
const HAS_OPTIONAL_PARTS = /^(Ingress|HorizontalPodAutoscaler|\w+WebhookConfiguration)$/;

/**
 * Moves an object to a version that both the cluster and the target serve, and keeps its meaning.
 * @param deprecationRule Must not fire on the new version, unless the old one is already removed.
 */
export function conversionFix(
  { object, life, lastApplied }: ApiUse,
  context: RuleContext,
  deprecationRule: Rule,
): Fix | undefined {
  const { inventory, kubeVersion, targetVersion } = context;
  const successor = servedSuccessorOf(life, kubeVersion, targetVersion);
  const version = object.field.get('apiVersion');
  const changes = successor && fieldChanges(object, life, successor, inventory);
  if (!successor || !changes || lastApplied || !version.isSet) return undefined;
  return {
    summary: `convert it to ${successor.apiVersion}`,
    changes: [set(version, successor.apiVersion), ...changes],
    ...cautionOnDryRuns(object),
    exclusive: version,
    inOtherBranches: (field) =>
      HAS_OPTIONAL_PARTS.test(life.kind)
        ? fieldChanges({ ...object, field }, life, successor, inventory)
        : [],
    avoids: life.removed > targetVersion ? [deprecationRule] : [],
  };
}

function fieldChanges(object: KubeObject, life: ApiLife, successor: ApiLife, inventory: Inventory) {
  // If the successor lists the same field changes, they come only with a later version.
  if (life.changes !== undefined && life.changes === successor.changes) return [];
  const convert = CONVERSIONS.get(life.kind);
  if (convert) return convert(object, inventory);
  return life.changes === undefined && !RESHAPED.test(`${life.apiVersion} ${life.kind}`)
    ? []
    : undefined;
}

function convertEndpointSlice({ field }: KubeObject): Change[] | undefined {
  const endpoints = field.get('endpoints').items();
  return endpoints.some((each) => each.get('topology').isSet) ? undefined : [];
}

/** An empty selector meant no pods, and in policy/v1 means all. An absent one means none in both. */
function convertBudget({ field }: KubeObject): Change[] {
  const selector = field.get('spec', 'selector');
  return readSelector(selector)?.length === 0 ? remove(selector) : [];
}

/** Before v1, no shares meant the default of 30, unless v1beta3 had an annotation that v1 forbids. */
function convertPriorityLevel({ field, apiVersion }: KubeObject): Change[] {
  const keepsZero = annotationOf(
    field,
    'flowcontrol.k8s.io/v1beta3-preserve-zero-concurrency-shares',
  );
  const limited = field.get('spec', 'limited');
  const assured = limited.get('assuredConcurrencyShares');
  const nominal = limited.get('nominalConcurrencyShares');
  if (keepsZero.isSet && apiVersion.endsWith('/v1beta3')) {
    const annotations = field.get('metadata', 'annotations');
    return [
      ...remove(annotations.entries().length > 1 ? keepsZero : annotations),
      ...(limited.isSet ? setIfAbsent(nominal, 0) : []),
    ];
  }
  const zeros = [assured, nominal].filter(({ value }) => value === 0);
  return [
    ...zeros.map((shares) => set(shares, 30)),
    ...rename(assured, 'nominalConcurrencyShares'),
  ];
}
