import type { Field } from '../../base/field.ts';
import type { KubeObject } from '../objects/object.ts';
import type { Pod } from '../pods/pod.ts';
import type { KubeVersion } from '../versions/version.ts';

/** A webhook that adds a container to pods, and how a pod asks for that. */
export interface Injector {
  readonly name: string;
  /** Matches the name of the container that it adds. */
  readonly container: RegExp;
  /** The labels and annotations that turn injection on and off. The first that is set decides. */
  readonly switches: readonly InjectionSwitch[];
  /** Whether a switch's value asks for the container. By default, any usual word for true does. */
  asks?(value: unknown): boolean;
  /** The type of the objects that choose pods by their `workloadSelector`, in place of any switch. */
  readonly selectedBy?: string;
  /** Whether a pod that asks gets no container all the same. Its Namespace may not be in the input. */
  skips?(pod: Pod, namespace: Field | undefined): boolean;
}

export type InjectionSwitch = readonly [
  holder: 'pod' | 'namespace',
  part: 'labels' | 'annotations',
  key: string,
];

/** One injector that acts on one pod, or may. */
export interface Injection {
  readonly injector: Injector;
  /** The label, annotation or selector that asks for the container. */
  readonly field: Field;
  /** It is false if a placeholder decides whether there is a container. */
  readonly isCertain: boolean;
}

export interface Surroundings {
  readonly kubeVersion: KubeVersion;
  ofType(...types: readonly string[]): readonly KubeObject[];
  configMapData(namespace: string, name: string): Field | undefined;
}

/** Whether an injector takes a label's or an annotation's value for true. */
export function isOn(value: unknown): boolean {
  return /^(true|t|1|yes|y|on|enabled)$/i.test(String(value));
}

export function annotationValueOf({ field }: Pod, key: string): unknown {
  return field.valueAt('metadata', 'annotations', key);
}

export function isInSystemNamespace({ namespace }: Pod): boolean {
  return namespace === 'kube-system' || namespace === 'kube-public';
}

export function usesHostNetwork({ spec }: Pod): boolean {
  return spec.valueAt('hostNetwork') === true;
}
