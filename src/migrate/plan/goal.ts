import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../base/problem.ts';
import { type KubeObject, titleOf, typeOf } from '../../kube/objects/object.ts';
import { readService } from '../../kube/objects/service.ts';
import { showsPort } from '../../kube/pods/container.ts';
import { podLabelsField, type Workload } from '../../kube/workloads/workload.ts';
import { titlesOf } from '../../rules/wording.ts';
import { immutableFieldsOf, labelsOf, without } from '../objects.ts';
import type { MigrateOptions } from '../options.ts';
import type { ImmutableFields } from '../step.ts';
import { type LabelSet, Selection } from './selection.ts';
import type { Situation } from './situation.ts';

/** The labels and selectors that a workload, its Services and its budgets have in the end. */
export interface Goal {
  readonly labels: LabelSet;
  readonly selection: Selection;
  readonly claimLabels: ImmutableFields['claimLabels'];
  /** The selectors of the workload's Services and budgets, before and after. */
  readonly selecting: readonly { readonly from: Selection; readonly to: Selection }[];
  readonly warnings: readonly string[];
}

/** @throws InputError */
export function goalOf(situation: Situation, options: MigrateOptions): Goal {
  const { workload, inventory, target } = situation;
  const own = target ? correctedIn(situation) : relabelled(situation, options);
  const old = labelsOf(podLabelsField(workload));
  // Labels that the workload's selector gains are added to its Services and budgets too.
  const asked = new Set(Selection.of(workload.object).requirements.map(({ key }) => key));
  const added = Object.fromEntries(
    own.selection.requirements.flatMap(({ key }) =>
      own.labels[key] !== undefined &&
      (!asked.has(key) || old[key] !== own.labels[key] || options.labels?.[key] !== undefined)
        ? [[key, own.labels[key]]]
        : [],
    ),
  );
  const lost = Object.keys(old).filter((key) => own.labels[key] === undefined);
  const changed = Object.keys(old).filter(
    (key) => own.labels[key] !== undefined && own.labels[key] !== old[key],
  );

  const warnings: string[] = [];
  const selecting = [...inventory.servicesOf(workload), ...inventory.budgetsOf(workload)].map(
    ({ object }) => {
      const from = Selection.of(object);
      const corrected = target?.inventory.find(typeOf(object), object.namespace, object.name);
      if (corrected) return { from, to: Selection.of(corrected) };
      const followed = from.requirements.flatMap(({ key }) =>
        changed.includes(key) ? [[key, own.labels[key] ?? '']] : [],
      );
      const kept = from.with(Object.fromEntries(followed), lost);
      const sharers = inventory
        .workloadsOf(object)
        .filter((other) => other !== workload && reliesOn(other, object, situation));
      if (sharers.length === 0) return { from, to: kept.with(added) };
      if (!kept.with(added).equals(kept))
        warnings.push(
          `${titleOf(object)} is not narrowed, since ${titlesOf(sharers)} would be left without it.`,
        );
      return { from, to: kept };
    },
  );
  return { ...own, selecting, warnings };
}

type WorkloadGoal = Pick<Goal, 'labels' | 'selection' | 'claimLabels'>;

function relabelled(
  { workload, live }: Situation,
  { labels = {}, removeLabels = [] }: MigrateOptions,
): WorkloadGoal {
  return {
    labels: { ...without(labelsOf(podLabelsField(workload)), ...removeLabels), ...labels },
    selection: Selection.of(workload.object).with(labels, removeLabels),
    claimLabels: immutableFieldsOf(live).claimLabels.map((each) => without(each, ...removeLabels)),
  };
}

function correctedIn({ workload: { object }, target, live }: Situation): WorkloadGoal {
  const corrected = target?.inventory.find(object.kind, object.namespace, object.name);
  if (!corrected)
    throw new InputError(
      `--to holds no ${titleOf(object)} in the namespace ${object.namespace}. For a workload of another name, add --side-by-side.`,
    );
  const claimNamesOf = (field: typeof live) =>
    field
      .get('spec', 'volumeClaimTemplates')
      .items()
      .map((claim) => claim.get('metadata', 'name').value);
  if (!isDeepStrictEqual(claimNamesOf(live), claimNamesOf(corrected.field)))
    throw new InputError(
      `--to gives ${titleOf(object)} other claim templates, and a migration changes only labels.`,
    );
  return {
    labels: labelsOf(corrected.field.get('spec', 'template', 'metadata', 'labels')),
    selection: Selection.of(corrected),
    claimLabels: immutableFieldsOf(corrected.field).claimLabels,
  };
}

/** Whether a workload relies on a Service for traffic, or serves traffic under a budget. */
export function reliesOn(
  workload: Workload,
  selecting: KubeObject,
  { inventory }: Situation,
): boolean {
  if (!workload.isLongRunning || !inventory.hasPods(workload)) return false;
  if (selecting.kind !== 'Service')
    return (
      workload.controller !== 'daemon' &&
      inventory.servicesOf(workload).some(({ object }) => listens(workload, object))
    );
  return listens(workload, selecting);
}

/** Ports need not be declared, so only a workload that declares others is known not to listen. */
function listens({ pod: { containers } }: Workload, service: KubeObject): boolean {
  const { ports, isHeadless } = readService(service);
  const declaresNone = containers.every((each) => each.ports.length === 0);
  return (
    isHeadless ||
    ports.some(
      ({ target }) =>
        target !== undefined &&
        (containers.some((each) => showsPort(each, target)) ||
          (declaresNone && typeof target === 'number')),
    )
  );
}
