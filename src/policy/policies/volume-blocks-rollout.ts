import { titleOf } from '../cel/object.ts';
import { amountOf, resolved } from '../cel/portion.ts';
import { all, not, sentence } from '../cel/syntax.ts';
import { isHook, podSpecOf, type WorkloadRole } from '../cel/workload.ts';
import { between, type Guard, type Role } from '../guard.ts';

const WORKLOAD: WorkloadRole = { name: 'workload', kinds: ['Deployment'] };
const CLAIM: Role = { name: 'claim', kinds: ['PersistentVolumeClaim'] };
const limits = 'workload.spec.strategy.rollingUpdate';

/** Mirrors `needsRoomToSurge` in kube/workloads/strategy.ts. */
const needsRoomToSurge = all(
  `workload.spec.replicas > 0 && workload.spec.strategy.type == 'RollingUpdate'`,
  `${amountOf(`${limits}.maxSurge`)} > 0`,
  `${resolved(`${limits}.maxUnavailable`, 'workload.spec.replicas', 'down')} == 0`,
);

export const volumeBlocksRollout: readonly Guard[] = between(WORKLOAD, CLAIM, {
  rule: 'volume-blocks-rollout',
  fault: all(
    `claim.spec.accessModes == ['ReadWriteOncePod']`,
    `${podSpecOf(WORKLOAD)}.?volumes.orValue([]).exists(volume, volume.?persistentVolumeClaim.claimName.orValue('') == claim.metadata.name)`,
    needsRoomToSurge,
    not(isHook(WORKLOAD)),
  ),
  message: sentence`A rollout of ${titleOf('workload')} will hang: only one pod can have ${titleOf('claim')}, and the old pod keeps it until the new one is ready. Set the strategy to Recreate.`,
});
