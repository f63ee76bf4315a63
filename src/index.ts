export { SeatrialValidation, type SeatrialValidationProps } from './cdk8s/validation.ts';
export { check } from './fix/confirmed-check.ts';
export { exitCodeOf, type FailOn } from './check/exit-code.ts';
export { exitCodeOfSimulation, type SimulationFailOn } from './simulate/exit-code.ts';
export type { CheckOptions, InputOptions } from './workspace/options.ts';
export type {
  BaselineComparison,
  BaselineEntry,
  CheckResult,
  Coverage,
  Excerpt,
  Finding,
  IgnoredFinding,
  NewOnlySummary,
  ObjectReference,
  Occurrence,
  RelatedLocation,
  ReleaseOrigin,
  RunFlags,
  RunRecord,
  UnseenEntry,
  Verdict,
  VerdictNote,
  WorkloadChange,
  WorkloadResult,
  WorseVerdict,
} from './check/result.ts';
export { simulate, type SimulateOptions } from './simulate/simulate.ts';
export {
  snapshot,
  type SnapshotOptions,
  type SnapshotSummary,
} from './sources/cluster/snapshot.ts';
export type { SimulationResult } from './simulate/result.ts';
export type { Lane, Step } from './world/timeline.ts';
export type { Blocked, Downtime, Trouble, Unschedulable } from './world/troubles.ts';
export { fix, type FixOptions } from './fix/fix.ts';
export type { ChangedFile, Fixed, FixResult, Left } from './fix/result.ts';
export { mergeResults } from './check/merge.ts';
export { type Adoption, adoptionOf, type OwnerAdoption, type Standing } from './track/adoption.ts';
export { type BaselineOptions, withBaseline } from './track/baseline.ts';
export { migrate } from './migrate/migrate.ts';
export type { MigrateOptions } from './migrate/options.ts';
export type { MigrationResult, MigrationStep } from './migrate/result.ts';
export { drill } from './drill/drill.ts';
export type { DrillOptions } from './drill/options.ts';
export type { Diagnosis, DrillEvent, DrillProgress, DrillResult, Loss } from './drill/result.ts';
export { policy, type PolicyResult } from './policy/policy.ts';
export type { PolicyAction, PolicyEngine, PolicyOptions } from './policy/options.ts';

export type { Progress } from './sources/context.ts';
export type { ImageMatch } from './sources/images/dockerfiles.ts';
export type { RuleId } from './rules/catalogue.ts';
export type { FixSafety, Operation, ProcessStep, Severity } from './rules/rule.ts';
export { InputError, type Problem } from './base/problem.ts';
export type { Location } from './base/source-file.ts';
