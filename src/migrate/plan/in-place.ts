import { createHash } from 'node:crypto';
import { list } from '../../base/words.ts';
import { titleOf } from '../../kube/objects/object.ts';
import { titlesOf } from '../../rules/wording.ts';
import type { MigrateOptions } from '../options.ts';
import { titleOfRef } from '../step.ts';
import { adoptionFaults, coverageFaults, policyFaults } from './coverage.ts';
import { type Goal, goalOf } from './goal.ts';
import { rolloutPreflight, sentences } from './preflight.ts';
import { Selection } from './selection.ts';
import { helmReleaseNameOf, type Proposal, type Situation } from './situation.ts';
import { StepRecorder } from './step-recorder.ts';

/** A temporary label that selectors use while a label that they select by changes its value. */
const BRIDGE = 'seatrial.dev/migrating';

/**
 * Pods change their labels only in rollouts, and during each every selector matches both the old
 * pods and the new. Selectors change only between rollouts.
 */
export function planInPlace(situation: Situation, options: MigrateOptions): Proposal {
  const goal = goalOf(situation, options);
  const recorder = new StepRecorder(situation, goal);
  const old = recorder.labels;
  const changed = Object.keys(old).filter((key) => (goal.labels[key] ?? old[key]) !== old[key]);
  const pairs = [{ from: recorder.selection, to: goal.selection }, ...goal.selecting];
  const isHeld = (key: string) => pairs.some(({ from }) => from.asksFor(key));
  // A value can change in the first rollout if nothing selects by it yet.
  const held = Object.fromEntries(Object.entries(old).filter(([key]) => isHeld(key)));
  const isBridged = changed.some((key) => isHeld(key) && pairs.some(({ to }) => to.asksFor(key)));

  if (isBridged) {
    const bridge = {
      [BRIDGE]: createHash('sha256').update(titleOfRef(recorder.ref)).digest('hex').slice(0, 10),
    };
    const across = (selection: Selection) =>
      changed.some((key) => selection.asksFor(key)) ? selection.with(bridge, changed) : selection;
    recorder.roll({ ...goal.labels, ...held, ...bridge });
    recorder.select(
      across(goal.selection),
      goal.selecting.map(({ to }) => across(to)),
    );
    recorder.roll({ ...goal.labels, ...bridge });
  } else if (pairs.some(({ to }) => !to.selects(recorder.podLabels(old)))) {
    recorder.roll({ ...goal.labels, ...held });
  }
  recorder.select(
    goal.selection,
    goal.selecting.map(({ to }) => to),
  );
  recorder.roll(goal.labels);
  recorder.sweep();
  return recorder.steps.length === 0
    ? { steps: [], refusals: [], warnings: goal.warnings }
    : checkedProposal(recorder, goal, situation, options);
}

function checkedProposal(
  recorder: StepRecorder,
  goal: Goal,
  situation: Situation,
  { allowDowntime = false }: MigrateOptions,
): Proposal {
  const { workload, inventory, live, target } = situation;
  const title = titleOf(workload.object);
  const final = recorder.podLabels(goal.labels);
  const rollout = recorder.hasRollout
    ? rolloutPreflight(situation, allowDowntime)
    : { refusals: [], warnings: [] };
  const alsoSelected = inventory
    .select(goal.selection.requirements, workload.pod.namespace)
    .filter((each) => each !== workload);
  const emptied = [
    { from: Selection.of(workload.object), to: goal.selection },
    ...goal.selecting,
  ].filter(({ from, to }) => to.requirements.length === 0 && from.requirements.length > 0);
  const spreadKeys = ['affinity', 'topologySpreadConstraints']
    .flatMap((key) => [...workload.pod.spec.get(key).descendants()])
    .flatMap(({ key, value }) => [key, value]);
  const stale = [...workload.pod.labels]
    .filter(([key, value]) => final.get(key) !== value && spreadKeys.includes(key))
    .map(([key]) => key);
  const deployer = helmReleaseNameOf(live) === undefined ? 'manifests' : 'chart';
  return {
    steps: recorder.steps,
    refusals: sentences(
      ...emptied.map(
        ({ to }) => `The selector of ${to.title} would be empty. Give it another label.`,
      ),
      recorder.losesPods && `The selector of ${title} would not match its own pods.`,
      ...coverageFaults(recorder.moments, situation),
      ...adoptionFaults(recorder.orphaned, situation),
      ...policyFaults(final, situation),
      ...rollout.refusals,
    ),
    warnings: sentences(
      ...goal.warnings,
      ...rollout.warnings,
      alsoSelected.length > 0 &&
        `The new selector also matches the pods of ${titlesOf(alsoSelected)}.`,
      stale.length > 0 &&
        `Its affinity or spread selects pods by ${list(stale)}, which changes. Correct that in the next deploy.`,
      `${target ? `Deploy the corrected ${deployer} next` : `Make the same change in its ${deployer}`}: the API server will refuse the old selector.`,
    ),
  };
}
