// The browser's script is compiled against this file too, so it imports nothing.

export type Severity = 'error' | 'warning' | 'advice';
export type Verdict = 'fails' | 'at-risk' | 'not-applicable' | 'down' | 'unseen' | 'clear';

/** Each code is one character, since every workload has one for every rule. */
export const STANDING_CODES = { complying: 'c', failing: 'f', unseen: 'u' } as const;

/** What the page of a check is drawn from. */
export interface CheckPage {
  readonly title: string;
  readonly versions: string;
  /** The sentence that says how much was read. */
  readonly coverage?: string;
  readonly hasAdvice: boolean;
  readonly hasBaseline: boolean;
  readonly operations: readonly string[];
  readonly rules: readonly RuleEntry[];
  /** The workloads, worst first. */
  readonly workloads: readonly WorkloadEntry[];
  readonly findings: readonly FindingEntry[];
  readonly causes: readonly CauseEntry[];
  readonly comparison?: Comparison;
  readonly fixed: readonly Remark[];
  readonly ignored: readonly Remark[];
  readonly problems: readonly Remark[];
  readonly unseen: readonly Remark[];
  readonly dockerfiles: readonly Remark[];
  /** The runs of the history, oldest first. */
  readonly runs: readonly RunEntry[];
}

export interface RuleEntry {
  readonly id: string;
  readonly operations: readonly string[];
  readonly what?: string;
  readonly why?: string;
  readonly fixNote?: string;
  readonly isOnlyAdvice: boolean;
  /** Whether `--adoption` names the rule. */
  readonly isTracked: boolean;
}

export interface WorkloadEntry {
  /** Identifies the workload in links, and stays the same in later reports. */
  readonly id: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly unit: string;
  /** The environment is absent if nothing deploys the unit, and its place names no environment. */
  readonly environment?: string;
  readonly owner: string;
  readonly repository?: string;
  readonly unseen: readonly string[];
  /** One verdict for each of the page's `operations`. */
  readonly verdicts: readonly Verdict[];
  readonly notes: readonly NoteEntry[];
  /** One of STANDING_CODES for each of the page's `rules`, or "-" where it does not apply. */
  readonly standings: string;
}

/** Explains verdicts that no finding explains. Many workloads share one. */
export interface CauseEntry {
  readonly verdict: Verdict;
  readonly reason: string;
  readonly remedy: string;
}

export interface NoteEntry {
  /** A position in the page's `causes`. */
  readonly cause: number;
  readonly operations: readonly string[];
  readonly detail?: string;
}

/** Where a finding holds. Its words and lines are given only if they differ from the finding's own. */
export interface Occurrence {
  readonly object: string;
  readonly namespaces: readonly string[];
  readonly owners: readonly string[];
  readonly units: readonly string[];
  readonly environments: readonly string[];
  /** Positions in the page's `workloads`. */
  readonly workloads: readonly number[];
  readonly message?: string;
  /** The line at fault, and then the related lines. */
  readonly lines?: readonly SourceLine[];
  readonly detail?: string;
  readonly help?: string;
}

export interface FindingEntry extends Occurrence {
  readonly rule: string;
  readonly severity: Severity;
  /** The finding's own operation, and then any other that it affects. */
  readonly operations: readonly string[];
  readonly message: string;
  readonly repository?: string;
  readonly lines: readonly SourceLine[];
  readonly processes?: readonly { readonly command: string; readonly stopsSignal: boolean }[];
  readonly help: string;
  /** The kind of fix, but only if `seatrial fix` is sure to make it. */
  readonly fix?: 'safe' | 'unsafe';
  /** The command that mends this finding alone or, without `fix`, shows whether it can. */
  readonly fixCommand?: string;
  /** Whether the baseline lists the finding. */
  readonly isKnown: boolean;
  /** For a finding that several units share: how it reads in each. */
  readonly occurrences?: readonly Occurrence[];
  /** For a finding that is narrowed to a view: how many workloads outside that view have it too. */
  readonly elsewhere?: number;
}

export interface SourceLine {
  readonly place: string;
  readonly label: string;
  readonly excerpt?: {
    readonly text: string;
    readonly start: number;
    readonly length: number;
    /** What a marked mapping or list holds, indented to stand below the line. */
    readonly entries?: readonly string[];
  };
}

/** What `--against` found. */
export interface Comparison {
  /** The comparison with the earlier version, if the report has only what is new or worse. */
  readonly newOnly?: { readonly against: string; readonly note: string };
  readonly changes: readonly ChangeEntry[];
  readonly worse: readonly ChangeEntry[];
}

export interface ChangeEntry {
  readonly name: string;
  readonly namespace: string;
  readonly environment?: string;
  readonly unit: string;
  readonly repository?: string;
  /** A position in the page's `workloads`. A workload that goes has none. */
  readonly workload?: number;
  readonly text: string;
}

export interface Remark {
  readonly text: string;
  readonly places: readonly string[];
}

export interface RunEntry extends RunCounts {
  readonly at: string;
  readonly isPartial: boolean;
  /** Whether this run can be compared with the last run, because neither hides what the other saw. */
  readonly isComparable: boolean;
  readonly owners: readonly (readonly [owner: string, counts: RunCounts])[];
}

export interface RunCounts {
  readonly errors: number;
  readonly warnings: number;
  /** The number of workloads on which each rule fires. */
  readonly failing: Readonly<Record<string, number>>;
}
