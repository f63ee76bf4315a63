import { append, groupBy, unique } from '../../../base/collections.ts';
import { isPlaceholder } from '../../../base/placeholder.ts';
import { matchesShellPattern } from '../../../base/wildcard.ts';
import type { InspectedContainers, InspectedUnit } from '../../../inventory/containers.ts';
import type { Inventory } from '../../../inventory/inventory.ts';
import type { Workload } from '../../../kube/workloads/workload.ts';
import { isPooler } from '../../../products/connection-limits.ts';
import { type Client, clientsOf, mayBeAlike, poolerClientsOf } from './clients.ts';
import { type Database, type Databases, databasesOf } from './databases.ts';

/** Who connects to each database of an environment. */
export interface Demand {
  /** Whether the input has a database, or may have one. */
  readonly hasDatabases: boolean;
  readonly byDatabase: ReadonlyMap<Database, readonly Client[]>;
  /** The clients whose database is not in the input, or could be one of several. */
  readonly unplaced: readonly Client[];
  /** The poolers in front of a database whose own pools could not be read. */
  readonly unreadPoolers: readonly Workload[];
  /** The workloads that have a pool. */
  readonly clients: ReadonlySet<Workload>;
}

const demands = new WeakMap<Inventory, { images: InspectedContainers; demand: Demand }>();

/** Returns who connects to each database. The rule and the verdicts both ask, so it is worked out once. */
export function demandOf(unit: InspectedUnit): Demand {
  const earlier = demands.get(unit.inventory);
  if (earlier?.images === unit.images) return earlier.demand;
  const demand = workOutDemand(unit);
  demands.set(unit.inventory, { images: unit.images, demand });
  return demand;
}

function workOutDemand(unit: InspectedUnit): Demand {
  const { inventory, images } = unit;
  const databases = databasesOf(unit);
  const hasDatabases = databases.all.length > 0 || inventory.workloads.some(mayBeDatabase);
  const byNamespace = groupBy(databases.all, ({ object }) => object?.namespace);
  const placed = new Map<Database, Client[]>();
  const unplaced: Client[] = [];
  const unreadPoolers: Workload[] = [];
  const workloads = hasDatabases
    ? inventory.workloads
    : unique(images.all.flatMap(({ workload }) => workload ?? []));
  for (const workload of workloads) {
    if (!workload.isLongRunning || !inventory.hasPods(workload)) continue;
    const own = databases.servers.has(workload)
      ? poolerClientsOf(workload, unit)
      : clientsOf(workload, unit, hasDatabases);
    if (
      hasDatabases &&
      own.length === 0 &&
      workload.pod.containers.some(({ image }) => isPooler(image))
    )
      unreadPoolers.push(workload);
    for (const client of own) {
      const target = targetOf(client, databases, byNamespace);
      if (target === undefined) unplaced.push(client);
      else if (target !== 'pooler') append(placed, target, client);
    }
  }
  const byDatabase = new Map([...placed].map(([each, all]) => [each, largestOfEach(all)]));
  const clients = new Set([...placed.values(), unplaced].flat().map(({ workload }) => workload));
  for (const pooler of unreadPoolers) clients.add(pooler);
  return { hasDatabases, byDatabase, unplaced, unreadPoolers, clients };
}

function mayBeDatabase({ controller, pod }: Workload): boolean {
  return controller === 'stateful' && pod.containers.some(({ image }) => isPlaceholder(image));
}

/** A container's source may make its pool in several branches, so only the largest counts. */
function largestOfEach(clients: readonly Client[]): Client[] {
  const sorted = clients.toSorted((a, b) => (b.most ?? 0) - (a.most ?? 0));
  return [...groupBy(sorted, ({ container }) => container).values()].flatMap((each) =>
    each.slice(0, 1),
  );
}

/** @param byNamespace The databases of each namespace. Those of the settings have none. */
function targetOf(
  { workload, hosts, pool }: Client,
  { byService, namespacesWithPooler }: Databases,
  byNamespace: ReadonlyMap<string | undefined, readonly Database[]>,
): Database | 'pooler' | undefined {
  const { kind, name, namespace } = workload.object;
  const fits = (target: Database | 'pooler') =>
    target === 'pooler' || mayBeAlike(target.engine, pool.engine);
  const inSettings = (byNamespace.get(undefined) ?? []).filter(fits);
  const titles = [name, `${kind}/${name}`, `${namespace}/${kind}/${name}`];
  const described = inSettings.find(
    (each) =>
      matchesAny(titles, each.described?.workloads) || matchesAny(hosts, each.described?.hosts),
  );
  if (described) return described;

  const reached = unique(
    hosts.flatMap((host) =>
      servicesNamedBy(host, namespace).flatMap((key) => byService.get(key) ?? []),
    ),
  ).filter(fits);
  if (reached.includes('pooler')) return 'pooler';
  if (reached.length > 0) return onlyOf(reached);
  const open = inSettings.filter((each) => each.described?.workloads.length === 0);
  if (hosts.length > 0) return onlyOf(open.filter((each) => each.described?.hosts.length === 0));
  if (namespacesWithPooler.has(namespace)) return 'pooler';
  const near = byNamespace.get(namespace) ?? [];
  // Only two are needed to tell that there is more than one.
  const first = near.find(fits);
  return onlyOf(unique([...(first ? [first, near.findLast(fits) ?? first] : []), ...open]));
}

/** Returns the Services, as NAME.NAMESPACE, that a host may be. It may also be one pod of a headless one. */
function servicesNamedBy(host: string, namespace: string): string[] {
  const labels = host.replace(/\.svc(\..*)?$/, '').split('.');
  if (labels.length === 1) return [`${host}.${namespace}`];
  const ofPod = /-\d+$/.test(labels[0] ?? '') ? [labels[1], labels[2] ?? namespace] : [];
  return [labels.join('.'), ofPod.join('.')];
}

function matchesAny(texts: readonly string[], patterns: readonly string[] = []): boolean {
  return patterns.some((pattern) => texts.some((text) => matchesShellPattern(text, pattern)));
}

function onlyOf<Item>(items: readonly Item[]): Item | undefined {
  return items.length === 1 ? items[0] : undefined;
}
