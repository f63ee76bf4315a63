import type { Written } from '../../../container/text.ts';
import type { InspectedUnit } from '../../../inventory/containers.ts';
import type { Scale } from '../../../inventory/inventory.ts';
import type { Container } from '../../../kube/pods/container.ts';
import { mostPodsInRollout } from '../../../kube/workloads/strategy.ts';
import type { Workload } from '../../../kube/workloads/workload.ts';
import { isPooler } from '../../../products/connection-limits.ts';
import { type Concurrency, type DatabasePool, defaultSize } from '../../../servers/connections.ts';
import type { Program } from '../../../servers/program.ts';
import { pgbouncerPoolsOf } from './pgbouncer.ts';
import { databaseVariablesOf } from './variables.ts';

/** One pool of one container, in all of the processes and pods that have it. */
export interface Client {
  readonly workload: Workload;
  readonly container: Container;
  readonly pool: DatabasePool;
  /** Whether it only passes on the queries of other clients. */
  readonly isPooler?: boolean;
  /** The hosts that the pool may connect to. The list is empty if the input does not show any. */
  readonly hosts: readonly string[];
  readonly scale: Scale;
  /** The most pods that run at once, which is in a rollout at full scale. */
  readonly pods: number | undefined;
  readonly processes: Written<number> | undefined;
  /** How many connections one process uses. It takes no more than it has threads. */
  readonly perProcess: number | undefined;
  /** The most connections in all. Where the processes are not known, it counts one. */
  readonly most: number | undefined;
  /** Whether each factor of `most` is known. */
  readonly isExact: boolean;
}

/** @param readsVariables Whether to look for pools that only variables show. */
export function clientsOf(
  workload: Workload,
  unit: InspectedUnit,
  readsVariables: boolean,
): Client[] {
  return workload.pod.containers.flatMap((container) => {
    if (container.role === 'init') return [];
    const programs = unit.images.of(container)?.programs ?? [];
    const pooling = programs.filter(({ facts }) => facts?.databasePools?.length);
    const hasVariables = container.field.get('env').isSet || container.field.get('envFrom').isSet;
    if (pooling.length === 0 && !(readsVariables && (hasVariables || programs.some(hidesPools))))
      return [];
    const variables = databaseVariablesOf(container, workload.pod, unit);
    const clientOf = (pool: DatabasePool, program: Program | undefined): Client => {
      const scale = unit.inventory.scaleOf(workload);
      const pods = scale.ceiling && mostPodsInRollout(workload.strategy, scale.ceiling);
      const concurrency = program && concurrencyOf(program);
      const processes = program?.facts ? concurrency?.processes : variables.processes;
      const perProcess = pool.size && Math.min(pool.size.value, concurrency?.threads ?? Infinity);
      const most = pods && perProcess && pods * Math.max(processes?.value ?? 1, 1) * perProcess;
      const named = variables.hosts.filter(({ engine }) => mayBeAlike(engine, pool.engine));
      return {
        workload,
        container,
        pool,
        hosts: pool.host === undefined ? named.map(({ host }) => host) : [pool.host],
        scale,
        pods,
        processes,
        perProcess,
        most,
        isExact: most !== undefined && (!concurrency || processes !== undefined),
      };
    };
    if (pooling.length === 0) {
      const server = programs.find(concurrencyOf);
      const isUnread = programs.some(hidesPools);
      const pool =
        variables.pool ??
        (server && variables.namesDatabase ? onePerThread(server) : undefined) ??
        (isUnread ? { at: container.field, engine: undefined, size: undefined } : undefined);
      return pool ? clientOf(pool, server) : [];
    }
    // Source often takes a size from the variables by a way that we cannot follow.
    return pooling.flatMap((program) =>
      (program.facts?.databasePools ?? []).map((pool) =>
        clientOf({ ...pool, size: pool.size ?? variables.pool?.size }, program),
      ),
    );
  });
}

/** Returns the pools that a workload's poolers keep to their databases. */
export function poolerClientsOf(workload: Workload, unit: InspectedUnit): Client[] {
  const scale = unit.inventory.scaleOf(workload);
  const pods = scale.ceiling && mostPodsInRollout(workload.strategy, scale.ceiling);
  return workload.pod.containers
    .filter(({ image }) => isPooler(image))
    .flatMap((container) =>
      pgbouncerPoolsOf(container, workload.pod, unit).map((pool) => {
        const perProcess = pool.size?.value;
        const most = pods && perProcess && pods * perProcess;
        const hosts = pool.host === undefined ? [] : [pool.host];
        const sums = { pods, processes: undefined, perProcess, most, isExact: most !== undefined };
        return { workload, container, pool, isPooler: true, hosts, scale, ...sums };
      }),
    );
}

/** Whether a server was read, but not the application in it, which may have any pool. */
function hidesPools({ facts }: Program): boolean {
  return facts?.concurrency !== undefined && facts.databasePools === undefined;
}

/** A server that does not tell its processes from its threads counts as one process for each worker. */
function concurrencyOf({ reader, facts }: Program): Concurrency | undefined {
  const workers = reader?.role === 'workers' ? facts?.pools[0] : undefined;
  return facts?.concurrency ?? (workers && { processes: workers.workers, threads: 1 });
}

/** PHP and Django have no pool, and each of their threads connects for itself. */
function onePerThread(server: Program): DatabasePool | undefined {
  const { processes, threads } = concurrencyOf(server) ?? {};
  if (!processes || !threads) return undefined;
  return { at: processes.at, engine: undefined, size: defaultSize(threads, processes.at) };
}

export function mayBeAlike<Value>(a: Value | undefined, b: Value | undefined): boolean {
  return a === undefined || b === undefined || a === b;
}
