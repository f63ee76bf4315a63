import type { Change } from '../../base/change.ts';
import type { Field } from '../../base/field.ts';
import type { Injector, Surroundings } from '../injection/injector.ts';
import type { Container } from '../pods/container.ts';
import type { Pod } from '../pods/pod.ts';

/** The proxy that a service mesh runs in a workload's pods. What cannot be told is undefined. */
export interface Mesh {
  readonly name: string;
  /** The label or annotation that asks for the proxy, or else its container. */
  readonly field: Field;
  /** It is false if a placeholder decides whether there is a proxy. Nothing else is known then. */
  readonly isCertain: boolean;
  /** The proxy, if the manifest has it already, as it has after injection. */
  readonly container: Container | undefined;
  /** Whether the workload's pods in a cluster show the proxy. */
  readonly isInPods?: boolean;
  /** Whether the mesh's own installation is in the input. If not, it may have changed any default. */
  readonly areSettingsSeen: boolean;
  /** A native sidecar starts before the pod's other containers, and stops after them. */
  readonly isNative: boolean | undefined;
  /** Whether the main containers wait for a proxy that is not native. */
  readonly holdsApplication: boolean | undefined;
  /** How long a proxy that is not native goes on working once its pod is deleted. */
  readonly lifetime: { readonly seconds: number; readonly field: Field | undefined } | undefined;
  /** Returns the setting by which an init container cannot reach a host, while no proxy runs. */
  obstacleFor(init: Container, isHostInCluster: boolean): Field | undefined;
  readonly remedies: MeshRemedies;
}

export interface MeshRemedies {
  readonly makeNative: MeshRemedy;
  readonly holdApplication: MeshRemedy;
  outlive(seconds: number): MeshRemedy;
  /** How a Job ends the proxy, or does without it. */
  readonly endWithJob: string;
  /** How an init container gets past the proxy. */
  readonly letInitThrough: string;
}

export interface MeshRemedy {
  readonly summary: string;
  /** It is empty if the user has to merge the setting with those that are there. */
  readonly changes: readonly Change[];
}

export type ProxyFacts = Omit<Mesh, 'name' | 'field' | 'isCertain' | 'container'>;

/** One service mesh. */
export interface MeshKind extends Injector {
  /** Reads the mesh's installation, and returns what tells the facts for each pod. */
  installedIn(around: Surroundings): (pod: Pod, namespace: Field | undefined) => ProxyFacts;
}
