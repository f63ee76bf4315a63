import type { Problem } from '../base/problem.ts';
import type { Location } from '../base/source-file.ts';
import type { Unseen } from '../base/unseen.ts';
import type { FixSafety, Operation, ProcessStep, Severity } from '../rules/rule.ts';
import type { ImageMatch } from '../sources/images/dockerfiles.ts';

/** What `check` returns, and `--format json` prints. Later releases only add to it. */
export interface CheckResult {
  readonly version: 1;
  readonly kubeVersion: string;
  readonly targetVersion: string;
  /** The name of what was checked, if that was one repository or cluster. */
  readonly repository?: string;
  /** The environment that the run was narrowed to. */
  readonly environment?: string;
  /** How the result was made, for each of its repositories. One that the first release saved does not say. */
  readonly runs?: readonly RunRecord[];
  /** The rules that ran, each with the scope of the workloads that it applies to. */
  readonly rules: Readonly<Record<string, string>>;
  /** Most severe first, then by file and line. */
  readonly findings: readonly Finding[];
  readonly workloads: readonly WorkloadResult[];
  /** A result that the first release saved has none. */
  readonly coverage?: Coverage;
  /** The releases that were rendered, if there are any. A baseline tells by them which ones are gone. */
  readonly releases?: readonly ReleaseOrigin[];
  /** The Dockerfiles that were read, and the image that each was taken for. */
  readonly images: readonly ImageMatch[];
  /** Input that could not be read. The rest of the result is about what could. */
  readonly problems: readonly Problem[];
  /** What was found and not looked into. */
  readonly unseen: readonly UnseenEntry[];
  /** Findings that the settings or an annotation accept. They count for no verdict. */
  readonly ignored: readonly IgnoredFinding[];
  /** With a baseline, `findings` has only those that are new. */
  readonly baseline?: BaselineComparison;
  /** With `against`: what applying this version will do to the workloads of the earlier one. */
  readonly changes?: readonly WorkloadChange[];
  /** With `newOnly`, `findings`, `workloads` and `problems` have only what is new or worse. */
  readonly newOnly?: NewOnlySummary;
}

/** What a run was asked to look at, and how. Baselines and histories go by this alone. */
export interface RunRecord {
  /** The repository that it is about, in a result merged from several. */
  readonly repository?: string;
  /** The working folder, from the top of its git repository. */
  readonly folder?: string;
  /** The checked paths, with "-" for standard input. */
  readonly paths: readonly string[];
  /** The settings' `exclude`, and the folder that it counts from. */
  readonly exclude?: { readonly from: string; readonly patterns: readonly string[] };
  /** The namespace of the objects that name none. */
  readonly defaultNamespace: string;
  readonly flags: RunFlags;
  /** The charts that were rendered. With `--set` or piped values, each has a digest of its files. */
  readonly charts?: readonly { readonly path: string; readonly digest?: string }[];
  /** A digest of the other options and settings that decide what is found. */
  readonly settings: string;
}

/**
 * The flags that change what a run finds in the same files. Files are named from the working folder.
 * An absolute path outside the repository has `<a digest>` in place of its folder.
 */
export interface RunFlags {
  readonly values?: readonly string[];
  readonly hasPipedValues?: boolean;
  /** The keys of `--set`. Its values may be secrets, and are never stored. */
  readonly set?: readonly string[];
  readonly releaseName?: string;
  readonly namespace?: string;
  readonly context?: string;
  /** The context that kubectl chose, for `--cluster` without `--context`. */
  readonly currentContext?: string;
  readonly nodes?: readonly string[];
  /** The file of `--config`, or false for `--no-config`. */
  readonly config?: string | false;
  readonly kubeVersion?: string;
}

/** A unit that an object such as an Application, a values file or the settings make of a chart or a folder. */
export interface ReleaseOrigin {
  readonly unit: string;
  /** The file that declares it, then the files and overlays that lead to that one. It is empty for the settings. */
  readonly declaredIn: readonly string[];
  /** Whether it was rendered without some of its values, such as an encrypted file. */
  readonly lacksValues?: boolean;
}

export const CHANGE_TYPES = [
  'goes',
  'keeps-old-settings',
  'loses-budget',
  'loses-autoscaler',
  'scales',
  'rolls',
  'may-roll',
  'does-not-roll',
  'runs',
  'appears',
  'gains-budget',
  'gains-autoscaler',
] as const;

export interface WorkloadChange extends ObjectReference {
  readonly type: (typeof CHANGE_TYPES)[number];
  readonly unit: string;
  readonly environment: string;
  /** The rest of a sentence that starts with the workload's name. It quotes no setting's value. */
  readonly message: string;
  readonly repository?: string;
}

export interface NewOnlySummary {
  readonly against: string;
  /** The number of errors and warnings that the earlier version has too, in what was rendered. */
  readonly known: number;
  /** The number of releases that were not rendered, because the change does not touch them. */
  readonly untouched: number;
  readonly worse: readonly WorseVerdict[];
}

export interface WorseVerdict extends ObjectReference {
  readonly unit: string;
  readonly environment: string;
  readonly operation: Operation;
  /** A workload that is new has none. */
  readonly from?: Verdict;
  readonly to: Verdict;
  /** Whether a finding explains it. If not, the workload's `notes` do. */
  readonly hasFinding: boolean;
  readonly repository?: string;
}

/** Something that was not looked at. Entries that share a `reason` are listed together. */
export type UnseenEntry = Pick<Unseen, 'reason' | 'subject' | 'location'>;

export interface BaselineComparison {
  /** The findings that the baseline lists. They count for verdicts and adoption, not the exit code. */
  readonly known: readonly Finding[];
  /** The baseline's entries that are no longer found. */
  readonly fixed: readonly BaselineEntry[];
  /** The entries that were not found, and that stay because other flags may have made them. */
  readonly unconfirmed?: readonly BaselineEntry[];
}

export interface BaselineEntry {
  readonly rule: string;
  readonly severity: Severity;
  readonly object: ObjectReference;
  readonly file: string;
  readonly message: string;
  /** The entry's repository, if several were checked. */
  readonly repository?: string;
  /** The other files that the finding rests on. */
  readonly related?: readonly string[];
  /** The units that have the finding, unless that is a single one which holds all those files. */
  readonly units?: readonly string[];
  /** The finding's `fault`. Older entries lack it, and the fields below. */
  readonly fault?: string;
  /** The affected workloads, unless that is just the object. */
  readonly workloads?: readonly ObjectReference[];
  /** What the rule reads and did without, such as "image". */
  readonly unseen?: readonly string[];
  /** The flags that bore on the finding. If this is absent they are unknown, which is not the same as none. */
  readonly made?: RunFlags & {
    /** The `folder` of a saved result that was made elsewhere. */
    readonly folder?: string;
    /** The chart's `digest`. */
    readonly chart?: string;
  };
  /** Whether it replaced an entry of unknown flags, and so applies with any `--values` or `--context`, as that did. */
  readonly isInherited?: boolean;
  /** For a finding about an upgrade, the version that it was to. */
  readonly targetVersion?: string;
}

export interface ObjectReference {
  readonly kind: string;
  /** Empty for what belongs to the whole cluster. */
  readonly namespace: string;
  readonly name: string;
}

/** A source line, with the part that is meant. */
export interface Excerpt {
  readonly text: string;
  /** Where the part starts, counted from 0 in UTF-16 code units of `text`. */
  readonly start: number;
  readonly length: number;
  /** For a mapping or a list: what it holds once it is rendered, as lines of YAML that are not those of the file. */
  readonly entries?: readonly string[];
}

export interface RelatedLocation {
  readonly message: string;
  readonly location: Location;
  readonly excerpt?: Excerpt;
  /** For a chart: the template behind a finding that points elsewhere, or a value that a template prints. */
  readonly role?: 'template' | 'value';
}

export interface Finding {
  readonly rule: string;
  readonly severity: Severity;
  readonly operation: Operation;
  /** Every operation that it breaks, which includes `operation`. */
  readonly operations: readonly Operation[];
  readonly message: string;
  readonly object: ObjectReference;
  /** Tells apart the faults that the rule can find in the object. Compare it, but do not parse it. */
  readonly fault?: string;
  readonly location: Location;
  /** What the line at `location` contributes. */
  readonly label: string;
  readonly excerpt?: Excerpt;
  readonly related: readonly RelatedLocation[];
  /** For a finding about the stop signal: the processes from PID 1 down. */
  readonly processes?: readonly ProcessStep[];
  readonly detail?: string;
  readonly help: string;
  /** The kind of fix that it has. It is absent if there is none, or if `fix` was tried and did not make it. */
  readonly fix?: FixSafety;
  /** Whether that fix was made in memory, and so is sure to be made by `fix`. */
  readonly isFixConfirmed?: boolean;
  /**
   * Names a finding that has a kind of fix, for `fix --finding` in the folder where it was checked. It
   * outlasts moved lines. Findings of two repositories can share one.
   */
  readonly id?: string;
  /** The units that have the finding. One in a shared base is given once, for all its overlays. */
  readonly units: readonly string[];
  /** The environments of those units, where something deploys them or a values file names one. */
  readonly environments?: readonly string[];
  /** The workloads whose operation the finding affects. */
  readonly workloads: readonly ObjectReference[];
  /** The owners of the finding's workloads, or else of its file. */
  readonly owners: readonly string[];
  /** The repository that it comes from, in a result merged from several. */
  readonly repository?: string;
  /** For a finding that several units share: how it reads in each. Its own words are those of the first. */
  readonly occurrences?: readonly Occurrence[];
}

/** The words and lines that are absent are the same as the finding's. */
export type Occurrence = Pick<
  Finding,
  'object' | 'units' | 'environments' | 'workloads' | 'owners'
> &
  Partial<Pick<Finding, 'message' | 'label' | 'excerpt' | 'related' | 'detail' | 'help'>>;

export interface IgnoredFinding {
  readonly rule: string;
  readonly object: ObjectReference;
  readonly location: Location;
  readonly reason: string;
}

/**
 * How a workload fares in an operation. The first that holds counts: an error breaks it, a warning can,
 * it means nothing for this workload, the workload is down for a while by design, a rule lacked what it
 * reads, or every rule that applies could look and found nothing.
 */
export const VERDICTS = ['fails', 'at-risk', 'not-applicable', 'down', 'unseen', 'clear'] as const;
export type Verdict = (typeof VERDICTS)[number];

/** Explains verdicts that no finding explains. */
export interface VerdictNote {
  readonly verdict: 'at-risk' | 'down' | 'unseen';
  /** The operations that have this verdict. There are none if worse verdicts cover it. */
  readonly operations: readonly Operation[];
  /** A sentence that is the same for every workload with this cause, so that reports can list them under it. */
  readonly reason: string;
  /** What is particular to this workload, such as its image or its placeholders. */
  readonly detail?: string;
  /** What would settle it. */
  readonly remedy: string;
}

/** How much of the input was read. */
export interface Coverage {
  /** Charts, overlays, and the releases that objects such as a HelmRelease stand for. */
  readonly releases: { readonly rendered: number; readonly total: number };
  /** A container is read once we know what each of its programs does. */
  readonly containers: { readonly read: number; readonly total: number };
}

export interface WorkloadResult extends ObjectReference {
  readonly unit: string;
  /** The cluster that it runs in, named after that cluster, a folder or a values file. A result that the first release saved has none. */
  readonly environment?: string;
  /** Whether something deploys it there, or a values file names it. Otherwise the name is only that of its unit. */
  readonly isEnvironmentDeclared?: boolean;
  /** What was not seen, such as "nodes", "image", and the resources that a cluster did not list. */
  readonly unseen: readonly string[];
  readonly verdicts: Readonly<Record<Operation, Verdict>>;
  readonly notes: readonly VerdictNote[];
  /** The owner, from the workload's label, CODEOWNERS or its namespace. */
  readonly owner: string;
  /** The repository that it comes from, in a result merged from several. */
  readonly repository?: string;
  /** The rule scopes that the workload is in, such as "serving". */
  readonly scopes: readonly string[];
  /** The rules that fire on the workload, including those whose findings are ignored. */
  readonly failing: readonly string[];
  /** In a merged result, the rules that ran on other repositories and not on this workload. */
  readonly unchecked?: readonly string[];
}
