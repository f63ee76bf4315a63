import type { Provider } from '../kube/nodes/node-pool.ts';

/** How a provider rolls a pool, with its default settings. */
export interface UpgradeProcedure {
  readonly name: string;
  /** How many new nodes it adds before the first drain. */
  surge(zones: number): number;
  /** Whether it cordons every old node at the start, so that no pod is moved twice. */
  readonly cordonsAllFirst: boolean;
  readonly drainLimitSeconds: number;
  /** How long it waits between a drain and removing the node. */
  readonly pauseSeconds: number;
  /** The provider's error for a drain that times out, or `undefined` if it deletes the pods. */
  readonly failure: string | undefined;
}

export const PROCEDURES: Readonly<Record<Provider, UpgradeProcedure>> = {
  eks: {
    name: 'EKS',
    surge: (zones) => 2 * zones,
    cordonsAllFirst: true,
    drainLimitSeconds: 15 * 60,
    pauseSeconds: 60,
    failure: 'PodEvictionFailure',
  },
  gke: {
    name: 'GKE',
    surge: () => 1,
    cordonsAllFirst: false,
    drainLimitSeconds: 60 * 60,
    pauseSeconds: 0,
    failure: undefined,
  },
  aks: {
    name: 'AKS',
    surge: () => 1,
    cordonsAllFirst: false,
    drainLimitSeconds: 30 * 60,
    pauseSeconds: 0,
    failure: 'UpgradeFailed',
  },
  kops: {
    name: 'kOps',
    surge: () => 1,
    cordonsAllFirst: false,
    drainLimitSeconds: 15 * 60,
    pauseSeconds: 5,
    failure: 'a drain timeout',
  },
};
