import type { Random } from './random.ts';
import type { Surroundings } from './workloads.ts';

const HOSTNAME = 'kubernetes.io/hostname';
const ZONE = 'topology.kubernetes.io/zone';

/** A claim and its volume, which is local to a node, or in a zone by its affinity or by its label. */
export function randomVolume(
  random: Random,
  claim: string,
  accessModes: readonly string[],
  { name: namespace, nodes }: Surroundings,
) {
  const name = `${namespace}-${claim}`;
  const { labels } = random.pick(nodes).metadata;
  const type = labels[ZONE] ? random.pick(['local', 'zonal', 'zonal', 'labelled']) : 'local';
  const key = type === 'local' ? HOSTNAME : ZONE;
  const nodeSelectorTerms = [
    { matchExpressions: [{ key, operator: 'In', values: [labels[key]] }] },
  ];
  const size = { storage: '1Gi' };
  return [
    {
      kind: 'PersistentVolume',
      metadata: {
        name,
        labels: { scenario: namespace, ...(type === 'labelled' && { [ZONE]: labels[ZONE] }) },
      },
      spec: {
        accessModes,
        capacity: size,
        claimRef: { namespace, name: claim },
        ...(type === 'local'
          ? { local: { path: '/mnt/data' } }
          : { csi: { driver: 'disk.example.com', volumeHandle: name } }),
        ...(type !== 'labelled' && { nodeAffinity: { required: { nodeSelectorTerms } } }),
      },
    },
    {
      kind: 'PersistentVolumeClaim',
      metadata: { name: claim, namespace },
      spec: { accessModes, storageClassName: '', volumeName: name, resources: { requests: size } },
    },
  ];
}
