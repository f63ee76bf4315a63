import { remembered } from '../base/collections.ts';
import { parseImageReference } from '../kube/objects/image-reference.ts';

/** Who packaged a product. Paths, variables and defaults differ between them. */
export type Packaging = 'upstream' | 'bitnami';

/** The last parts of the repositories under which each product is published, also by mirrors. */
const IMAGE_NAMES = {
  postgresql: /^(postgres|postgresql(-repmgr)?|postgis|pgvector|timescaledb)$/,
  mysql: /^(mysql(-server)?|percona-(server|xtradb-cluster))$/,
  mariadb: /^mariadb(-galera)?$/,
  mongodb: /^(mongo|mongodb(-sharded|-community-server)?|percona-server-mongodb)$/,
  redis: /^(redis|valkey)(-cluster)?$/,
  keycloak: /^keycloak$/,
  n8n: /^n8n$/,
  patroni: /^(patroni|spilo(-\d+)?)$/,
  memcached: /^memcached$/,
  elasticsearch: /^elasticsearch(-oss)?$/,
  opensearch: /^opensearch$/,
  kafka: /^(cp-)?kafka$/,
  zookeeper: /^(cp-)?zookeeper$/,
  rabbitmq: /^rabbitmq$/,
  cassandra: /^cassandra$/,
  cockroachdb: /^cockroach$/,
  etcd: /^etcd$/,
  minio: /^minio$/,
  clickhouse: /^clickhouse(-server)?$/,
  influxdb: /^influxdb$/,
  neo4j: /^neo4j$/,
  couchdb: /^couchdb$/,
  sqlserver: /^(mssql-server(-linux)?|azure-sql-edge)$/,
  prometheus: /^prometheus$/,
  victoriametrics: /^victoria-metrics$/,
  grafana: /^grafana(-oss|-enterprise)?$/,
  solr: /^solr$/,
  jenkins: /^jenkins$/,
  consul: /^consul$/,
  vault: /^(vault|openbao)$/,
  nats: /^nats$/,
  qdrant: /^qdrant$/,
  scylladb: /^scylla(db)?$/,
  gitea: /^(gitea|forgejo)$/,
  nexus: /^nexus3$/,
  coredns: /^coredns$/,
  fireflyiii: /^fireflyiii-core$/,
  vaultwarden: /^vaultwarden(-server)?$/,
  ghost: /^ghost$/,
  pocketid: /^pocket-id$/,
  uptimekuma: /^uptime-kuma$/,
} as const satisfies Record<string, RegExp>;

export type ProductName = keyof typeof IMAGE_NAMES;

/** A well-known program that a vendor's image holds. The tables beside this file say what is known of each. */
export interface Product {
  readonly name: ProductName;
  readonly packaging: Packaging;
  readonly tag: string | undefined;
}

export const productOf = remembered((image): Product | undefined => {
  const { repository, name: imageName, tag } = parseImageReference(image);
  // A last part such as that of mssql/server says nothing without the one before it.
  const lastPart = /^(server|core)$/.test(imageName)
    ? repository.split('/').slice(-2).join('-')
    : imageName;
  if (!ANY_NAME.test(lastPart)) return undefined;
  const name = NAMES.find((each) => IMAGE_NAMES[each].test(lastPart));
  const packaging = /(^|\/)bitnami(legacy|secure)?\//.test(repository) ? 'bitnami' : 'upstream';
  return name && { name, packaging, tag };
});

const NAMES = Object.keys(IMAGE_NAMES).filter((name): name is ProductName => name in IMAGE_NAMES);
/** Most images are no product's, and one search tells that sooner than forty do. */
const ANY_NAME = new RegExp(NAMES.map((name) => IMAGE_NAMES[name].source).join('|'));
