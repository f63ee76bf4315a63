import { isBuiltInGroup, type KubeObject, typeOf } from '../objects/object.ts';

/** Custom resources that are known to make pods, and that have no `WorkloadKind`. */
const OPERATED_TYPES = new Set([
  'Prometheus.monitoring.coreos.com',
  'PrometheusAgent.monitoring.coreos.com',
  'Alertmanager.monitoring.coreos.com',
  'ThanosRuler.monitoring.coreos.com',
  'Cluster.postgresql.cnpg.io',
  'Elasticsearch.elasticsearch.k8s.elastic.co',
  'Kafka.kafka.strimzi.io',
  'ScaledJob.keda.sh',
]);

/** Whether an operator makes pods for this custom resource. */
export function isOperated(object: KubeObject): boolean {
  if (isBuiltInGroup(object.group)) return false;
  return (
    OPERATED_TYPES.has(typeOf(object)) ||
    object.field.get('spec', 'template', 'spec', 'containers').isSet
  );
}
