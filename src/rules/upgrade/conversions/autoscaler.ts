import { type Change, move, rename, set } from '../../../base/change.ts';
import type { Field } from '../../../base/field.ts';
import { annotationOf, type KubeObject } from '../../../kube/objects/object.ts';

/** Each old field, with its new `target` type and field. The last match sets the type. */
const TARGETS = [
  ['targetAverageValue', 'AverageValue', 'averageValue'],
  ['targetAverageUtilization', 'Utilization', 'averageUtilization'],
  ['targetValue', 'Value', 'value'],
  ['averageValue', 'AverageValue', 'averageValue'],
] as const;

/** Converts to v2 or v2beta2. Returns undefined for a behavior annotation, which they ignore. */
export function convertAutoscaler({ field, apiVersion }: KubeObject): Change[] | undefined {
  if (apiVersion !== 'autoscaling/v2beta1') return [];
  if (annotationOf(field, 'autoscaling.alpha.kubernetes.io/behavior').isSet) return undefined;
  const metrics = field.get('spec', 'metrics').items();
  return metrics.flatMap((metric) =>
    metric.entries().flatMap(([, source]) => convertSource(source)),
  );
}

function convertSource(source: Field): Change[] {
  const [metric, target] = [source.get('metric'), source.get('target')];
  const written = TARGETS.filter(([old]) => source.get(old).isSet);
  const namesObject = source.key === 'object' && !source.get('describedObject').isSet;
  return [
    ...(namesObject ? rename(target, 'describedObject') : []),
    ...move(source.get('metricName'), metric.get('name')),
    ...['selector', 'metricSelector'].flatMap((key) =>
      move(source.get(key), metric.get('selector')),
    ),
    ...written.flatMap(([old, , key]) => move(source.get(old), target.get(key))),
    ...written.slice(-1).map(([, type]) => set(target.get('type'), type, written[0]?.[2])),
  ];
}
