import { getOrCreate } from '../../base/collections.ts';
import { secondsOfDuration } from '../../base/duration.ts';
import type { Field } from '../../base/field.ts';
import { parseImageReference } from '../objects/image-reference.ts';
import type { Pod } from '../pods/pod.ts';
import { isGateOn } from '../versions/feature-gates.ts';
import { annotationValueOf, type Injection, isOn, type Surroundings } from './injector.ts';
import { SIDECAR_KINDS } from './injectors.ts';
import { runningSidecarOf } from './running-sidecar.ts';
import type { NativeRelease, SidecarKind } from './sidecar-kind.ts';

/** A container that a webhook adds to a pod, and what nothing in the input rules out about it. */
export interface InjectedSidecar extends Omit<Injection, 'injector'> {
  readonly kind: SidecarKind;
  /** Whether the manifest has the container already, as it has after injection. */
  readonly isInManifest: boolean;
  /** Whether the workload's pods in a cluster show the container. */
  readonly isInPods: boolean;
  /** Whether the application may start while it has no network for want of the sidecar. */
  readonly mayStartLate: boolean;
  /** Whether it may stop while the application still needs it. */
  readonly mayStopEarly: boolean;
  /** Whether it may go on running when the other containers have finished. */
  readonly mayOutliveWork: boolean;
}

/** Works out what the injected sidecars of one unit do to its pods. */
export class Sidecars {
  readonly #isNativeRelease = new Map<NativeRelease, boolean>();

  constructor(private readonly around: Surroundings) {}

  /** @param running The pods that a cluster has made from this one's template. */
  of(pod: Pod, injections: readonly Injection[], running: readonly Field[]): InjectedSidecar[] {
    return injections.flatMap(({ injector, ...asked }) => {
      const kind = SIDECAR_KINDS.find((each) => each === injector);
      if (!kind) return [];
      const own = pod.containers.find(({ name }) => kind.container.test(name));
      const shown = runningSidecarOf(kind, pod, running);
      const isNative = own
        ? own.role === 'sidecar'
        : (shown?.isNative ?? this.#isNative(kind, pod));
      const isAwaited = shown?.holdsApplication ?? isAnnotated(pod, kind.holdAnnotation);
      const isUnordered = !isNative && !kind.followsApplication;
      const role = typeof kind.role === 'string' ? kind.role : kind.role(pod, this.around);
      return {
        ...asked,
        kind,
        isInManifest: own !== undefined,
        isInPods: shown !== undefined,
        mayStartLate: isUnordered && role === 'carries-traffic' && !isAwaited,
        mayStopEarly: isUnordered && role !== 'aside' && !lastsGracePeriod(kind, pod),
        mayOutliveWork: isUnordered,
      };
    });
  }

  #isNative({ nativeAnnotation, nativeRelease: release }: SidecarKind, pod: Pod): boolean {
    if (!isGateOn('SidecarContainers', this.around.kubeVersion)) return false;
    const asked = nativeAnnotation && annotationValueOf(pod, nativeAnnotation);
    if (asked !== undefined || !release) return isOn(asked);
    return getOrCreate(this.#isNativeRelease, release, () => isInstalled(release, this.around));
  }
}

function isAnnotated(pod: Pod, key: string | undefined): boolean {
  return key !== undefined && isOn(annotationValueOf(pod, key));
}

function lastsGracePeriod({ delay }: SidecarKind, pod: Pod): boolean {
  if (!delay || (delay.onlyWith && !isAnnotated(pod, delay.onlyWith))) return false;
  const value = annotationValueOf(pod, delay.annotation);
  if (typeof value !== 'string') return false;
  const seconds = secondsOfDuration(delay.isInSeconds ? `${value}s` : value);
  return seconds !== undefined && seconds >= (pod.graceSeconds ?? Infinity);
}

/** Whether the injector itself is in the input, and each copy of it adds native sidecars. */
function isInstalled(release: NativeRelease, around: Surroundings): boolean {
  const injectors = around
    .ofType('Deployment')
    .flatMap(({ field }) => field.get('spec', 'template', 'spec', 'containers').items())
    .filter((container) => imageOf(container).name === release.image);
  return injectors.length > 0 && injectors.every((each) => addsNative(each, release));
}

function addsNative(container: Field, { since, variable }: NativeRelease): boolean {
  const override = container
    .get('env')
    .items()
    .findLast((each) => variable !== undefined && each.valueAt('name') === variable);
  if (override) return isOn(override.valueAt('value'));
  if (!since) return false;
  const [, major, minor] = /^v?(\d+)\.(\d+)/.exec(imageOf(container).tag ?? '') ?? [];
  return Number(major) === since[0] ? Number(minor) >= since[1] : Number(major) > since[0];
}

function imageOf(container: Field) {
  return parseImageReference(container.get('image').text() ?? '');
}
