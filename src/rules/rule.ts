import type { BranchChanges, Change } from '../base/change.ts';
import type { Field } from '../base/field.ts';
import type { Locatable } from '../base/source-file.ts';
import type { InspectedUnit } from '../inventory/containers.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import type { KubeVersion } from '../kube/versions/version.ts';
import type { Operator } from '../kube/workloads/operator.ts';
import type { Workload } from '../kube/workloads/workload.ts';
import type { Need, ObjectNeed } from './needs.ts';
import type { ScopeName } from './scopes.ts';

export const OPERATIONS = ['deploy', 'drain', 'restart', 'upgrade', 'peak'] as const;
export type Operation = (typeof OPERATIONS)[number];

/** The operations that a fault breaks: a list, or all of those in which a pod starts or stops. */
export type Impact = readonly Operation[] | 'pod-starts' | 'pod-stops';

/**
 * Most severe first. An error means that the inputs show that the operation fails, a warning that
 * they show a specific way in which it can, and advice is good practice.
 */
export const SEVERITIES = ['error', 'warning', 'advice'] as const;
export type Severity = (typeof SEVERITIES)[number];

/**
 * What a rule's fault can cost, gravest first: data or the access to it, an operation that cannot finish, the
 * workload's uptime, some requests or jobs, or only later work. It orders the findings of one severity.
 */
export const STAKES = ['data', 'operation', 'uptime', 'requests', 'upkeep'] as const;

/** Whether the suggested change loses no behaviour, or has side effects to weigh. */
export type FixSafety = 'safe' | 'unsafe';

/** A line that is part of a finding, with a label that says what it contributes. */
export interface Mark {
  readonly at: Locatable;
  readonly label: string;
  /** Whether the mark only points to the manifest. Findings that differ only in such marks are merged. */
  readonly isIncidental?: boolean;
}

export function mark(at: Locatable, label: string): Mark {
  return { at, label };
}

/** One process on the way from PID 1 to a server. */
export interface ProcessStep {
  readonly command: string;
  /** Whether this process drops the stop signal, or exits without waiting. */
  readonly stopsSignal: boolean;
}

/** The changes that fix one finding. */
export interface Fix {
  /** What the fix does, in the imperative, such as "set maxUnavailable: 1". */
  readonly summary: string;
  /** An empty list means that there is no fix. */
  readonly changes: readonly Change[];
  /** What to know before applying the fix. For an unsafe fix it defaults to the rule's note. */
  readonly effect?: string | undefined;
  /** Whether this fix has side effects, although the rule's fixes usually have none. */
  readonly isUnsafe?: boolean;
  /** The fix is skipped if it would make one of these rules fire, or cause any new error. */
  readonly avoids?: readonly Rule[];
  /** A field that must not change in objects that share its lines, unless they get the fix too. */
  readonly exclusive?: Field;
  /** A second-best fix, for where this one cannot be written. */
  readonly otherwise?: Fix | undefined;
  /** Keeps the other branches of a template in step with the fix. */
  readonly inOtherBranches?: BranchChanges;
}

/** One finding as a rule gives it. Positions are looked up later, and only if it is shown. */
export interface Report {
  readonly severity: Severity;
  /** The object to change. */
  readonly object: KubeObject;
  /** The affected workloads. By default, those that the object is, selects, scales or routes to. */
  readonly workloads?: readonly Workload[];
  /** What will happen, and when, in one sentence. */
  readonly message: string;
  readonly marks: readonly [Mark, ...Mark[]];
  /** The container's processes, from PID 1 down. */
  readonly processes?: readonly ProcessStep[];
  /** Why it happens, with the user's own numbers. */
  readonly detail?: string;
  readonly help: string;
  /** The help where an operator makes the object. By default the rule's `needs` choose one of its remedies. */
  readonly helpUnder?: (operator: Operator) => string;
  readonly fix?: Fix | undefined;
  /** Keys for root causes. Among findings that share one, the first rule in the catalogue wins. */
  readonly causes?: readonly string[];
  /** The operations that this finding breaks, if those are not its rule's. */
  readonly breaks?: Impact;
}

export interface RuleContext extends InspectedUnit {
  /** Whether advice will be discarded, so that a rule may skip the work. */
  readonly skipsAdvice?: boolean;
  /** The version in use. */
  readonly kubeVersion: KubeVersion;
  /** The version to be ready for. */
  readonly targetVersion: KubeVersion;
  /** Whether neither the user nor a cluster gave a version, so that both are the newest known. */
  readonly isVersionAssumed?: boolean;
}

export interface Rule<Id extends string = string> {
  readonly id: Id;
  readonly operation: Operation;
  readonly stake: (typeof STAKES)[number];
  /** The workloads that the rule applies to, among which its adoption is counted. */
  readonly scope: ScopeName;
  /** What the rule reads that the input may lack. */
  readonly needs: readonly Need[];
  /**
   * The operations that its findings break. The default is its own `operation`, and for a drain also
   * the upgrade, which drains every node.
   */
  readonly breaks?: Impact;
  /**
   * Whether the rule could fire on a workload if it saw what it lacks, judged by the manifest alone.
   * By default that holds for any workload that is or may be in its scope.
   */
  mightFire?(workload: Workload, unit: InspectedUnit): boolean;
  /** The rule concludes from the absence of such objects, so it stays silent on a cluster that did not list them. */
  readonly firesOnAbsenceOf?: ObjectNeed;
  /** For a rule whose advice puts a workload at risk: the one line that says so for all such workloads. */
  readonly adviceIsRisk?: { readonly reason: string; readonly remedy: string };
  readonly severities: readonly Severity[];
  /** When the rule fires. Lists of rules show only the first sentence. */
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
