import { unique } from '../../base/collections.ts';
import type { Key } from '../../base/field.ts';
import { list } from '../../base/words.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { templateOf } from '../../kube/kinds/registry.ts';
import { type KubeObject, titleOf } from '../../kube/objects/object.ts';
import { dataOf, settingsReadBy, type SettingsUse } from '../../kube/pods/settings.ts';
import { isReloadedBy } from '../../kube/workloads/reloader.ts';
import { isJob, type Workload } from '../../kube/workloads/workload.ts';
import type { WorkloadChange } from '../result.ts';
import { type Counterparts, realDifferences } from './counterparts.ts';
import { differ } from './differences.ts';

export type Effect = Pick<WorkloadChange, 'type' | 'message'>;

interface ChangedSettings {
  readonly object: KubeObject;
  readonly by: SettingsUse['by'];
}

/** Says whether a workload's pods are replaced, and if not, which of their settings go stale. */
export function effectsOnPods(
  workload: Workload,
  before: Workload,
  inventory: Inventory,
  counterparts: Counterparts,
): Effect[] {
  const pair = counterparts.pairOf(inventory, workload.lender?.object ?? workload.object);
  const twin = pair && counterparts.twinOf(pair.now.object);
  const { value } = workload.pod.field;
  const written = pair && templateOf(pair.now.object)?.value;
  const again = twin ? templateOf(twin)?.value : written;
  // The template as it is stored lacks gated fields, so what is random is found in the one as written.
  const isRandom = differ(written, again);
  const paths = realDifferences(value, before.pod.field.value, isRandom ? again : value);
  const parts = `its pods' ${list(unique(paths.map(partAt)))}`;
  if (isJob(workload)) return paths.length > 0 ? effectsOnJob(workload, parts) : [];
  if (!inventory.hasPods(workload) || before.replicas === 0) return [];

  const obstacle = whyItCannotRoll(workload);
  if (paths.length > 0 && obstacle === undefined) {
    const how = workload.strategy?.type === 'Recreate' ? ', and stops all its pods first,' : ',';
    return [{ type: 'rolls', message: `restarts${how} for a change to ${parts}` }];
  }
  if (paths.length > 0)
    return [
      {
        type: 'does-not-roll',
        message: `does not restart for the change to ${parts}, because ${obstacle}`,
      },
    ];

  const changed = changedSettingsOf(workload, inventory, counterparts);
  const titlesOf = (some: readonly ChangedSettings[]) =>
    list(unique(some.map(({ object }) => titleOf(object))));
  if (obstacle === undefined) {
    const reloaded = changed.filter(({ object }) => isReloadedBy(workload, object));
    if (reloaded.length > 0)
      return [
        {
          type: 'rolls',
          message: `restarts if Reloader runs, for a change to ${titlesOf(reloaded)}`,
        },
      ];
    if (isRandom && pair && counterparts.hasChanged(pair.now.unit))
      return [
        {
          type: 'may-roll',
          message: 'may restart, because its chart prints a new value in its pods on every render',
        },
      ];
  }
  const stale = changed.filter(({ by }) => by !== 'volume');
  if (changed.length === 0) return [];
  const message =
    stale.length > 0
      ? `keeps its old settings from ${titlesOf(stale)}, because nothing restarts its pods`
      : `gets the new files of ${titlesOf(changed)} with no restart, so it keeps its old settings unless it reads them again`;
  return [{ type: 'keeps-old-settings', message }];
}

/** Names a part of a pod template by Kubernetes' own field, which holds nothing of the user's. */
function partAt([top, field, , inner]: readonly Key[]): string {
  const isInContainer = field === 'containers' || field === 'initContainers';
  return String((isInContainer ? inner : undefined) ?? field ?? top ?? 'template');
}

function effectsOnJob({ spec, hook }: Workload, parts: string): Effect[] {
  const isRepeated = spec.get('schedule').isSet || hook?.runs === 'every-release';
  return isRepeated
    ? [{ type: 'runs', message: `has the change to ${parts} from its next run on` }]
    : [
        {
          type: 'does-not-roll',
          message: `runs with the change to ${parts} only if it is created anew`,
        },
      ];
}

function whyItCannotRoll({ rollsOut, strategy, spec, replicas }: Workload): string | undefined {
  if (!rollsOut) return 'its kind does not replace pods';
  if (spec.get('paused').value === true) return 'it is paused';
  if (strategy?.type === 'OnDelete') return 'its strategy is OnDelete';
  const partition = strategy?.field.get('rollingUpdate', 'partition').count() ?? 0;
  return partition > 0 && partition >= (replicas ?? Infinity)
    ? 'its partition holds back every pod'
    : undefined;
}

function changedSettingsOf(
  { pod }: Workload,
  inventory: Inventory,
  counterparts: Counterparts,
): ChangedSettings[] {
  return settingsReadBy(pod).flatMap(({ kind, name, keys, by }) => {
    const object = inventory.find(kind, pod.namespace, name);
    const pair = object && counterparts.pairOf(inventory, object);
    if (!pair) return [];
    const twin = counterparts.twinOf(pair.now.object) ?? object;
    const [now, before, again] = [object, pair.before.object, twin].map((each) =>
      Object.fromEntries(dataOf(each) ?? []),
    );
    const isRead = ([key]: readonly Key[]) => keys?.includes(String(key)) ?? true;
    return realDifferences(now, before, again).some(isRead) ? { object, by } : [];
  });
}
