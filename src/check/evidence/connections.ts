import type { InspectedUnit } from '../../inventory/containers.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { demandOf } from '../../rules/peak/connections/demand.ts';
import type { Lack } from './lack.ts';

/** The smallest managed databases take about this many connections, so fewer fit any database. */
const ALWAYS_FITS = 25;

const UNKNOWN_LIMIT: Lack = {
  needs: ['connections'],
  reason: 'It keeps a pool of connections to a database whose max_connections is not known',
  remedy: 'Describe the database under databases in seatrial.yaml',
};

const UNKNOWN_DEMAND: Lack = {
  needs: ['connections'],
  reason: 'How many connections are opened to its database is not known',
  remedy: 'Give each pool a fixed size, in the source or in a variable such as DB_POOL_SIZE',
};

const UNKNOWN_POOLS: Lack = {
  needs: ['connections'],
  reason: 'How many connections this pooler opens to its database is not known',
  remedy: 'For PgBouncer, check the ConfigMap of its pgbouncer.ini together with the workload',
};

const UNKNOWN_AGE: Lack = {
  needs: ['connections'],
  reason: 'Whether its gRPC server limits the age of connections is not known',
  remedy: 'Set the age where the server is made',
};

/** Finds the workloads whose connections, to a database or from gRPC clients, could not be judged. */
export function lacksOfConnections(unit: InspectedUnit): Map<Workload, Lack> {
  const { byDatabase, unplaced, unreadPoolers } = demandOf(unit);
  const lacks = new Map<Workload, Lack>();
  for (const { inspected, program } of unit.images.programs()) {
    const { workload } = inspected;
    const grpc = program.facts?.grpc;
    if (
      workload &&
      grpc &&
      grpc.limitsAge === undefined &&
      unit.inventory.scaleOf(workload).autoscaler
    )
      lacks.set(workload, UNKNOWN_AGE);
  }
  for (const pooler of unreadPoolers) lacks.set(pooler, UNKNOWN_POOLS);
  for (const { workload, isExact, most = 0 } of unplaced)
    if (!isExact || most > ALWAYS_FITS) lacks.set(workload, UNKNOWN_LIMIT);
  for (const [{ limit, servers }, clients] of byDatabase) {
    const isExact = clients.every((each) => each.isExact);
    const lack =
      limit && servers !== undefined ? (isExact ? undefined : UNKNOWN_DEMAND) : UNKNOWN_LIMIT;
    if (lack) for (const { workload } of clients) lacks.set(workload, lack);
  }
  return lacks;
}
