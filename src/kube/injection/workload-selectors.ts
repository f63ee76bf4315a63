import { groupBy } from '../../base/collections.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { readLabels } from '../objects/labels.ts';
import type { KubeObject } from '../objects/object.ts';
import { match, readSelector } from '../objects/selector.ts';
import type { Workload } from '../workloads/workload.ts';
import type { Injection } from './injector.ts';

/** The kinds that stand between a workload and its pods. Their labels are those of the pods. */
const MADE_BY: Readonly<Record<string, string>> = { Deployment: 'ReplicaSet', CronJob: 'Job' };

/** The objects that choose a pod by the kind, name and labels of the pod or of any of its owners. */
export class WorkloadSelectors {
  readonly #byTarget: ReadonlyMap<string, readonly KubeObject[]>;

  constructor(objects: readonly KubeObject[]) {
    this.#byTarget = groupBy(objects, ({ namespace, field }) => {
      const name = field.valueAt('spec', 'workloadSelector', 'name');
      return `${namespace}/${typeof name === 'string' && !isPlaceholder(name) ? name : ''}`;
    });
  }

  choosing({ object, pod }: Workload): Omit<Injection, 'injector'> | undefined {
    for (const name of [object.name, ''])
      for (const selecting of this.#byTarget.get(`${pod.namespace}/${name}`) ?? []) {
        const field = selecting.field.get('spec', 'workloadSelector');
        const kind = field.valueAt('kind');
        const isOwn = kind === object.kind || isPlaceholder(kind);
        if (!isOwn && (name !== '' || (kind !== 'Pod' && kind !== MADE_BY[object.kind]))) continue;
        const labels = isOwn ? readLabels(object.field.get('metadata', 'labels')) : pod.labels;
        const matched = match(readSelector(field.get('selector')) ?? [], labels);
        if (matched === 'no') continue;
        const isOpen = isPlaceholder(kind) || isPlaceholder(field.valueAt('name'));
        return { field, isCertain: matched === 'yes' && !isOpen };
      }
    return undefined;
  }
}
