import type { Socket } from 'node:net';

/** How the replicas of a command are kept apart. */
export interface NetworkChoice {
  /**
   * With `told`, they share this machine's network and each is told its own ports. With `own`, each
   * has a network namespace. With `fixed`, only one runs, on the ports that it insists on.
   */
  readonly type: 'told' | 'own' | 'fixed';
  /** The ports that the command was seen to take without being told. */
  readonly fixedPorts: readonly number[];
  /** Whether it takes $PORT besides, so that none of those is the port for its traffic. */
  readonly readsPort?: boolean;
}

/** The network of one replica of a command. */
export interface PodNetwork {
  /** For each port of the manifest, the one that the command listens on. */
  readonly ports: ReadonlyMap<number, number>;
  /** What runs a command in this network. */
  readonly prefix: readonly string[];
  /** Connects to a port that the command listens on. */
  connect(port: number, hosts: readonly string[]): Promise<Socket>;
  release(): void;
}
