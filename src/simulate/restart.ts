import { count, list } from '../base/words.ts';
import type { Node } from '../kube/nodes/node.ts';
import { endsAtReboot, refusedAtRestart, withoutBetaLabels } from '../kube/nodes/readmission.ts';
import { mergeBlockers } from '../world/blockers.ts';
import { DaemonSet } from '../world/controllers/daemon-set.ts';
import { ASSUMED_SECONDS, isActive, type Pod } from '../world/pod.ts';
import { type Proofs, suitsNoNode } from '../world/proofs/proofs.ts';
import type { Scene, Subject } from '../world/scene/scene.ts';
import { explainObstacles, pendingSubjects, remedyFor } from '../world/scheduling-report.ts';
import { type Blocker, referenceTo, titleOfWorkload, type Trouble } from '../world/troubles.ts';
import type { World } from '../world/world.ts';
import type { OperationResult, RefusedPod } from './result.ts';
import { choosableNodes, type NodeChoice, selectNodes } from './select-nodes.ts';
import { caveatsOf, runTrials, type TrialResults } from './trials.ts';
import { formatNodeNames, oneForEachWorkload, titlesOf } from './wording.ts';

export interface RestartChoice extends NodeChoice {
  /** The kubelets admit their pods before `beta.kubernetes.io/os` and `/arch` are back. */
  readonly withoutBetaLabels?: boolean;
}

/** The pods that fail in a reboot. */
interface Losses {
  readonly refused: Map<Pod, RefusedPod>;
  /** Those that the kubelet admits, and whose containers it does not start again. */
  readonly ended: Pod[];
}

const NOT_RESTARTED = 'it has restartPolicy: Never, so the kubelet does not start it again';

/**
 * Reboots some nodes, or all, at once and with no drain.
 * @throws InputError
 */
export function simulateRestart(scene: Scene, choice: RestartChoice): OperationResult {
  const { details, ...results } = runTrials(scene, {
    detail: 'pods',
    perform(world) {
      const nodes = selectNodes(choosableNodes(world), choice);
      const pendingBefore = pendingSubjects(world);
      const atRisk = choice.withoutBetaLabels ? [] : betaLabelRisks(world, nodes);
      const losses: Losses = { refused: new Map(), ended: [] };
      const { refused, ended } = losses;
      for (const node of nodes) reboot(world, node, choice, losses);
      world.finish();
      const pending = world.scheduler.pending.filter(({ subject }) => !pendingBefore.has(subject));
      const blocked = [
        ...[...refused].map(([pod, { status, reason }]) =>
          whyNotBack(pod, `the kubelet fails it with ${status}, since ${reason}`, pending, world),
        ),
        ...ended.map((pod) => whyNotRunAgain(pod, pending, world)),
      ].filter((each) => each !== undefined);
      return {
        blocked: mergeBlockers(blocked),
        details: {
          names: nodes.map(({ name }) => name),
          refused: [...refused.values()],
          ended: ended.length,
          atRisk: [...atRisk, ...interruptedRuns(ended)],
        },
      };
    },
    prove: (world, usual) =>
      restartProofs(world, usual.details.refused.length + usual.details.ended > 0),
  });

  const { names, refused, ended, atRisk } = details;
  return {
    summary: summaryOf(results, names, refused.length, ended),
    ...results,
    risks: [...results.risks, ...atRisk],
    assumptions: [
      ...results.assumptions,
      `A node is back in ${ASSUMED_SECONDS.reboot} s, before its pods are moved elsewhere.`,
    ],
    refused,
  };
}

/** A kubelet's refusals follow from its node alone. Only the replacements leave anything to choose. */
function restartProofs(world: World, hasAnyFailed: boolean): Proofs {
  const hasNoNode = (subject: Subject) =>
    world.controllersOf(subject).every(({ record }) => suitsNoNode(record.template, world));
  return {
    completes: () => !hasAnyFailed,
    isBlocked: hasNoNode,
    staysPending: (subject) =>
      !hasAnyFailed || (world.controllersOf(subject).length > 0 && hasNoNode(subject)),
  };
}

function summaryOf(
  results: TrialResults,
  names: readonly string[],
  refused: number,
  ended: number,
): string {
  const { blocked } = results;
  const lead = `After a reboot of ${formatNodeNames(names)}`;
  if (blocked.length > 0)
    return `${lead}, ${titlesOf(blocked)} ${cannotOrMayNot(results)} come back.`;
  const losses = [
    refused > 0 && `refuses ${count(refused, 'pod')}`,
    ended > 0 && `does not restart ${count(ended, 'pod')}`,
  ].filter((each) => each !== false);
  const outcome = losses.length > 0 ? `the kubelet ${list(losses)}` : 'every pod comes back';
  return `${lead}, ${outcome}${caveatsOf(results)}`;
}

function cannotOrMayNot({ certain, likely }: TrialResults): string {
  if (certain) return 'cannot';
  return likely ? 'probably cannot' : 'may not';
}

function reboot(world: World, node: Node, choice: RestartChoice, { refused, ended }: Losses): void {
  const { clock, journal, nodes } = world;
  const pods = activePodsOn(world, node);
  journal.noteNode('reboot', node.name, `${node.name} goes down with ${count(pods.length, 'pod')}`);
  // A Pending pod has run no container yet, so it has none to restart.
  const ending = new Set(
    pods.filter(({ phase, requirements }) => phase === 'Running' && endsAtReboot(requirements.pod)),
  );
  for (const pod of pods) world.interrupt(pod);
  nodes.boot(node.name, ASSUMED_SECONDS.reboot);
  clock.after(ASSUMED_SECONDS.reboot, () => {
    const asItStarts = choice.withoutBetaLabels ? withoutBetaLabels(node) : node;
    const refusals = refusedAtRestart(asItStarts, pods);
    for (const pod of pods.filter((each) => !refusals.has(each))) {
      if (ending.has(pod)) {
        ended.push(pod);
        journal.notePod('refused', pod, `${pod.name} fails: ${NOT_RESTARTED}`);
        world.fail(pod);
      } else world.start(pod);
    }
    for (const [pod, { reason: status, explanation: reason }] of refusals) {
      const reference = referenceTo(pod.subject);
      refused.set(pod, { ...reference, pod: pod.name, node: node.name, status, reason });
      journal.notePod('refused', pod, `${pod.name} fails with ${status}`);
      world.fail(pod);
      if (pod.owner instanceof DaemonSet) pod.owner.replaceOn(node);
    }
  });
}

function activePodsOn(world: World, { name }: Node): Pod[] {
  return [...world.nodes.podsOn(name)].filter(isActive);
}

function whyNotBack(
  pod: Pod,
  failure: string,
  pending: readonly Pod[],
  world: World,
): Blocker | undefined {
  const common = { ...referenceTo(pod.subject), nodes: [pod.node ?? ''] };
  const title = titleOfWorkload(common);
  if (pod.isStatic)
    return {
      ...common,
      reason: failure,
      help: { target: title, remedy: 'correct its file on the node' },
    };
  if (!pod.owner)
    return {
      ...common,
      reason: `${failure}, and nothing makes a bare pod again`,
      help: { target: title, remedy: 'run it from a Deployment' },
    };
  const replacement = pending.find(({ subject }) => subject === pod.subject);
  const obstacles = replacement && world.scheduler.obstaclesTo(replacement);
  return (
    obstacles && {
      ...common,
      reason: `${failure}, and its replacement stays Pending: ${explainObstacles(obstacles)}`,
      help: { target: title, remedy: remedyFor(obstacles) },
    }
  );
}

function whyNotRunAgain(pod: Pod, pending: readonly Pod[], world: World): Blocker | undefined {
  const blocker = whyNotBack(pod, NOT_RESTARTED, pending, world);
  if (!blocker || pod.owner || pod.isStatic) return blocker;
  const remedy = 'run it from a Job, or give it restartPolicy: OnFailure';
  return { ...blocker, help: { ...blocker.help, remedy } };
}

/** A controller may make such a pod again, but a Job counts the failure and may give up. */
function interruptedRuns(ended: readonly Pod[]): Trouble[] {
  const reason =
    'may have to start its work again, or fail: a reboot ends a pod with restartPolicy: Never';
  const owned = ended.filter(({ owner }) => owner);
  return oneForEachWorkload(owned.map(({ subject }) => ({ ...referenceTo(subject), reason })));
}

/** Returns the workloads that the kubelets would refuse only while the beta labels are missing. */
function betaLabelRisks(world: World, nodes: readonly Node[]): Trouble[] {
  const reason =
    'may fail with NodeAffinity: it requires a beta.kubernetes.io label, which a node can lack as it starts. --without-beta-labels shows what follows';
  const risks = nodes.flatMap((node) => {
    const pods = activePodsOn(world, node);
    const anyway = refusedAtRestart(node, pods);
    return [...refusedAtRestart(withoutBetaLabels(node), pods).keys()]
      .filter((pod) => !anyway.has(pod))
      .map((pod) => ({ ...referenceTo(pod.subject), reason }));
  });
  return oneForEachWorkload(risks);
}
