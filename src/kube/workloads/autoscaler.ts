import type { Field } from '../../base/field.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { SCALABLE_RESOURCES } from '../kinds/registry.ts';
import { isCustomResource } from '../objects/api-resource.ts';
import {
  annotationOf,
  groupOf,
  isBuiltInGroup,
  type KubeObject,
  typeOf,
} from '../objects/object.ts';
import { isKindInGroup } from '../versions/api-versions.ts';
import type { KubeVersion } from '../versions/version.ts';
import { type Pause, pauseOf } from './keda.ts';

export const AUTOSCALER_TYPES = ['HorizontalPodAutoscaler', 'ScaledObject.keda.sh'];
export const BUILT_IN_SCALABLE_KINDS = SCALABLE_RESOURCES.filter(
  (each) => !isCustomResource(each),
).map(({ kind }) => kind);

export interface ScaleTarget {
  readonly field: Field;
  readonly group: string;
  /** The kind as written, except that a known kind in lower case gets its proper spelling. */
  readonly kind: string;
  readonly type: string;
  readonly name: string;
  readonly isKnown: boolean;
}

/** A metric that is a share of a request, and so cannot be computed without one. */
export interface UtilisationMetric {
  readonly field: Field;
  readonly resource: string;
  /** The one container that is measured, or undefined if the whole pod is. */
  readonly container: string | undefined;
  readonly targetPercent: number | undefined;
}

/** A HorizontalPodAutoscaler, or a KEDA ScaledObject, which makes one. */
export interface Autoscaler {
  readonly object: KubeObject;
  readonly target: ScaleTarget;
  readonly floor: number | undefined;
  readonly floorField: Field;
  readonly ceiling: number | undefined;
  readonly ceilingField: Field;
  readonly utilisationMetrics: readonly UtilisationMetric[];
  /** The field that holds its `scaleUp` and `scaleDown` rules, which may be absent. */
  readonly behaviour: Field;
  readonly pause?: Pause | undefined;
}

export function readAutoscaler(object: KubeObject): Autoscaler {
  const spec = object.field.get('spec');
  if (object.kind === 'ScaledObject') return readScaledObject(object, spec);
  const [floorField, ceilingField] = [spec.get('minReplicas'), spec.get('maxReplicas')];
  return {
    object,
    target: readTarget(spec.get('scaleTargetRef'), '', ''),
    floor: floorField.count(1),
    floorField,
    ceiling: ceilingField.count(),
    ceilingField,
    utilisationMetrics: readMetrics(object, spec),
    behaviour: spec.get('behavior'),
  };
}

function readScaledObject(object: KubeObject, spec: Field): Autoscaler {
  const paused = annotationOf(object.field, 'autoscaling.keda.sh/paused-replicas');
  const pausedAt = /^\d+$/.test(paused.text() ?? '') ? Number(paused.value) : undefined;
  const isPaused = pausedAt !== undefined || isPlaceholder(paused.value);
  const idle = spec.get('idleReplicaCount');
  const minimum = idle.isSet ? idle : spec.get('minReplicaCount');
  const ceilingField = spec.get('maxReplicaCount');
  return {
    object,
    target: readTarget(spec.get('scaleTargetRef'), 'Deployment', 'apps/v1'),
    floor: isPaused ? pausedAt : minimum.count(0),
    floorField: isPaused ? paused : minimum,
    ceiling: isPaused ? pausedAt : ceilingField.count(100),
    ceilingField: isPaused ? paused : ceilingField,
    utilisationMetrics: spec.get('triggers').items().flatMap(readTrigger),
    behaviour: spec.get('advanced', 'horizontalPodAutoscalerConfig', 'behavior'),
    pause: pauseOf(object),
  };
}

function readTrigger(field: Field): UtilisationMetric[] {
  const resource = field.get('type').text();
  const metadata = field.get('metadata');
  const metricType = field.get('metricType').text() ?? metadata.get('type').text();
  if ((resource !== 'cpu' && resource !== 'memory') || metricType !== 'Utilization') return [];
  const container = metadata.get('containerName').text() || undefined;
  return [
    { field, resource, container, targetPercent: Number(metadata.get('value').value) || undefined },
  ];
}

function readTarget(field: Field, defaultKind: string, defaultVersion: string): ScaleTarget {
  const written = field.get('kind').text() ?? defaultKind;
  const apiVersion = field.get('apiVersion').text() || defaultVersion;
  const name = field.get('name').text() ?? '';
  // The controller's REST mapper also accepts a kind in lower case, but no other spelling.
  const known = SCALABLE_RESOURCES.find(
    ({ kind }) => kind === written || kind.toLowerCase() === written,
  );
  const kind = known?.kind ?? written;
  const group = groupOf(apiVersion);
  const isKnown = kind !== '' && name !== '' && ![kind, apiVersion].some(isPlaceholder);
  return { field, group, kind, type: typeOf({ group, kind }), name, isKnown };
}

/** Whether the target surely has no scale subresource. Any custom resource may have one. */
export function cannotScale({ group, kind }: ScaleTarget): boolean {
  return isBuiltInGroup(group) && !BUILT_IN_SCALABLE_KINDS.includes(kind);
}

/**
 * Whether a built-in kind with replicas is named under a group that does not have it. The controller
 * looks a target up by group and kind, and pays no attention to the version.
 */
export function hasWrongGroup(
  { isKnown, group, kind }: ScaleTarget,
  version: KubeVersion,
): boolean {
  return (
    isKnown &&
    isBuiltInGroup(group) &&
    BUILT_IN_SCALABLE_KINDS.includes(kind) &&
    !isKindInGroup(kind, group, version)
  );
}

const DEFAULT_CPU_PERCENT = 80;

function readMetrics(object: KubeObject, spec: Field): UtilisationMetric[] {
  const metrics = spec.get('metrics');
  if (metrics.items().length > 0 || metrics.text() !== undefined)
    return metrics.items().flatMap(readMetric);
  const field = spec.get('targetCPUUtilizationPercentage');
  // autoscaling/v1 keeps the metrics that it has no field for in an annotation.
  const hasOthers = annotationOf(object.field, 'autoscaling.alpha.kubernetes.io/metrics').isSet;
  if (hasOthers && !field.isSet) return [];
  const targetPercent = field.count(DEFAULT_CPU_PERCENT);
  return [{ field, resource: 'cpu', container: undefined, targetPercent }];
}

function readMetric(field: Field): UtilisationMetric[] {
  const source = field.get(
    field.get('type').value === 'ContainerResource' ? 'containerResource' : 'resource',
  );
  const resource = source.get('name').text();
  const target = [
    source.get('target', 'averageUtilization'),
    source.get('targetAverageUtilization'),
  ].find(({ isSet }) => isSet);
  // The controller goes by which value is set, and looks at averageValue first.
  if (!resource || !target || source.get('target', 'averageValue').isSet) return [];
  const container = source.get('container').text();
  return [{ field: source, resource, container, targetPercent: target.count() }];
}
