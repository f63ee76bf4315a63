import type { BranchChanges, Change } from '../base/change.ts';
import type { Field } from '../base/field.ts';
import type { Locatable } from '../base/source-file.ts';
import type { InspectedContainers } from '../inventory/containers.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import type { KubeVersion } from '../kube/versions/version.ts';
import type { Workload } from '../kube/workloads/workload.ts';
import type { Need } from './needs.ts';
import type { ScopeName } from './scopes.ts';

export const OPERATIONS = ['deploy', 'drain', 'restart', 'upgrade', 'peak'] as const;
export type Operation = (typeof OPERATIONS)[number];

/**
 * Most severe first. An error: the inputs show that the operation fails. A warning: they show a
 * specific way in which it can. Advice: good practice.
 */
export const SEVERITIES = ['error', 'warning', 'advice'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** Whether the suggested change loses no behaviour, or has side effects to weigh. */
export type FixSafety = 'safe' | 'unsafe';

/** A line that is part of a finding's story, and what it contributes. */
export interface Mark {
  readonly at: Locatable;
  readonly label: string;
  /** It only ties a finding to a manifest, so findings that differ in nothing else are one. */
  readonly isIncidental?: boolean;
}

export function mark(at: Locatable, label: string): Mark {
  return { at, label };
}

/** One process on the way from PID 1 to a server. */
export interface ProcessStep {
  readonly command: string;
  /** This is the one that does not pass the stop signal on, or does not wait. */
  readonly stopsSignal: boolean;
}

/** The edits that mend one finding. */
export interface Fix {
  /** What it does, as an order: "set maxUnavailable: 1". */
  readonly summary: string;
  /** With none, there is no fix. */
  readonly changes: readonly Change[];
  /** What to know before applying it. Of an unsafe fix, by default the rule's note. */
  readonly effect?: string | undefined;
  /** It has side effects, though the rule's fixes usually have none. */
  readonly isUnsafe?: boolean;
  /** It is not made if one of these rules would then fire. That goes without saying for errors. */
  readonly avoids?: readonly Rule[];
  /** A field that must not change in other objects that share its lines, unless they get the fix too. */
  readonly exclusive?: Field;
  /** For a fix in a template, whose other branches must keep up. */
  readonly inOtherBranches?: BranchChanges;
}

/** One finding as a rule gives it. Positions are looked up later, and only if it is shown. */
export interface Report {
  readonly severity: Severity;
  /** The object to change. */
  readonly object: KubeObject;
  /** Whose operation it affects. By default: what the object is, selects, scales or routes to. */
  readonly workloads?: readonly Workload[];
  /** What will happen, and when, in one sentence. */
  readonly message: string;
  readonly marks: readonly [Mark, ...Mark[]];
  /** From PID 1 down. */
  readonly processes?: readonly ProcessStep[];
  /** Why, with the user's own numbers. */
  readonly detail?: string;
  readonly help: string;
  readonly fix?: Fix | undefined;
  /** Of findings with the same cause, only that of the first rule in the catalogue is kept. */
  readonly causes?: readonly string[];
}

export interface RuleContext {
  /** Advice would be thrown away, so a rule may save itself the work. */
  readonly skipsAdvice?: boolean;
  readonly inventory: Inventory;
  readonly images: InspectedContainers;
  /** The version in use. */
  readonly kubeVersion: KubeVersion;
  /** The version to be ready for. */
  readonly targetVersion: KubeVersion;
}

export interface Rule<Id extends string = string> {
  readonly id: Id;
  readonly operation: Operation;
  /** The workloads that it applies to, among which its adoption is counted. */
  readonly scope: ScopeName;
  /** What it must see, besides the manifests. It stays silent on a cluster that did not list a resource among these. */
  readonly needs: readonly Need[];
  readonly severities: readonly Severity[];
  /** When it fires. The first sentence stands alone in lists. */
  readonly what: string;
  readonly why: string;
  /**
   * A diff of the fields that matter, with `-` on what fires and `+` on what to write instead.
   * A line such as `# Dockerfile` starts that file. The rule's test runs both sides.
   */
  readonly example: string;
  readonly fix: { readonly safety?: FixSafety; readonly note: string };

  check(context: RuleContext): Iterable<Report>;
}

/** Keeps a rule's id as a literal type, from which the catalogue makes `RuleId`. */
export function defineRule<const Id extends string>(rule: Rule<Id>): Rule<Id> {
  return rule;
}
