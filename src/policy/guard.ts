import type { RuleId } from '../rules/catalogue.ts';
import type { Cel } from './cel/syntax.ts';
import type { Kind } from './kinds.ts';

/** One of the objects that a guard looks at. Its name is what the guard's expressions call it. */
export interface Role {
  readonly name: string;
  readonly kinds: readonly Kind[];
}

/** One fault as admission can see it: in the object that comes in, and at most one other. */
export interface Guard {
  readonly rule: RuleId;
  readonly subject: Role;
  /** Each object of this kind in the subject's namespace, in turn. */
  readonly other?: { readonly name: string; readonly kind: Kind };
  /** Over the roles. It is asked of the subject's old version too, to tell whether an update is to blame. */
  readonly fault: Cel;
  /** What must hold as well. Unlike the fault, it is asked only of the new version. */
  readonly provided?: Cel;
  /** An object that admission cannot see may make it harmless, so it is never denied. */
  readonly isDoubtful?: boolean;
  /** A string, over the roles. */
  readonly message: Cel;
}

export type Fault = Omit<Guard, 'subject' | 'other'>;

/** The guards for a subject that comes in after the other object. */
export function against(subject: Role, other: Role, fault: Fault): Guard[] {
  return other.kinds.map((kind) => ({ ...fault, subject, other: { name: other.name, kind } }));
}

/** The guards for a fault between two objects, whichever comes second. */
export function between(first: Role, second: Role, fault: Fault): Guard[] {
  return [...against(first, second, fault), ...against(second, first, fault)];
}

/** Unique among guards, and short enough to be a label value. */
export function nameOf({ rule, subject, other, isDoubtful }: Guard): string {
  const otherKind = other && (SHORT_NAMES[other.kind] ?? other.kind.toLowerCase());
  return ['seatrial', rule, subject.name, otherKind, isDoubtful && 'maybe']
    .filter(Boolean)
    .join('-');
}

const SHORT_NAMES: Partial<Record<Kind, string>> = {
  Deployment: 'deploy',
  StatefulSet: 'sts',
  DaemonSet: 'ds',
  PodDisruptionBudget: 'pdb',
  HorizontalPodAutoscaler: 'hpa',
  PersistentVolumeClaim: 'pvc',
};
