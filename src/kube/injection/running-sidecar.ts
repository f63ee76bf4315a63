import { type Field, isMapping } from '../../base/field.ts';
import { annotationPattern } from '../objects/annotation-pattern.ts';
import type { Pod } from '../pods/pod.ts';
import { INJECTION_ANNOTATIONS } from './annotations.ts';
import type { Injector } from './injector.ts';

const DECIDES_INJECTION = annotationPattern(INJECTION_ANNOTATIONS);

/** What a workload's pods in a cluster show of the container that was injected into them. */
export interface RunningSidecar {
  readonly isNative: boolean;
  /** The kubelet starts no further container until the first one's postStart hook has returned. */
  readonly holdsApplication: boolean;
  readonly hasPreStop: boolean;
}

/**
 * Returns what all the pods agree on. They show nothing if one lacks the container, or was made
 * before the template's annotations were changed.
 */
export function runningSidecarOf(
  injector: Injector,
  template: Pod,
  pods: readonly Field[],
): RunningSidecar | undefined {
  if (pods.length === 0) return undefined;
  const annotations = template.field.valueAt('metadata', 'annotations');
  const asked = Object.entries(isMapping(annotations) ? annotations : {}).filter(([key]) =>
    DECIDES_INJECTION.test(key),
  );
  const [first, ...others] = pods.map((pod) =>
    asked.every(([key, value]) => pod.valueAt('metadata', 'annotations', key) === value)
      ? sidecarIn(pod, injector)
      : undefined,
  );
  const agrees = (other: RunningSidecar | undefined) =>
    other !== undefined &&
    other.isNative === first?.isNative &&
    other.holdsApplication === first.holdsApplication &&
    other.hasPreStop === first.hasPreStop;
  return others.every(agrees) ? first : undefined;
}

function sidecarIn(pod: Field, { container }: Injector): RunningSidecar | undefined {
  const isInjected = (each: Field) => container.test(each.get('name').text() ?? '');
  const main = pod.get('spec', 'containers').items();
  const ordinary = main.find(isInjected);
  const found =
    ordinary ??
    pod
      .get('spec', 'initContainers')
      .items()
      .find((each) => isInjected(each) && each.valueAt('restartPolicy') === 'Always');
  return (
    found && {
      isNative: !ordinary,
      holdsApplication: found === main[0] && found.get('lifecycle', 'postStart').isSet,
      hasPreStop: found.get('lifecycle', 'preStop').isSet,
    }
  );
}
