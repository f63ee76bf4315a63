import type { Guard } from '../guard.ts';
import type { PolicyAction } from '../options.ts';

export interface Enforcement {
  readonly action: PolicyAction;
  readonly excludedNamespaces: readonly string[];
}

export interface Manifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly labels: Readonly<Record<string, string>> };
  readonly spec: Readonly<Record<string, unknown>>;
}

export interface Engine {
  /** Whether the engine's CEL can see other objects than the one that is being admitted. */
  readonly comparesObjects: boolean;
  /** The namespaces that the engine itself runs in. A policy there could keep it from being repaired. */
  readonly ownNamespaces: readonly string[];
  /** Notes for the user on what the engine needs, and how far its output has been tested. */
  readonly notes: readonly string[];
  manifestsOf(guard: Guard, enforcement: Enforcement): Manifest[];
}

export function metadataOf(name: string, { rule }: Guard): Manifest['metadata'] {
  return {
    name,
    labels: { 'app.kubernetes.io/managed-by': 'seatrial', 'seatrial.dev/rule': rule },
  };
}
