import type { Pod } from '../pods/pod.ts';
import type { Injector, Surroundings } from './injector.ts';

/**
 * What a sidecar has to do with the application's requests.
 *
 * - `carries-traffic`: every connection is redirected through it, so it must start first and stop last.
 * - `is-called`: the application relies on it while it serves, so it must stop last.
 * - `aside`: no request fails for want of it.
 */
export type SidecarRole = 'carries-traffic' | 'is-called' | 'aside';

/** An injector whose container is judged by the pod's annotations, and not by a mesh's settings. */
export interface SidecarKind extends Injector {
  /** What it calls its container, such as "proxy". */
  readonly noun: string;
  readonly role: SidecarRole | ((pod: Pod, around: Surroundings) => SidecarRole);
  /** The annotation that decides whether it is a native sidecar, whatever `nativeRelease` says. */
  readonly nativeAnnotation?: string;
  readonly nativeRelease?: NativeRelease;
  /** The annotation with which the application waits for it to start. */
  readonly holdAnnotation?: string;
  /** The annotation with the time for which it goes on working once its pod is deleted. */
  readonly delay?: {
    readonly annotation: string;
    /** Whether the value is a bare number, and not a duration with a unit. */
    readonly isInSeconds?: boolean;
    /** The annotation without which the time does not count. */
    readonly onlyWith?: string;
  };
  /** Whether it waits for the other containers to exit, and then exits, even if it is not native. */
  readonly followsApplication?: boolean;
  /** The annotation with which it does not outlive a Job's work. A Job without it gets a finding. */
  readonly jobCure?: string;
  /** How a Job's work can end it, if `jobCure` makes it a native sidecar and that cannot be had. */
  readonly endWithJob?: string;
  /** The Service that its operator makes, for a pod with this annotation, and how its name ends. */
  readonly service?: { readonly annotation: string; readonly suffix: string };
}

/** The release of an injector from which it adds native sidecars, wherever Kubernetes has them. */
export interface NativeRelease {
  /** The last part of the name of the injector's own image, whose tag is its version. */
  readonly image: string;
  /** It is left out if no release does so by default. */
  readonly since?: readonly [major: number, minor: number];
  /** The injector's variable that overrides what its version does by default. */
  readonly variable?: string;
}
