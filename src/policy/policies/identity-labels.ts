import { IDENTITY_KEYS } from '../../kube/objects/labels.ts';
import { hasController, titleOf } from '../cel/object.ts';
import { all, listOf, not, sentence } from '../cel/syntax.ts';
import {
  isDormant,
  isFinishedForGood,
  isScheduled,
  makesPods,
  podLabelsOf,
  type WorkloadRole,
} from '../cel/workload.ts';
import { against, type Guard } from '../guard.ts';
import { GUARDED_WORKLOADS } from '../kinds.ts';

const IDENTITY = listOf(IDENTITY_KEYS);
const WORKLOAD: WorkloadRole = { name: 'workload', kinds: GUARDED_WORKLOADS };
const TWIN: WorkloadRole = { ...WORKLOAD, name: 'twin' };
const LONG_RUNNING = ['Deployment', 'StatefulSet', 'DaemonSet'] as const;

const missing = `${IDENTITY}.filter(key, !(key in ${podLabelsOf(WORKLOAD)}))`;

export const missingIdentityLabels: readonly Guard[] = [
  {
    rule: 'missing-identity-labels',
    subject: WORKLOAD,
    fault: all(`size(${missing}) > 0`, not(isDormant(WORKLOAD)), not(isScheduled(WORKLOAD))),
    message: sentence`The pods of ${titleOf('workload')} lack ${`${missing}.join(', ')`}. Label the pod template with name, instance and component.`,
  },
];

const sameIdentity = {
  rule: 'labels-not-unique' as const,
  fault: all(
    `${IDENTITY}.all(key,\n  key in ${podLabelsOf(WORKLOAD)} &&\n  ${podLabelsOf(WORKLOAD)}[?key] == ${podLabelsOf(TWIN)}[?key])`,
    makesPods(WORKLOAD),
    makesPods(TWIN),
  ),
  // An operator splits one component into shards or zones, and tells them apart by labels of its own.
  provided: all(
    not(isFinishedForGood(TWIN)),
    not(all(hasController('workload'), hasController('twin'))),
  ),
  message: sentence`The pods of ${titleOf('workload')} and of ${titleOf('twin')} have the same name, instance and component labels, so no budget or Service can tell them apart by those. Give each its own app.kubernetes.io/component.`,
};

/** Jobs are not compared with each other: the runs of one migration rightly share their labels. */
export const labelsNotUnique: readonly Guard[] = [
  ...against(WORKLOAD, { ...TWIN, kinds: LONG_RUNNING }, sameIdentity),
  ...against(
    { ...WORKLOAD, kinds: LONG_RUNNING },
    { ...TWIN, kinds: ['Job', 'CronJob'] },
    sameIdentity,
  ),
];
