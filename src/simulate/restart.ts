import type { Node } from '../kube/node.ts';
import { groupBy } from '../source/collections.ts';
import { count } from '../source/words.ts';
import {
  describeObstacles,
  groupObstacles,
  pendingSubjects,
  referenceTo,
  remedyFor,
} from './aftermath.ts';
import { mergeBlockers } from './blockers.ts';
import { DaemonSet } from './controllers/daemon-set.ts';
import type { Outcome } from './drain.ts';
import { refusedAtRestart, withoutBetaLabels } from './readmission.ts';
import type { RefusedPod, Trouble } from './result.ts';
import type { Scene } from './scene/scene.ts';
import { type NodeChoice, selectNodes } from './select-nodes.ts';
import { type Blocker, rehearse } from './trials.ts';
import { butFor, nodesNamed, titlesOf } from './wording.ts';
import { ASSUMED_SECONDS, isActive, type Pod } from './world/pod.ts';
import type { World } from './world/world.ts';

export interface RestartChoice extends NodeChoice {
  /** The kubelets admit their pods before `beta.kubernetes.io/os` and `/arch` are back. */
  readonly withoutBetaLabels?: boolean;
}

/**
 * Reboots some nodes, or all, at once and with no drain.
 * @throws InputError
 */
export function simulateRestart(scene: Scene, choice: RestartChoice): Outcome {
  const { details, ...findings } = rehearse(scene, {
    detail: 'pods',
    perform(world) {
      const nodes = selectNodes(
        [...world.occupancy.hosts.values()].map(({ node }) => node),
        choice,
      );
      const pendingBefore = pendingSubjects(world);
      const atRisk = nodes.flatMap((node) => betaLabelRisks(world, node));
      const refused = new Map<Pod, RefusedPod>();
      for (const node of nodes) reboot(world, node, choice, refused);
      world.finish();
      const pending = world.scheduler.pending.filter(({ subject }) => !pendingBefore.has(subject));
      const blocked = [...refused].flatMap(
        ([pod, refusal]) => whyNotBack(pod, refusal, pending, world) ?? [],
      );
      return {
        blocked: mergeBlockers(blocked),
        details: { names: nodes.map(({ name }) => name), refused: [...refused.values()], atRisk },
      };
    },
  });

  const { names, refused, atRisk } = details;
  const { blocked, certain } = findings;
  const lead = `After a reboot of ${nodesNamed(names)}`;
  const replaced =
    refused.length > 0
      ? `${count(refused.length, 'pod')} ${refused.length === 1 ? 'is' : 'are'} refused by the kubelet and replaced`
      : 'every pod comes back';
  const risks = choice.withoutBetaLabels
    ? []
    : [
        ...groupBy(atRisk, ({ workload, namespace }) => `${namespace}/${workload}`).values(),
      ].flatMap((alike) => alike.slice(0, 1));
  return {
    summary:
      blocked.length > 0
        ? `${lead}, ${titlesOf(blocked)} ${certain ? 'cannot' : 'may not'} come back.`
        : `${lead}, ${replaced}${butFor(findings)}`,
    ...findings,
    risks: [...findings.risks, ...risks],
    assumptions: [
      ...findings.assumptions,
      `A node is back in ${ASSUMED_SECONDS.reboot} s, before its pods are moved elsewhere.`,
    ],
    refused,
  };
}

function reboot(
  world: World,
  node: Node,
  choice: RestartChoice,
  refused: Map<Pod, RefusedPod>,
): void {
  const pods = [...world.nodes.podsOn(node.name)].filter(isActive);
  world.journal.noteNode(
    'reboot',
    node.name,
    `${node.name} goes down with ${count(pods.length, 'pod')}`,
  );
  for (const pod of pods) world.interrupt(pod);
  world.nodes.boot(node.name, ASSUMED_SECONDS.reboot);
  world.clock.after(ASSUMED_SECONDS.reboot, () => {
    const refusals = refusedAtRestart(
      choice.withoutBetaLabels ? withoutBetaLabels(node) : node,
      pods,
    );
    for (const pod of pods) {
      const refusal = refusals.get(pod);
      if (!refusal) world.start(pod);
      else {
        const { reason: status, explanation: reason } = refusal;
        refused.set(pod, {
          ...referenceTo(pod.subject),
          pod: pod.name,
          node: node.name,
          status,
          reason,
        });
        world.journal.notePod('refused', pod, `${pod.name} fails with ${status}: ${reason}`);
        world.fail(pod);
        if (pod.owner instanceof DaemonSet) pod.owner.replaceOn(node);
      }
    }
  });
}

function whyNotBack(
  pod: Pod,
  { status, reason, node, workload, namespace }: RefusedPod,
  pending: readonly Pod[],
  world: World,
): Blocker | undefined {
  const common = { workload, namespace, nodes: [node] };
  const failure = `the kubelet fails it with ${status}, since ${reason}`;
  if (!pod.owner)
    return {
      ...common,
      reason: `${failure}, and nothing makes a bare pod again`,
      help: `${workload}: run it from a Deployment`,
    };
  const replacement = pending.find(({ subject }) => subject === pod.subject);
  const obstacles = replacement && world.scheduler.obstaclesTo(replacement);
  return (
    obstacles && {
      ...common,
      reason: `${failure}, and its replacement stays Pending: ${describeObstacles(groupObstacles(obstacles))}`,
      help: `${workload}: ${remedyFor(obstacles)}`,
    }
  );
}

function betaLabelRisks(world: World, node: Node): Trouble[] {
  const pods = [...world.nodes.podsOn(node.name)].filter(isActive);
  const anyway = refusedAtRestart(node, pods);
  return [...refusedAtRestart(withoutBetaLabels(node), pods).keys()]
    .filter((pod) => !anyway.has(pod))
    .map((pod) => ({
      ...referenceTo(pod.subject),
      reason:
        'may fail with NodeAffinity: it requires a beta.kubernetes.io label, which a node can lack as it starts. --without-beta-labels shows what follows',
    }));
}
