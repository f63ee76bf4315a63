import type { RuleId } from '../rules/catalogue.ts';
import type { Cel } from './cel/syntax.ts';
import type { Kind } from './kinds.ts';

/** One of the objects that a guard looks at. The guard's expressions refer to it by `name`. */
export interface Role {
  readonly name: string;
  readonly kinds: readonly Kind[];
}

/** One fault as admission can see it: in the object being admitted, and at most one other. */
export interface Guard {
  readonly rule: RuleId;
  readonly subject: Role;
  /** The subject is compared with each object of this kind in its namespace, in turn. */
  readonly other?: { readonly name: string; readonly kind: Kind };
  /** A condition over the roles. It is tested on the old subject too, so that old faults pass. */
  readonly fault: Cel;
  /** A further condition. Unlike `fault`, it is only tested on the subject's new version. */
  readonly provided?: Cel;
  /** Whether the guard never denies, because an object that admission cannot see may excuse it. */
  readonly warnsOnly?: boolean;
  /** An expression over the roles that gives the message. */
  readonly message: Cel;
}

export type Fault = Omit<Guard, 'subject' | 'other'>;

/** Returns the guards for a subject that is admitted after the other object. */
export function against(subject: Role, other: Role, fault: Fault): Guard[] {
  return other.kinds.map((kind) => ({ ...fault, subject, other: { name: other.name, kind } }));
}

/** Returns the guards for a fault between two objects, whichever is admitted second. */
export function between(first: Role, second: Role, fault: Fault): Guard[] {
  return [...against(first, second, fault), ...against(second, first, fault)];
}

/** Returns a name that is unique among guards, and short enough to be a label value. */
export function nameOf({ rule, subject, other, warnsOnly }: Guard): string {
  const otherKind = other && (SHORT_NAMES[other.kind] ?? other.kind.toLowerCase());
  return ['seatrial', rule, subject.name, otherKind, warnsOnly && 'maybe']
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
