import { getOrCreate } from '../../../base/collections.ts';
import type { InspectedUnit } from '../../../inventory/containers.ts';
import type { DescribedDatabase } from '../../../inventory/described-database.ts';
import { type KubeObject, titleOf } from '../../../kube/objects/object.ts';
import type { Workload } from '../../../kube/workloads/workload.ts';
import {
  CONNECTION_LIMITS,
  type ConnectionLimit,
  isPooler,
  OPERATED_DATABASES,
  OPERATED_POOLERS,
} from '../../../products/connection-limits.ts';
import { productOf } from '../../../products/products.ts';
import {
  chosenSize,
  defaultSize,
  type Engine,
  type PoolSize,
} from '../../../servers/connections.ts';
import { limitOf } from './limit.ts';

export interface Database {
  readonly title: string;
  readonly engine: Engine;
  /** The error that a client gets once the database is full. */
  readonly refusal: string | undefined;
  /** The `max_connections` of one server, if it is known. */
  readonly limit: PoolSize | undefined;
  /** How many servers may share the connections. */
  readonly servers: number | undefined;
  /** A database that only the settings describe has no object. */
  readonly object?: KubeObject;
  readonly described?: DescribedDatabase;
}

/** The databases of an environment, and the poolers that may stand before them. */
export interface Databases {
  readonly all: readonly Database[];
  /** What each Service leads to, by NAME.NAMESPACE. */
  readonly byService: ReadonlyMap<string, Database | 'pooler'>;
  readonly namespacesWithPooler: ReadonlySet<string>;
  /** The workloads that run a database or a pooler, and so have no application's pool. */
  readonly servers: ReadonlySet<Workload>;
}

export function databasesOf(unit: InspectedUnit): Databases {
  const { inventory } = unit;
  const all = (unit.databases ?? []).map(databaseDescribedBy);
  const byService = new Map<string, Database | 'pooler'>();
  const namespacesWithPooler = new Set<string>();
  const servers = new Set<Workload>();
  const add = (target: Database | 'pooler', namespace: string, services: readonly string[]) => {
    if (target === 'pooler') namespacesWithPooler.add(namespace);
    else all.push(target);
    for (const name of services) byService.set(`${name}.${namespace}`, target);
  };

  const roles = new Map<string, ConnectionLimit | 'pooler' | undefined>();
  for (const workload of inventory.workloads) {
    const target = workload.isLongRunning ? targetIn(workload, unit, roles) : undefined;
    if (!target) continue;
    servers.add(workload);
    const services = inventory.servicesOf(workload).map(({ object }) => object.name);
    add(target, workload.pod.namespace, services);
  }
  for (const { type, product, limitPath, serviceSuffix, hasDefault } of OPERATED_DATABASES) {
    const known = CONNECTION_LIMITS[product];
    if (!known) continue;
    for (const object of inventory.ofType(type)) {
      const field = object.field.get(...limitPath);
      const byDefault = hasDefault
        ? defaultSize(known.byDefault, object.field.get('kind'))
        : undefined;
      const limit = field.isSet ? chosenSize(Number(field.value), field) : byDefault;
      const database = { ...known, title: titleOf(object), limit, servers: 1, object };
      add(database, object.namespace, [`${object.name}${serviceSuffix}`]);
    }
  }
  for (const { name, namespace } of inventory.ofType(...OPERATED_POOLERS))
    add('pooler', namespace, [name]);
  return { all, byService, namespacesWithPooler, servers };
}

function databaseDescribedBy(described: DescribedDatabase): Database {
  const { name, engine, maxConnections } = described;
  return {
    title: `the database ${name}`,
    engine,
    refusal: CONNECTION_LIMITS[engine]?.refusal,
    limit: chosenSize(maxConnections.count(), maxConnections),
    servers: 1,
    described,
  };
}

function databaseRoleOf(image: string): ConnectionLimit | 'pooler' | undefined {
  const product = productOf(image);
  if (product) return CONNECTION_LIMITS[product.name];
  return isPooler(image) ? 'pooler' : undefined;
}

/** @param roles What is known of each image so far. */
function targetIn(
  workload: Workload,
  unit: InspectedUnit,
  roles: Map<string, ConnectionLimit | 'pooler' | undefined>,
): Database | 'pooler' | undefined {
  const { pod, object } = workload;
  let database: Database | undefined;
  for (const container of pod.containers) {
    const role = getOrCreate(roles, container.image, () => databaseRoleOf(container.image));
    if (role === 'pooler') return role;
    if (!role || container.role !== 'main') continue;
    // The image of a database also serves for its tools, in a pod that no Service leads to.
    if (container.field.get('command').isSet && unit.inventory.servicesOf(workload).length === 0)
      continue;
    database ??= {
      ...role,
      title: titleOf(object),
      limit: limitOf(role, container, pod, unit),
      servers: unit.inventory.scaleOf(workload).ceiling,
      object,
    };
  }
  return database;
}
