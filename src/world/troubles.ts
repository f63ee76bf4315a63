export interface WorkloadReference {
  /** KIND/NAME of the top owner. */
  readonly workload: string;
  readonly namespace: string;
}

export interface Trouble extends WorkloadReference {
  readonly reason: string;
}

export interface Blocked extends Trouble {
  /** It is so under every choice that was tried. */
  readonly certain: boolean;
  readonly nodes: readonly string[];
  readonly budgets?: readonly string[];
  /** What Kubernetes itself says. */
  readonly message?: string;
  readonly help: string;
}

export interface Unschedulable extends Trouble {
  readonly certain: boolean;
  readonly pods: number;
  /** It had a Pending pod before the operation too. */
  readonly wasPending: boolean;
  /** Why on each node, with like nodes together. */
  readonly obstacles: readonly { readonly reason: string; readonly nodes: readonly string[] }[];
  readonly help: string;
}

export interface Downtime extends WorkloadReference {
  readonly readyBefore: number;
  readonly fewestReady: number;
  readonly readyAfter: number;
}

export type Blocker = Omit<Blocked, 'certain'>;

/** "Deployment shop/web". The default namespace goes without saying. */
export function titleOfWorkload({ workload, namespace }: WorkloadReference): string {
  return workload.replace(
    '/',
    namespace === 'default' || namespace === '' ? ' ' : ` ${namespace}/`,
  );
}

export function keyOf({ namespace, workload }: WorkloadReference): string {
  return `${namespace}/${workload}`;
}
