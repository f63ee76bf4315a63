export const ACTIONS = ['warn', 'audit', 'deny'] as const;
export type PolicyAction = (typeof ACTIONS)[number];

export const ENGINES = ['native', 'kyverno', 'gatekeeper'] as const;
export type PolicyEngine = (typeof ENGINES)[number];

export interface PolicyOptions {
  /** What a violation leads to. Default: "warn". */
  readonly action?: PolicyAction;
  /** Default: "native", which is ValidatingAdmissionPolicy. */
  readonly engine?: PolicyEngine;
  /** Writes policies for these rules only. Default: every rule with an error that admission sees. */
  readonly rules?: readonly string[];
  /** Also require name, instance and component labels, unique to a workload. Default: false. */
  readonly labels?: boolean;
  /** Namespaces that the policies skip, besides the system namespaces. */
  readonly excludeNamespaces?: readonly string[];
  /** A version such as "1.33", which decides the volume types that are gone. Default: the newest. */
  readonly kubeVersion?: string;
}
