import { groupBy } from '../../base/collections.ts';
import type { Field } from '../../base/field.ts';
import { GENERATED, readLabels } from '../objects/labels.ts';
import { type KubeObject, typeOf } from '../objects/object.ts';
import { parsePortion } from '../objects/portion.ts';
import { maxSizeOf, type PoolDescription, type RollingSettings } from './node-pool.ts';
import { CONTROL_PLANE_ROLE, MASTER_ROLE } from './node.ts';
import { formatTaint, readTaint } from './taint.ts';

export const KOPS_CLUSTER_TYPE = 'Cluster.kops.k8s.io';

/** The label of each role but that of the control plane. */
const ROLE_LABELS = new Map([
  ['Node', 'node-role.kubernetes.io/node'],
  ['APIServer', 'node-role.kubernetes.io/api-server'],
]);
const ZONE_NAME = /^[a-z]+(-[a-z]+)+-?\d-?[a-z]$/;
const AWS_INSTANCE_TYPE = /^[a-z][a-z\d-]*\.\w+/;

/** Labels follow kOps's pkg/nodelabels/builder.go, and taints its populate_instancegroup_spec.go. */
export function readInstanceGroup(
  object: KubeObject,
  related: readonly KubeObject[],
): PoolDescription[] {
  const { name, group, field } = object;
  const spec = field.get('spec');
  const role = spec.get('role').text() ?? 'Node';
  if (role === 'Bastion') return [];
  const isWorker = role === 'Node';
  // The old API group was gone long before the control plane got its new name.
  const controlPlane = group === 'kops' ? MASTER_ROLE : CONTROL_PLANE_ROLE;
  const roleLabel = ROLE_LABELS.get(role) ?? controlPlane;
  const cluster = clusterSpecOf(field, related);
  const kubelets = [
    cluster?.get(isWorker ? 'kubelet' : 'masterKubelet') ?? [],
    spec.get('kubelet'),
  ].flat();
  const written = [...kubelets, spec].flatMap((each) => each.get('taints').items().map(readTaint));
  // In the time of the old API group, written taints replaced that of the role.
  const hasRoleTaint = !isWorker && (group !== 'kops' || written.length === 0);
  const taints = [
    ...written,
    ...(hasRoleTaint ? [{ key: roleLabel, value: '', effect: 'NoSchedule' }] : []),
  ];
  const size = spec.get('minSize').count(isWorker ? 2 : 1);
  const places = spec.get(spec.get('zones').isSet ? 'zones' : 'subnets').texts();
  const mixed = spec.get('mixedInstancesPolicy', 'instances').texts();
  const instanceTypes =
    mixed.length > 0 ? mixed : (spec.get('machineType').text()?.split(',') ?? []);
  return [
    {
      name,
      field: field.get('metadata', 'name'),
      taintsField: spec.get('taints'),
      labels: new Map([
        ...[...kubelets, spec].flatMap((each) => [...readLabels(each.get('nodeLabels'))]),
        ...spotLabelOf(spec),
        ['kops.k8s.io/instancegroup', name],
        [roleLabel, ''],
      ]),
      taints: [...groupBy(taints, formatTaint).values()].flatMap((same) => same.slice(0, 1)),
      // A subnet is usually named after its zone, but need not be.
      zones: places.every((place) => ZONE_NAME.test(place)) ? places : [],
      instanceTypes,
      size,
      mostNodes:
        spec.get('manager').value === 'Karpenter' ? Infinity : maxSizeOf(spec.get('maxSize'), size),
      rolling: rollingOf(spec, cluster, instanceTypes, roleLabel === controlPlane),
    },
  ];
}

function clusterSpecOf(group: Field, related: readonly KubeObject[]): Field | undefined {
  const wanted = group.get('metadata', 'labels', 'kops.k8s.io/cluster').text();
  const [cluster, other] = related.filter(
    (each) => typeOf(each) === KOPS_CLUSTER_TYPE && (wanted ?? each.name) === each.name,
  );
  return other ? undefined : cluster?.field.get('spec');
}

/** kOps's controller labels each spot instance of AWS (pkg/nodeidentity/aws/identify.go). */
function spotLabelOf(spec: Field): [string, string][] {
  const policy = spec.get('mixedInstancesPolicy');
  const byPrice = spec.get('maxPrice').isSet && !policy.isSet ? 0 : 100;
  const onDemandShare = policy.get('onDemandAboveBase').count(byPrice);
  if (onDemandShare === 100) return [];
  const isAllSpot = onDemandShare === 0 && policy.get('onDemandBase').count(0) === 0;
  return [['node-role.kubernetes.io/spot-worker', isAllSpot ? 'true' : GENERATED]];
}

/** Follows pkg/instancegroups/settings.go: only AWS surges by default, and a control plane never. */
function rollingOf(
  spec: Field,
  cluster: Field | undefined,
  instanceTypes: readonly string[],
  isControlPlane: boolean,
): RollingSettings {
  const setting = (key: string) =>
    spec.valueAt('rollingUpdate', key) ?? cluster?.valueAt('rollingUpdate', key);
  const cloud = cluster?.get('cloudProvider').text();
  const isOnAws = cloud
    ? cloud === 'aws'
    : instanceTypes.every((type) => AWS_INSTANCE_TYPE.test(type));
  const byDefault = isOnAws && spec.get('manager').value !== 'Karpenter' ? 1 : 0;
  return {
    maxSurge: parsePortion(isControlPlane ? 0 : (setting('maxSurge') ?? byDefault)),
    maxUnavailable: parsePortion(setting('maxUnavailable')),
  };
}
