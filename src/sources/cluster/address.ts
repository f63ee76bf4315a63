/** Selects a cluster. With neither member, it is the one that kubectl itself would use. */
export interface ClusterAddress {
  readonly context?: string | undefined;
  readonly kubeconfig?: string | undefined;
}

export interface ClusterReading extends ClusterAddress {
  readonly namespace?: string | undefined;
  readonly cwd: string;
  /** Whether to list ConfigMaps too, which are needed only to inspect containers. */
  readonly withConfigMaps: boolean;
}
