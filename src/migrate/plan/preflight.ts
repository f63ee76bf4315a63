import { list } from '../../base/words.ts';
import { runRules } from '../../check/run-rules.ts';
import { InspectedContainers } from '../../inventory/containers.ts';
import { annotationOf, controllerOf, titleOf } from '../../kube/objects/object.ts';
import { fewestAvailable } from '../../kube/workloads/strategy.ts';
import { sizeOf, whyNotReady } from '../../kube/workloads/workload-status.ts';
import { ruleNamed } from '../../rules/catalogue.ts';
import type { Objections, Situation } from './situation.ts';

/** A migration is refused if these cannot be listed, and only warns about the `WANTED` ones. */
const NEEDED = ['services', 'poddisruptionbudgets', 'pods'];
const WANTED = [
  'nodes',
  'resourcequotas',
  'ingresses',
  'networkpolicies',
  'persistentvolumeclaims',
];

/** Runs the checks that apply to both methods of migration. */
export function preflight(situation: Situation): Objections {
  const { inventory, workload, live, networkPolicies } = situation;
  const title = titleOf(workload.object);
  const owner = controllerOf(workload.object);
  const unreadiness = whyNotReady(live);
  const unseen = [
    ...inventory.unlistedResources.filter((each) => !each.includes('/')),
    ...(networkPolicies ? [] : ['networkpolicies']),
  ];
  const needed = unseen.filter((each) => NEEDED.includes(each));
  const wanted = unseen.filter((each) => WANTED.includes(each));
  const reconciler = reconcilerOf(situation);
  return {
    refusals: sentences(
      owner &&
        `${title} belongs to ${titleOf(owner)}, which would put it back. Change that instead.`,
      unreadiness && `${title} is not whole: ${unreadiness}. Let it recover first.`,
      needed.length > 0 &&
        `This user may not list ${list(needed)}, so the plan cannot be known to be safe.`,
    ),
    warnings: sentences(
      reconciler &&
        `${reconciler.name} manages ${title}, and would undo this. ${reconciler.pause} until the corrected manifests are merged.`,
      wanted.length > 0 && `Not seen: ${list(wanted)}.`,
      inventory.snapshot?.namespace !== undefined &&
        'Not seen: the pods of other namespaces, so the nodes may have less room than was counted.',
      ...findingsOn(situation, [
        'no-readiness-probe',
        'no-drain-delay',
        'prestop-exceeds-grace',
      ]).map(({ text }) => text),
    ),
  };
}

/** Runs the checks for a migration that replaces the pods by the workload's own strategy. */
export function rolloutPreflight(situation: Situation, allowsDowntime: boolean): Objections {
  const { workload, live, inventory } = situation;
  const title = titleOf(workload.object);
  const { strategy } = workload;
  const size = sizeOf(live);
  const isHeldBack =
    workload.spec.get('paused').value === true ||
    Boolean(strategy?.field.get('rollingUpdate', 'partition').count());
  const goesDown =
    strategy &&
    size > 0 &&
    fewestAvailable(strategy, size) === 0 &&
    inventory.servicesOf(workload).length > 0;
  const downtime = `A rollout leaves ${title} with no pod for a moment.`;
  const findings = findingsOn(situation, ['rollout-stalls', 'volume-blocks-rollout']);
  const isFatal = ({ id, severity }: (typeof findings)[number]) =>
    severity === 'error' || id === 'volume-blocks-rollout';
  return {
    refusals: sentences(
      strategy?.type === 'OnDelete' &&
        `${title} replaces no pod by itself. Give it the strategy RollingUpdate first.`,
      isHeldBack &&
        `${title} is paused, or held at a partition, so its pods would not all be replaced.`,
      goesDown &&
        !allowsDowntime &&
        `${downtime} Give it more replicas or a surge first, or say --allow-downtime.`,
      ...findings.filter(isFatal).map(({ text }) => text),
    ),
    warnings: sentences(
      goesDown && allowsDowntime && downtime,
      ...findings.filter((each) => !isFatal(each)).map(({ text }) => text),
    ),
  };
}

function findingsOn({ inventory, workload, kubeVersion }: Situation, ids: readonly string[]) {
  const context = {
    inventory,
    images: new InspectedContainers(),
    kubeVersion,
    targetVersion: kubeVersion,
  };
  return runRules(ids.map(ruleNamed), context, { byRule: {}, wantsAdvice: true })
    .filter(({ workloads }) => workloads.includes(workload))
    .map(({ rule: { id }, severity, report }) => ({
      id,
      severity,
      text: `${report.message} Help: ${report.help} (${id}).`,
    }));
}

function reconcilerOf({ live }: Situation): { name: string; pause: string } | undefined {
  const has = (key: string) =>
    live.get('metadata', 'labels', key).isSet || annotationOf(live, key).isSet;
  const managers = live
    .get('metadata', 'managedFields')
    .items()
    .map((each) => each.get('manager').text());
  if (
    ['tracking-id', 'instance'].some((key) => has(`argocd.argoproj.io/${key}`)) ||
    managers.some((each) => each?.startsWith('argocd'))
  )
    return { name: 'Argo CD', pause: 'Switch off its automated sync' };
  if (['kustomize', 'helm'].some((tool) => has(`${tool}.toolkit.fluxcd.io/name`)))
    return { name: 'Flux', pause: 'Suspend it with `flux suspend`' };
  return undefined;
}

export function sentences(...candidates: readonly (string | false | undefined)[]): string[] {
  return candidates.filter((each): each is string => Boolean(each));
}
