import type { Field } from '../../base/field.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { annotationOf, type KubeObject } from '../objects/object.ts';

/** An annotation with which KEDA adds no pods. */
export interface Pause {
  readonly field: Field;
  /** It keeps the replicas that it finds, holds a given number, or only scales in. */
  readonly type: 'in-place' | 'at-count' | 'scale-out';
}

/** These are the words that Go's `ParseBool` reads as false. KEDA pauses on any other value. */
const FALSE = /^(0|f|F|false|False|FALSE)$/;

/** The first annotation that applies wins. A placeholder is not known to pause anything. */
export function pauseOf(object: KubeObject): Pause | undefined {
  const annotation = (name: string) => annotationOf(object.field, `autoscaling.keda.sh/${name}`);
  const isOn = ({ isSet, value }: Field) =>
    isSet && !isPlaceholder(value) && !FALSE.test(String(value));
  const count = annotation('paused-replicas');
  if (count.isSet)
    return /^\d+$/.test(count.text() ?? '') ? { field: count, type: 'at-count' } : undefined;
  const [paused, scaleOut] = [annotation('paused'), annotation('paused-scale-out')];
  if (isOn(paused)) return { field: paused, type: 'in-place' };
  return isOn(scaleOut) ? { field: scaleOut, type: 'scale-out' } : undefined;
}

/** Returns the CPU and memory triggers that have a `metadata.type`, which KEDA 2.18 refuses. */
export function triggersWithRemovedType({ field }: KubeObject): Field[] {
  return field
    .get('spec', 'triggers')
    .items()
    .filter(
      (trigger) =>
        /^(cpu|memory)$/.test(trigger.get('type').text() ?? '') &&
        Boolean(trigger.get('metadata', 'type').text()),
    );
}
