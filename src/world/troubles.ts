export interface WorkloadReference {
  /** KIND/NAME of the top owner. */
  readonly workload: string;
  readonly namespace: string;
}

export function referenceTo(
  owner: Record<'kind' | 'namespace' | 'name', string>,
): WorkloadReference {
  return { workload: `${owner.kind}/${owner.name}`, namespace: owner.namespace };
}

export interface Trouble extends WorkloadReference {
  readonly reason: string;
}

export interface Sureness {
  /** Whether its cause proves it, whatever the scheduler and the controllers choose. */
  readonly certain: boolean;
  /** Whether every trial showed it, and it rests on nothing unknown. What is certain is likely too. */
  readonly likely: boolean;
}

export interface Blocked extends Trouble, Sureness {
  readonly nodes: readonly string[];
  readonly budgets?: readonly string[];
  /** What Kubernetes itself says. */
  readonly message?: string;
  readonly help: string;
}

export interface Unschedulable extends Trouble, Sureness {
  readonly pods: number;
  /** Whether the workload already had a Pending pod before the operation. */
  readonly wasPending: boolean;
  /** Why each node rejects the pod. Nodes with the same reason are grouped. */
  readonly obstacles: readonly { readonly reason: string; readonly nodes: readonly string[] }[];
  readonly help: string;
}

export interface Downtime extends WorkloadReference {
  readonly readyBefore: number;
  readonly fewestReady: number;
  readonly readyAfter: number;
}

/** A change to make. Its parts stay apart, so that one remedy for many objects can be said once. */
export interface Advice {
  /** The title of what to change, which need not be the workload that is in trouble. */
  readonly target: string;
  readonly remedy: string;
}

export interface Blocker extends Omit<Blocked, keyof Sureness | 'help'> {
  readonly help: Advice;
  /** Whether its cause alone shows that no order of events avoids it. */
  readonly isInevitable?: boolean;
}

/** Formats a title such as "Deployment shop/web", leaving out the default namespace. */
export function titleOfWorkload({ workload, namespace }: WorkloadReference): string {
  return workload.replace(
    '/',
    namespace === 'default' || namespace === '' ? ' ' : ` ${namespace}/`,
  );
}

export function keyOf({ namespace, workload }: WorkloadReference): string {
  return `${namespace}/${workload}`;
}
