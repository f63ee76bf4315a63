import { remembered } from '../../base/collections.ts';
import { parseImageReference } from '../../kube/objects/image-reference.ts';

const words = (text: string) => new Set(text.trim().split(/\s+/));

/** Docker's official images, which have no owner in their name. */
const OFFICIAL = words(`
  adminer alpine busybox caddy cassandra consul couchdb debian elasticsearch fluentd ghost golang
  haproxy httpd influxdb kibana kong logstash mariadb memcached mongo mongo-express mysql nats neo4j
  nginx node php phpmyadmin postgres python rabbitmq redis registry ruby solr telegraf traefik ubuntu
  valkey varnish vault wordpress zookeeper`);

/** The owners that publish well-known images, on whichever registry. */
const PUBLISHERS = words(`
  amazon apache argoproj aws-dynamodb-local bitnami bitnamilegacy clickhouse cloud-sql-connectors
  cloudflare cloudsql-docker cockroachdb confluentinc coreos curlimages datadog distroless dpage
  edoburu envoyproxy fluent grafana hashicorp hipages istio jaegertracing jetstack keycloak library
  linuxserver localstack mailhog minio nginx nginxinc oauth2-proxy oliver006 opensearchproject
  openzipkin otel percona pgbouncer prom prometheus prometheuscommunity redis temporalio timescale
  valkey`);

const REGISTRIES = words(`
  cgr.dev docker.elastic.co k8s.gcr.io mcr.microsoft.com registry.access.redhat.com registry.k8s.io
  registry.redhat.io`);

/** The registries in which an owner's name is global, unlike in a company's own registry. */
const SHARED_REGISTRY =
  /^((index\.|registry-1\.)?docker\.io|(mirror\.)?gcr\.io|ghcr\.io|quay\.io|(public\.ecr\.aws|ecr-public\.aws\.com)(\/docker)?)\//;

/** Whether an image is a well-known third party's, even if a folder here has the same name. */
export const isPublicImage = remembered((image): boolean => {
  const { repository } = parseImageReference(image);
  const path = repository.slice(SHARED_REGISTRY.exec(repository)?.[0].length);
  const slash = path.indexOf('/');
  if (slash === -1) return OFFICIAL.has(path);
  const owner = path.slice(0, slash);
  return PUBLISHERS.has(owner) || REGISTRIES.has(owner);
});
