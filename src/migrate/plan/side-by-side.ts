import { list } from '../../base/words.ts';
import { titleOf } from '../../kube/objects/object.ts';
import { sizeOf } from '../../kube/workloads/workload-status.ts';
import type { Cluster } from '../cluster.ts';
import { helmOwnedManifestOf, manifestOf, mappingOf, refOf, refTo } from '../objects.ts';
import type { MigrateOptions } from '../options.ts';
import {
  type Action,
  moveOf,
  type Ref,
  type Step,
  titleOfRef,
  type Verification,
} from '../step.ts';
import {
  absence,
  creation,
  helmDeploy,
  patchStep,
  readiness,
  withSettleTime,
} from './handover-moves.ts';
import { routeSteps } from './handover-routes.ts';
import { type Handover, handoverOf } from './handover.ts';
import { eitherOf, reselect, Selection } from './selection.ts';
import { sideBySidePreflight } from './side-by-side-preflight.ts';
import type { Proposal, Situation } from './situation.ts';
import { type Successor, successorOf } from './successor.ts';

/** @throws InputError */
export async function planSideBySide(
  situation: Situation,
  options: MigrateOptions,
  cluster: Cluster,
): Promise<Proposal> {
  const successor = successorOf(situation, options);
  const handover = await handoverOf(situation, successor, cluster);
  const steps = new Steps(situation, successor, handover);
  const routes = routeSteps(situation, successor, handover);
  const planned = [
    ...steps.widenBudgets(),
    steps.bringUp(),
    ...steps.scale(),
    ...steps.repointServices(),
    ...routes.steps,
    ...steps.repointAutoscalers(),
    ...steps.removeRest(),
    ...steps.narrowBudgets(),
  ];
  const widened = steps.budgets.map((budget) => budget.widened);
  const { refusals, warnings } = await sideBySidePreflight(
    situation,
    successor,
    handover,
    widened,
    cluster,
  );
  return { steps: planned, refusals: [...refusals, ...routes.refusals], warnings };
}

class Steps {
  readonly #workloads: { readonly before: Ref; readonly after: Ref };

  constructor(
    situation: Situation,
    private readonly successor: Successor,
    private readonly handover: Handover,
  ) {
    this.#workloads = {
      before: refTo(situation.workload.object),
      after: refTo(successor.workload.object),
    };
  }

  /** A budget that stays has to cover both workloads for as long as both serve. */
  get budgets(): { from: Selection; widened: Selection; to: Selection }[] {
    const { labels } = this.successor.workload.pod;
    return this.#shared('PodDisruptionBudget').map(({ from, to }) => ({
      from,
      widened: from.selects(labels) ? from : eitherOf(from, to),
      to,
    }));
  }

  widenBudgets(): Step[] {
    return this.budgets.flatMap(({ from, widened }) => this.#reselect(from, widened));
  }

  narrowBudgets(): Step[] {
    return this.budgets.flatMap(({ widened, to }) => this.#reselect(widened, to));
  }

  bringUp(): Step {
    const { release } = this.successor;
    const { arriving, newRoutes } = this.handover;
    const omitted = newRoutes.length > 0 ? `, without ${list(newRoutes.map(titleOf))}` : '';
    const ready = this.successor.inventory.workloads
      .filter(({ object }) => arriving.includes(object) && WORKLOAD_KIND.test(object.kind))
      .map(({ object }) => readiness(refTo(object)));
    if (release) {
      return {
        title: `Install the release ${release.name}${omitted}`,
        forward: moveOf([helmDeploy(release, this.handover, { withRoutes: false })], ...ready),
        back: [moveOf([{ type: 'helm-uninstall', name: release.name, keepsHistory: false }])],
      };
    }
    // Workloads come last, so that their pods start with their settings and under their budget.
    const ordered = arriving.toSorted(
      (a, b) => Number(WORKLOAD_KIND.test(a.kind)) - Number(WORKLOAD_KIND.test(b.kind)),
    );
    return {
      title: `Create ${titleOf(this.successor.workload.object)}${omitted}`,
      forward: moveOf([creation(ordered)], ...ready),
      back: [moveOf([{ type: 'delete', refs: ordered.toReversed().map(refTo) }])],
    };
  }

  scale(): Step[] {
    return this.handover.pairs
      .filter(({ successor }) => successor.isScalable)
      .map(({ old, successor }) => {
        const ref = refTo(successor.object);
        const reached = this.successor.inventory
          .servicesOf(successor)
          .filter(({ object }) => this.handover.arriving.includes(object));
        return {
          title: `Scale ${titleOfRef(ref)} to the size that ${titleOfRef(refOf(old))} has by then`,
          forward: moveOf(
            [{ type: 'scale', ref, like: refOf(old), replicas: sizeOf(old) }],
            readiness(ref),
            ...reached.map(({ object }): Verification => ({
              type: 'endpoints',
              ref: refTo(object),
              workload: ref,
            })),
          ),
          back: [],
        };
      });
  }

  repointServices(): Step[] {
    return this.#shared('Service')
      .flatMap(({ from, to }) => this.#reselect(from, to))
      .map(withSettleTime);
  }

  repointAutoscalers(): Step[] {
    return this.handover.shared
      .filter(
        ({ live }) =>
          live.get('spec', 'scaleTargetRef', 'name').value === this.#workloads.before.name,
      )
      .map(({ wanted, live }) =>
        patchStep(`Have ${titleOf(wanted)} scale the new workload`, live, {
          ...mappingOf(live.get('spec')),
          scaleTargetRef: wanted.field.get('spec', 'scaleTargetRef').value,
        }),
      );
  }

  removeRest(): Step[] {
    const { leaving, oldRelease, pairs } = this.handover;
    const workloads = leaving.filter((each) => WORKLOAD_KIND.test(refOf(each).kind));
    const ordered = [...workloads, ...leaving.filter((each) => !workloads.includes(each))];
    const objects = ordered.toReversed().map(oldRelease ? helmOwnedManifestOf : manifestOf);
    const restoring = moveOf([{ type: 'create', objects }], ...workloads.map(refOf).map(readiness));
    const gone = workloads.map(refOf).map(absence);
    if (!oldRelease)
      return [
        {
          title: `Remove ${list(ordered.map(refOf).map(titleOfRef), 10)}`,
          forward: moveOf([{ type: 'delete', refs: ordered.map(refOf) }], ...gone),
          back: [restoring],
        },
      ];
    const { name, revision } = oldRelease;
    const sizes = pairs
      .filter(({ successor }) => successor.isScalable)
      .map(({ old, successor }): Action => ({
        type: 'scale',
        ref: refOf(old),
        like: refTo(successor.object),
        replicas: sizeOf(old),
      }));
    return [
      {
        title: `Uninstall the release ${name}`,
        forward: moveOf([{ type: 'helm-uninstall', name, keepsHistory: true }], ...gone),
        // helm alone would bring the Ingress back before there is a pod behind it.
        back: [
          restoring,
          moveOf([{ type: 'helm-restore', name, revision }, ...sizes], ...restoring.verifications),
        ],
      },
    ];
  }

  #shared(kind: string): { from: Selection; to: Selection }[] {
    return this.handover.shared
      .filter(
        ({ wanted }) =>
          wanted.kind === kind &&
          this.successor.inventory.workloadsOf(wanted).includes(this.successor.workload),
      )
      .map(({ wanted, live }) => ({
        from: new Selection(refOf(live), mappingOf(live.get('spec', 'selector'))),
        to: Selection.of(wanted),
      }));
  }

  #reselect(from: Selection, to: Selection): Step[] {
    return from.equals(to) ? [] : [reselect(from, to, this.#workloads)];
  }
}

const WORKLOAD_KIND = /^(Deployment|StatefulSet|DaemonSet)$/;
