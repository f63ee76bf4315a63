import { parseImageReference } from '../kube/objects/image-reference.ts';
import type { Packaging, Product, ProductName } from './products.ts';

/** Where one image of a product keeps its data, and the ways to move it. */
export interface DataLayout {
  /** The last part of the repository, where images of one product differ. */
  readonly image?: RegExp;
  /** Matches the repositories that have these defaults, where others publish under the same name. */
  readonly publishedAs?: RegExp;
  /** Matches the tags that the row holds for, where variants of one image differ. */
  readonly tag?: RegExp;
  /** The first and last major versions that the row holds for. */
  readonly majors?: readonly [number, number];
  /** The default. It is absent if the product writes only where it is told to. */
  readonly directory?: string;
  /** The default once the manifest replaces the image's arguments, if that is another. */
  readonly withOwnArguments?: string;
  /** Where the server itself writes if it is started without the image's scripts, which set `directory`. */
  readonly withoutScripts?: string;
  /** The paths that the image declares with VOLUME. */
  readonly volumes?: readonly string[];
  /** The image's entrypoint exits if the default is in force and something is mounted here. */
  readonly refusesMountAt?: string;
  /** Matches an argument that moves the directory. Its group, or else the next argument, is the path. */
  readonly flag?: RegExp;
  readonly variables?: readonly string[];
  /** Matches the key that moves it in a settings file. */
  readonly setting?: RegExp;
  /** Whether it reads a settings file only if an argument names one. */
  readonly needsSettingsNamed?: boolean;
  /** Matches an argument, a variable as NAME=value or a setting with which a pod holds no data. */
  readonly keepsNothingWith?: RegExp;
  /** It is set for a product that is often run as a cache, or filled again from elsewhere. */
  readonly isOftenDisposable?: boolean;
  /** Matches what shows that such a product is meant to keep its data all the same. */
  readonly persistsWith?: RegExp;
}

type Layouts = Partial<Record<Packaging, readonly DataLayout[]>>;

/** Describes a default directory, and the VOLUME that the image declares at or above it. */
const declared = (directory: string, volume = directory) => ({ directory, volumes: [volume] });

const POSTGRES = {
  flag: /^(?:-D(.+)?|(?:--|-c ?)?data[-_]directory=(.+))$/,
  variables: ['PGDATA'],
  setting: /data_directory/,
};
const OFFICIAL_POSTGRES = {
  ...POSTGRES,
  image: /^(postgres|postgis|pgvector|timescaledb)$/,
  publishedAs: /^(?!cgr\.dev|dhi\.io)/,
  needsSettingsNamed: true,
};
const MYSQL = { flag: /^--datadir(?:=(.+))?$/, setting: /datadir/ };
const MONGODB = {
  flag: /^--dbpath(?:=(.+))?$/,
  setting: /db[pP]ath/,
  keepsNothingWith: /_MODE=(mongos|arbiter)|inMemory/,
};
const REDIS = {
  flag: /^--dir(?:[= ](.+))?$/,
  setting: /dir/,
  keepsNothingWith: /--sentinel|^\s*sentinel monitor/m,
  isOftenDisposable: true,
  persistsWith: /appendonly\s+["']?yes/,
};
/** Coordinating and ingest nodes hold no data, and indexes are often built again from their source. */
const SEARCH = {
  flag: /^(?:-E)?path\.data=(.+)$/,
  variables: ['path.data', 'ES_SETTING_PATH_DATA'],
  setting: /(?:path\.)?data/,
  isOftenDisposable: true,
};
const KAFKA = { flag: /^log\.dirs?=(.+)$/, setting: /log\.dirs?/ };
const KAFKA_VARIABLES = ['KAFKA_LOG_DIRS', 'KAFKA_LOG_DIR'];
const RABBITMQ = {
  variables: ['RABBITMQ_MNESIA_DIR', 'RABBITMQ_MNESIA_BASE'],
  setting: /(?:RABBITMQ_)?MNESIA_(?:BASE|DIR)/,
  isOftenDisposable: true,
};
const CASSANDRA = { setting: /data_file_directories|workdir/ };
const ETCD = { flag: /^--?data-dir(?:=(.+))?$/, variables: ['ETCD_DATA_DIR'], setting: /data-dir/ };
const PROMETHEUS = {
  flag: /^--storage\.(?:tsdb|agent|local)\.path(?:=(.+))?$/,
  keepsNothingWith: /^--agent|enable-feature=.*agent/m,
  isOftenDisposable: true,
};
const GRAFANA = {
  variables: ['GF_DATABASE_PATH', 'GF_PATHS_DATA'],
  keepsNothingWith: /GF_DATABASE_(URL|HOST)=|^\s*(type|url)\s*=\s*(mysql|postgres)/m,
  isOftenDisposable: true,
};
const INFLUXDB_2 = {
  flag: /^--engine-path(?:=(.+))?$/,
  variables: ['INFLUXD_ENGINE_PATH'],
  setting: /engine-path/,
};
const CONSUL = { flag: /^--?data-dir(?:=(.+))?$/, setting: /data_dir/, isOftenDisposable: true };
const NATS = {
  flag: /^--?(?:sd|store_dir)(?:=(.+))?$/,
  setting: /store_?dir/,
  isOftenDisposable: true,
};

/**
 * The comment above each product names the repository of its upstream Dockerfile. Bitnami's paths are
 * those at which the charts in bitnami/charts mount their claims.
 */
const LAYOUTS: Partial<Record<ProductName, Layouts>> = {
  // docker-library/postgres. Its docker-entrypoint.sh has the refusal.
  postgresql: {
    upstream: [
      { ...OFFICIAL_POSTGRES, majors: [0, 17], ...declared('/var/lib/postgresql/data') },
      {
        ...OFFICIAL_POSTGRES,
        majors: [18, Infinity],
        ...declared('/var/lib/postgresql/MAJOR/docker', '/var/lib/postgresql'),
        refusesMountAt: '/var/lib/postgresql/data',
      },
    ],
    bitnami: [
      {
        ...POSTGRES,
        directory: '/bitnami/postgresql/data',
        variables: ['POSTGRESQL_DATA_DIR', 'PGDATA', 'POSTGRESQL_VOLUME_DIR'],
      },
    ],
  },
  // docker-library/mysql
  mysql: {
    upstream: [{ ...MYSQL, ...declared('/var/lib/mysql') }],
    bitnami: [{ ...MYSQL, directory: '/bitnami/mysql/data', variables: ['MYSQL_DATA_DIR'] }],
  },
  // MariaDB/mariadb-docker
  mariadb: {
    upstream: [{ ...MYSQL, image: /^mariadb$/, ...declared('/var/lib/mysql') }],
    bitnami: [{ ...MYSQL, directory: '/bitnami/mariadb/data', variables: ['MARIADB_DATA_DIR'] }],
  },
  // docker-library/mongo and percona/percona-docker
  mongodb: {
    upstream: [
      {
        ...MONGODB,
        image: /^(mongo(db-community-server)?|percona-server-mongodb)$/,
        ...declared('/data/db'),
        needsSettingsNamed: true,
      },
    ],
    bitnami: [{ ...MONGODB, directory: '/bitnami/mongodb/data', variables: ['MONGODB_DATA_DIR'] }],
  },
  // redis/docker-library-redis and valkey-io/valkey-container
  redis: {
    upstream: [{ ...REDIS, ...declared('/data'), needsSettingsNamed: true }],
    bitnami: ['redis', 'valkey'].map((name) => ({
      ...REDIS,
      image: new RegExp(`^${name}`),
      directory: `/bitnami/${name}/data`,
      variables: [`${name.toUpperCase()}_DATA_DIR`],
    })),
  },
  // elastic/dockerfiles
  elasticsearch: {
    upstream: [{ ...SEARCH, directory: '/usr/share/elasticsearch/data' }],
    bitnami: [
      {
        ...SEARCH,
        directory: '/bitnami/elasticsearch/data',
        variables: ['ELASTICSEARCH_DATA_DIR_LIST', 'ELASTICSEARCH_DATA_DIR'],
      },
    ],
  },
  // opensearch-project/opensearch-build
  opensearch: {
    upstream: [{ ...SEARCH, directory: '/usr/share/opensearch/data' }],
    bitnami: [
      {
        ...SEARCH,
        directory: '/bitnami/opensearch/data',
        variables: ['OPENSEARCH_DATA_DIR_LIST', 'OPENSEARCH_DATA_DIR'],
      },
    ],
  },
  // confluentinc/kafka-images, and docker/ in apache/kafka, whose default is not its VOLUME.
  kafka: {
    upstream: [
      { ...KAFKA, image: /^cp-/, ...declared('/var/lib/kafka/data'), variables: KAFKA_VARIABLES },
      {
        ...KAFKA,
        image: /^kafka$/,
        publishedAs: /apache\/kafka$/,
        ...declared('/tmp/kafka-logs', '/var/lib/kafka/data'),
        variables: KAFKA_VARIABLES,
      },
    ],
    bitnami: [{ ...KAFKA, directory: '/bitnami/kafka/data', variables: ['KAFKA_CFG_LOG_DIRS'] }],
  },
  // 31z4/zookeeper-docker and confluentinc/kafka-images
  zookeeper: {
    upstream: [
      {
        image: /^zookeeper$/,
        publishedAs: /(^|library\/|docker\.io\/)zookeeper$/,
        ...declared('/data'),
        variables: ['ZOO_DATA_DIR'],
        setting: /dataDir/,
      },
      { image: /^cp-/, ...declared('/var/lib/zookeeper/data'), variables: ['ZOOKEEPER_DATA_DIR'] },
    ],
    bitnami: [
      { directory: '/bitnami/zookeeper/data', variables: ['ZOO_DATA_DIR'], setting: /dataDir/ },
    ],
  },
  // docker-library/rabbitmq
  rabbitmq: {
    upstream: [{ ...RABBITMQ, ...declared('/var/lib/rabbitmq/mnesia', '/var/lib/rabbitmq') }],
    // Version 6 of Bitnami's chart starts rabbitmq-server itself, and mounts its claim above the second path.
    bitnami: [
      {
        ...RABBITMQ,
        directory: '/bitnami/rabbitmq/mnesia',
        withoutScripts: '/opt/bitnami/rabbitmq/var/lib/rabbitmq/mnesia',
      },
    ],
  },
  // docker-library/cassandra
  cassandra: {
    upstream: [{ ...CASSANDRA, ...declared('/var/lib/cassandra/data', '/var/lib/cassandra') }],
    bitnami: [{ ...CASSANDRA, directory: '/bitnami/cassandra/data' }],
  },
  // dist/docker in scylladb/scylladb
  scylladb: {
    upstream: [{ ...CASSANDRA, directory: '/var/lib/scylla/data' }],
    bitnami: [{ ...CASSANDRA, directory: '/bitnami/scylladb/data' }],
  },
  // build/deploy in cockroachdb/cockroach
  cockroachdb: {
    upstream: [
      {
        directory: '/cockroach/cockroach-data',
        flag: /^(?:--store|-s)(?:=(.+))?$/,
        keepsNothingWith: /type=mem/,
      },
    ],
  },
  // etcd-io/etcd. The default is NAME.etcd in the working directory, which is this in recent images.
  etcd: {
    upstream: [{ ...ETCD, directory: '/var/lib/etcd' }],
    bitnami: [{ ...ETCD, directory: '/bitnami/etcd/data' }],
  },
  // minio/minio. The directories are the operands of `minio server`.
  minio: {
    upstream: [{ volumes: ['/data'], flag: /^server$/, variables: ['MINIO_VOLUMES'] }],
    bitnami: [{ directory: '/bitnami/minio/data', variables: ['MINIO_DATA_DIR'] }],
  },
  // docker/server in ClickHouse/ClickHouse
  clickhouse: {
    upstream: [{ ...declared('/var/lib/clickhouse'), setting: /path/ }],
    bitnami: [{ directory: '/bitnami/clickhouse/data', setting: /path/ }],
  },
  // influxdata/influxdata-docker
  influxdb: {
    upstream: [
      {
        majors: [1, 1],
        ...declared('/var/lib/influxdb/data', '/var/lib/influxdb'),
        variables: ['INFLUXDB_DATA_DIR'],
        setting: /dir/,
      },
      {
        ...INFLUXDB_2,
        majors: [2, 2],
        ...declared('/var/lib/influxdb2/engine', '/var/lib/influxdb2'),
      },
    ],
    bitnami: [{ ...INFLUXDB_2, majors: [1, 2], directory: '/bitnami/influxdb' }],
  },
  // neo4j/docker-neo4j
  neo4j: {
    upstream: [
      {
        ...declared('/data'),
        variables: ['NEO4J_server_directories_data', 'NEO4J_dbms_directories_data'],
        setting: /(?:server|dbms)\.directories\.data/,
      },
    ],
    bitnami: [{ directory: '/bitnami/neo4j/data', setting: /(?:server|dbms)\.directories\.data/ }],
  },
  // apache/couchdb-docker
  couchdb: {
    upstream: [{ ...declared('/opt/couchdb/data'), setting: /database_dir/ }],
    bitnami: [{ directory: '/bitnami/couchdb/data', setting: /database_dir/ }],
  },
  // microsoft/mssql-docker
  sqlserver: {
    upstream: [
      {
        directory: '/var/opt/mssql/data',
        variables: ['MSSQL_DATA_DIR'],
        setting: /defaultdatadir/,
      },
    ],
  },
  // prometheus/prometheus. Only its CMD names the path, and the program's own default is data/.
  prometheus: {
    upstream: [{ ...PROMETHEUS, ...declared('/prometheus'), withOwnArguments: 'data' }],
    bitnami: [{ ...PROMETHEUS, directory: '/opt/bitnami/prometheus/data' }],
  },
  // VictoriaMetrics/VictoriaMetrics
  victoriametrics: {
    upstream: [
      {
        directory: '/victoria-metrics-data',
        flag: /^--?storageDataPath(?:=(.+))?$/,
        keepsNothingWith: /envflag\.enable/,
        isOftenDisposable: true,
      },
    ],
  },
  // grafana/grafana
  grafana: {
    upstream: [{ ...GRAFANA, directory: '/var/lib/grafana' }],
    bitnami: [{ ...GRAFANA, directory: '/opt/bitnami/grafana/data' }],
  },
  // apache/solr-docker
  solr: {
    upstream: [
      {
        majors: [8, Infinity],
        ...declared('/var/solr/data', '/var/solr'),
        flag: /^(?:-[st]|--solr-home|--data-home|-Dsolr\.data\.home=(.+))$/,
        variables: ['SOLR_DATA_HOME', 'SOLR_HOME'],
        isOftenDisposable: true,
      },
    ],
    bitnami: [{ directory: '/bitnami/solr', isOftenDisposable: true }],
  },
  // jenkinsci/docker
  jenkins: {
    upstream: [{ ...declared('/var/jenkins_home'), variables: ['JENKINS_HOME'] }],
    bitnami: [{ directory: '/bitnami/jenkins/home', variables: ['JENKINS_HOME'] }],
  },
  // hashicorp/consul
  consul: {
    upstream: [{ ...CONSUL, ...declared('/consul/data') }],
    bitnami: [{ ...CONSUL, directory: '/bitnami/consul' }],
  },
  // hashicorp/vault. Only its file and raft storage have a directory.
  vault: {
    upstream: [{ volumes: ['/vault/file'], setting: /storage\W+(?:file|raft)\W+path/ }],
    bitnami: [{ setting: /storage\W+(?:file|raft)\W+path/ }],
  },
  // nats-io/nats-server. JetStream's default is below the temporary directory.
  nats: {
    upstream: [{ ...NATS, directory: '/tmp/nats/jetstream' }],
    bitnami: [NATS],
  },
  // qdrant/qdrant
  qdrant: {
    upstream: [
      {
        directory: '/qdrant/storage',
        variables: ['QDRANT__STORAGE__STORAGE_PATH'],
        setting: /storage_path/,
      },
    ],
  },
  // go-gitea/gitea. The rootless variant is left out, since its settings file may be anywhere.
  gitea: { upstream: [{ image: /^gitea$/, tag: /^(latest|[\d.]+)$/, ...declared('/data') }] },
  // The applications below can keep their files in a database or a bucket, so only a misplaced claim counts.
  // firefly-iii/docker
  fireflyiii: {
    upstream: [{ directory: '/var/www/html/storage/upload', isOftenDisposable: true }],
  },
  // dani-garcia/vaultwarden
  vaultwarden: {
    upstream: [{ ...declared('/data'), variables: ['DATA_FOLDER'], isOftenDisposable: true }],
  },
  // docker-library/ghost
  ghost: {
    upstream: [
      {
        majors: [1, Infinity],
        ...declared('/var/lib/ghost/content'),
        variables: ['paths__contentPath'],
        isOftenDisposable: true,
      },
    ],
  },
  // louislam/uptime-kuma
  uptimekuma: {
    upstream: [{ directory: '/app/data', variables: ['DATA_DIR'], isOftenDisposable: true }],
  },
  // pocket-id/pocket-id. A connection string moves its database, to a server or another file.
  pocketid: {
    upstream: [
      {
        majors: [1, Infinity],
        directory: '/app/data',
        keepsNothingWith: /^DB_CONNECTION_STRING(_FILE)?=/m,
        isOftenDisposable: true,
      },
    ],
  },
  // sonatype/docker-nexus3
  nexus: { upstream: [declared('/nexus-data')] },
};

/** Returns the major version in a tag, such as 16 for "16.4-alpine", "pg16" or "2.14.2-pg16". */
export function majorOf({ tag = '' }: Product): number | undefined {
  const [, digits] = /(?:^|-)pg(\d+)/.exec(tag) ?? /^v?(\d{1,4})(?![\da-z])/.exec(tag) ?? [];
  return digits === undefined ? undefined : Number(digits);
}

/** Returns the layouts that an image may have, the newest last. There are several if its tag has no version. */
export function dataLayoutsOf(product: Product, image: string): DataLayout[] {
  const major = majorOf(product);
  const { name, repository } = parseImageReference(image);
  return (LAYOUTS[product.name]?.[product.packaging] ?? [])
    .filter((layout) => layout.image?.test(name) ?? true)
    .filter((layout) => layout.tag?.test(product.tag ?? 'latest') ?? true)
    .filter(
      ({ majors }) => !majors || major === undefined || (majors[0] <= major && major <= majors[1]),
    )
    .map((layout) =>
      layout.publishedAs?.test(repository) === false
        ? { ...layout, directory: undefined, volumes: [] }
        : {
            ...layout,
            directory: layout.directory?.replace('MAJOR', String(major ?? layout.majors?.[0])),
          },
    );
}

/** Returns the default directories of every packaging, one of which an image from a private registry may copy. */
export function everyDefaultOf({ name }: Product): string[] {
  return Object.values(LAYOUTS[name] ?? {}).flatMap((layouts) =>
    layouts.flatMap(({ directory }) => directory ?? []),
  );
}

/** Series whose data format changes with the second number, so that the first one alone pins nothing. */
const CHANGES_WITH_MINOR: Partial<Record<ProductName, RegExp>> = {
  postgresql: /^9(-|$)/,
  mysql: /^[589](-|$)/,
  mariadb: /^1\d(-|$)/,
};

export function spansDataFormats({ name, tag = '' }: Product): boolean {
  return CHANGES_WITH_MINOR[name]?.test(tag) ?? false;
}
