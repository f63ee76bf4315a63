import type { Field } from '../../base/field.ts';
import { GENERATED, readLabels } from '../objects/labels.ts';
import type { KubeObject } from '../objects/object.ts';
import { parsePortion, percent } from '../objects/portion.ts';
import { parseKubeVersion } from '../versions/version.ts';
import type { NodeImage } from './node-image.ts';
import { maxSizeOf, type PoolDescription, type RollingSettings } from './node-pool.ts';
import { readTaint, type Taint } from './taint.ts';

export function readClusterConfig({ field }: KubeObject): PoolDescription[] {
  const groups = ['managedNodeGroups', 'nodeGroups'].flatMap((key) => field.get(key).items());
  const pools = groups.map((group) => readNodeGroup(group, field));
  const hasOtherNodes =
    field.get('autoModeConfig', 'enabled').value === true ||
    field.get('fargateProfiles').isSet ||
    field.get('karpenter').isSet;
  const onDemand: PoolDescription = {
    name: 'on-demand',
    field,
    taintsField: field,
    labels: new Map(),
    taints: [],
    zones: [],
    size: 0,
    mostNodes: Infinity,
    isOpenEnded: true,
  };
  return hasOtherNodes ? [...pools, onDemand] : pools;
}

function readNodeGroup(group: Field, cluster: Field): PoolDescription {
  const name = group.get('name').text() ?? '';
  const isManaged = group.parent?.key === 'managedNodeGroups';
  const size = group.get('desiredCapacity').count(group.get('minSize').count(2));
  const labels = readLabels(group.get('labels')).set('alpha.eksctl.io/nodegroup-name', name);
  for (const [key, value] of labelsAddedTo(group, isManaged))
    if (!labels.has(key)) labels.set(key, value);
  const mixed = [
    ...group.get('instanceTypes').texts(),
    ...group.get('instancesDistribution', 'instanceTypes').texts(),
  ];
  // Subnets are given by ID, which does not tell their zones.
  const hasOwnZones = group.get('availabilityZones').isSet || group.get('subnets').isSet;
  return {
    name,
    field: group.get('name'),
    taintsField: group.get('taints'),
    labels,
    taints: eksctlTaints(group.get('taints')),
    zones: (hasOwnZones ? group : cluster).get('availabilityZones').texts(),
    instanceTypes: mixed.length > 0 ? mixed : [group.get('instanceType').text() ?? []].flat(),
    size,
    mostNodes: maxSizeOf(group.get('maxSize'), size),
    rolling: rollingOf(group.get('updateConfig')),
    image: imageOf(group, cluster),
  };
}

/** Reads a list as in a Node, or the older mapping of a key to "value:effect" or "effect". */
function eksctlTaints(field: Field): Taint[] {
  const fromMapping = field.entries().map(([key, each]) => {
    const [effect = '', value = ''] = (each.text() ?? '').split(':').toReversed();
    return { key, value, effect };
  });
  return [...field.items().map(readTaint), ...fromMapping];
}

function labelsAddedTo(group: Field, isManaged: boolean): [string, string][] {
  const family = group.get('amiFamily').text();
  const lifecycle = isManaged
    ? managedLifecycleOf(group.get('spot'))
    : lifecycleOf(group.get('instancesDistribution'));
  const labels: [string, string][] = [];
  // eksctl's bootstrap.helper.sh sets this label. Amazon Linux 2023 and EKS's own images start without it.
  const runsHelper = !isManaged || group.get('ami').isSet || family?.startsWith('Ubuntu');
  if (runsHelper && family !== 'AmazonLinux2023') labels.push(['node-lifecycle', lifecycle]);
  if (!isManaged) return labels;
  labels.push(['eks.amazonaws.com/nodegroup', group.get('name').text() ?? '']);
  if (lifecycle !== GENERATED)
    labels.push(['eks.amazonaws.com/capacityType', lifecycle === 'spot' ? 'SPOT' : 'ON_DEMAND']);
  return labels;
}

/** Text in place of the switch is a placeholder, so the value is unknown. */
function managedLifecycleOf(spot: Field): string {
  if (spot.text() !== undefined) return GENERATED;
  return spot.value === true ? 'spot' : 'on-demand';
}

/** In a group that mixes spot and on-demand instances, a node may be either. */
function lifecycleOf(distribution: Field): string {
  const share = distribution.get('onDemandPercentageAboveBaseCapacity').count(100);
  if (share === 100) return 'on-demand';
  return share === 0 && distribution.get('onDemandBaseCapacity').count(0) === 0
    ? 'spot'
    : GENERATED;
}

function rollingOf(update: Field): RollingSettings {
  const share = update.get('maxUnavailablePercentage').count();
  return {
    maxUnavailable: share ? percent(share) : parsePortion(update.get('maxUnavailable').value),
  };
}

/** `ami` is either the ID of the user's own image, or a way to look up the family's. */
function imageOf(group: Field, cluster: Field): NodeImage | undefined {
  const field = group.get('amiFamily');
  const family = field.text();
  const isOwn = !/^(auto|auto-ssm|static)$/.test(group.get('ami').text() ?? 'auto');
  if (family === undefined || isOwn) return undefined;
  const version = parseKubeVersion(cluster.get('metadata', 'version').text() ?? '');
  return { provider: 'eks', family, field, version };
}
