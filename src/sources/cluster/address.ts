/** Which cluster. With neither, it is the one that kubectl itself would use. */
export interface ClusterAddress {
  readonly context?: string | undefined;
  readonly kubeconfig?: string | undefined;
}

export interface ClusterReading extends ClusterAddress {
  readonly namespace?: string | undefined;
  readonly cwd: string;
  /** ConfigMaps are needed only to look inside containers. */
  readonly withSettings: boolean;
}
