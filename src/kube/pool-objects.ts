import type { Field } from '../source/field.ts';
import { readLabels } from './labels.ts';
import { ZONE_LABEL } from './node.ts';
import type { PoolDescription } from './node-pool.ts';
import { type KubeObject, typeOf } from './object.ts';
import { parsePortion } from './portion.ts';
import { readExpressions } from './selector.ts';
import { readTaint, type Taint } from './taint.ts';

const READERS = new Map<string, (object: KubeObject) => PoolDescription[]>([
  ['InstanceGroup.kops.k8s.io', readInstanceGroup],
  ['ClusterConfig.eksctl.io', readClusterConfig],
  ['NodePool.karpenter.sh', readNodePool],
  ['Provisioner.karpenter.sh', readNodePool],
]);

/** The node pools that an object of kOps, eksctl or Karpenter describes. */
export function poolsIn(object: KubeObject): PoolDescription[] {
  if (object.group === '' || object.group === 'apps') return [];
  // kOps's first API group had no domain, like a built-in one.
  const type = object.group === 'kops' ? `${object.kind}.kops.k8s.io` : typeOf(object);
  return READERS.get(type)?.(object) ?? [];
}

const CONTROL_PLANE = 'node-role.kubernetes.io/control-plane';
const ZONE_NAME = /^[a-z]+(-[a-z]+)+-?\d-?[a-z]$/;

function readInstanceGroup({ name, field }: KubeObject): PoolDescription[] {
  const spec = field.get('spec');
  const role = spec.get('role').text() ?? 'Node';
  if (role === 'Bastion') return [];
  const isWorker = role === 'Node';
  const size = spec.get('minSize').count(isWorker ? 2 : 1);
  const written = spec.get('taints').items().map(readTaint);
  const places = spec.get(spec.get('zones').isSet ? 'zones' : 'subnets').texts();
  return [
    {
      name,
      field: field.get('metadata', 'name'),
      taintsField: spec.get('taints'),
      labels: readLabels(spec.get('nodeLabels'))
        .set('kops.k8s.io/instancegroup', name)
        .set(isWorker ? 'node-role.kubernetes.io/node' : CONTROL_PLANE, ''),
      taints:
        isWorker || written.length > 0
          ? written
          : [{ key: CONTROL_PLANE, value: '', effect: 'NoSchedule' }],
      // A subnet is usually named after its zone, but need not be.
      zones: places.every((place) => ZONE_NAME.test(place)) ? places : [],
      instanceTypes: spec.get('mixedInstancesPolicy', 'instances').isSet
        ? spec.get('mixedInstancesPolicy', 'instances').texts()
        : (spec.get('machineType').text()?.split(',') ?? []),
      size,
      mostNodes:
        spec.get('manager').value === 'Karpenter' ? Infinity : spec.get('maxSize').count(size),
      surges: (parsePortion(spec.get('rollingUpdate', 'maxSurge').value)?.amount ?? 0) > 0,
    },
  ];
}

function readClusterConfig({ field }: KubeObject): PoolDescription[] {
  const groups = ['managedNodeGroups', 'nodeGroups'].flatMap((key) => field.get(key).items());
  const pools = groups.map((group): PoolDescription => {
    const name = group.get('name').text() ?? '';
    const size = group.get('desiredCapacity').count(group.get('minSize').count(2));
    const labels = readLabels(group.get('labels')).set('alpha.eksctl.io/nodegroup-name', name);
    const types = [
      group.get('instanceTypes'),
      group.get('instancesDistribution', 'instanceTypes'),
    ].flatMap((each) => each.texts());
    return {
      name,
      field: group.get('name'),
      taintsField: group.get('taints'),
      labels:
        group.parent?.key === 'managedNodeGroups'
          ? labels.set('eks.amazonaws.com/nodegroup', name)
          : labels,
      taints: eksctlTaints(group.get('taints')),
      zones: (group.get('availabilityZones').isSet ? group : field)
        .get('availabilityZones')
        .texts(),
      instanceTypes: types.length > 0 ? types : [group.get('instanceType').text() ?? []].flat(),
      size,
      mostNodes: group.get('maxSize').count(size),
    };
  });
  // Auto Mode and Fargate make nodes that nothing here describes.
  const hasOthers =
    field.get('autoModeConfig', 'enabled').value === true ||
    field.get('fargateProfiles').isSet ||
    field.get('karpenter').isSet;
  const onDemand = {
    name: 'on-demand',
    field,
    taintsField: field,
    labels: new Map(),
    taints: [],
    zones: [],
    size: 0,
    mostNodes: Infinity,
  };
  return hasOthers ? [...pools, onDemand] : pools;
}

/** A list as in a Node, or the older mapping of a key to "value:effect". */
function eksctlTaints(field: Field): Taint[] {
  const fromMapping = field.entries().map(([key, each]) => {
    const [value = '', effect = 'NoSchedule'] = (each.text() ?? '').split(':');
    return { key, value, effect };
  });
  return [...field.items().map(readTaint), ...fromMapping];
}

function readNodePool({ name, kind, field }: KubeObject): PoolDescription[] {
  const isOld = kind === 'Provisioner';
  const spec = isOld ? field.get('spec') : field.get('spec', 'template', 'spec');
  const labels = readLabels(
    isOld ? spec.get('labels') : field.get('spec', 'template', 'metadata', 'labels'),
  );
  const choices = readExpressions(spec.get('requirements')).filter(
    ({ operator }) => operator !== 'DoesNotExist',
  );
  const listed = (key: string) =>
    choices.find((each) => each.key === key && each.operator === 'In')?.values ?? [];
  return [
    {
      name,
      field: field.get('metadata', 'name'),
      taintsField: spec.get('taints'),
      labels: labels.set(isOld ? 'karpenter.sh/provisioner-name' : 'karpenter.sh/nodepool', name),
      choices,
      taints: spec.get('taints').items().map(readTaint),
      zones: listed(ZONE_LABEL),
      instanceTypes: listed('node.kubernetes.io/instance-type'),
      size: 0,
      mostNodes: Infinity,
    },
  ];
}
