import { fieldOf, type Mapping } from '../../base/field.ts';
import { InputError } from '../../base/problem.ts';
import { Inventory } from '../../inventory/inventory.ts';
import { hookOf } from '../../kube/objects/hook.ts';
import { type KubeObject, titleOf } from '../../kube/objects/object.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { titlesOf } from '../../rules/wording.ts';
import { manifestOf, mappingOf, withImmutableFields, without } from '../objects.ts';
import type { MigrateOptions } from '../options.ts';
import type { HelmRelease } from '../step.ts';
import { goalOf } from './goal.ts';
import { helmReleaseNameOf, objectOf, type Situation } from './situation.ts';

/** The workload that replaces the old one, and the objects that come with it. */
export interface Successor {
  readonly workload: Workload;
  readonly inventory: Inventory;
  /** Every object except the hooks, which helm runs by itself. */
  readonly objects: readonly KubeObject[];
  readonly release: HelmRelease | undefined;
}

/** @throws InputError */
export function successorOf(situation: Situation, options: MigrateOptions): Successor {
  const { inventory, release } = situation.target ?? {
    inventory: renamedCopy(situation, options),
    release: undefined,
  };
  const { object: old } = situation.workload;
  const alike = inventory.workloads.filter(({ kind, hook }) => kind === old.kind && !hook);
  const name = options.name ?? counterpartName(old.name, situation, release);
  const workload =
    alike.find(({ object }) => object.name === name) ??
    (alike.length === 1 && options.name === undefined ? alike[0] : undefined);
  if (!workload)
    throw new InputError(
      alike.length === 0
        ? `--to holds no ${old.kind}.`
        : `--to holds ${titlesOf(alike)}. Say with --name which takes the place of ${titleOf(old)}.`,
    );
  return {
    workload,
    inventory,
    release,
    objects: inventory.objects.filter((object) => !hookOf(object)),
  };
}

/** Returns an object's name in the new release, since charts name objects after the release. */
export function counterpartName(
  name: string,
  { live }: Situation,
  release: HelmRelease | undefined,
): string {
  const old = helmReleaseNameOf(live);
  return old !== undefined && release ? name.replace(old, release.name) : name;
}

/** Copies the workload under its new name and labels, with its Services, budgets and autoscalers. */
function renamedCopy(situation: Situation, options: MigrateOptions): Inventory {
  const { live, workload, inventory } = situation;
  const { name } = options;
  if (name === undefined)
    throw new InputError('--side-by-side needs --name for the new workload, or --to.');
  const { labels, selection, claimLabels, selecting } = goalOf(situation, options);
  const copy = fieldOf(
    withImmutableFields(fieldOf(manifestOf(live)), { selector: selection.written, claimLabels }),
  );
  const template = copy.get('spec', 'template');
  const annotations = without(
    mappingOf(copy.get('metadata', 'annotations')),
    'deployment.kubernetes.io/revision',
    'kubectl.kubernetes.io/last-applied-configuration',
  );
  const manifests: Mapping[] = [
    {
      ...mappingOf(copy),
      metadata: { ...mappingOf(copy.get('metadata')), name, annotations },
      spec: {
        ...mappingOf(copy.get('spec')),
        template: {
          ...mappingOf(template),
          metadata: { ...mappingOf(template.get('metadata')), labels },
        },
      },
    },
    ...selecting.flatMap(({ to }) => {
      const object = inventory.find(to.ref.kind, workload.object.namespace, to.ref.name);
      return object ? [withSpec(object, { selector: to.written })] : [];
    }),
    ...inventory
      .autoscalersOf(workload)
      .map(({ object, target }) =>
        withSpec(object, { scaleTargetRef: { ...mappingOf(target.field), name } }),
      ),
  ];
  const objects = manifests.flatMap(
    (each) => objectOf(fieldOf(each), workload.object.namespace) ?? [],
  );
  return new Inventory({ name, objects });
}

function withSpec({ field }: KubeObject, change: Mapping): Mapping {
  return { ...manifestOf(field), spec: { ...mappingOf(field.get('spec')), ...change } };
}
