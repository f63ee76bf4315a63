import { isDeepStrictEqual } from 'node:util';
import { unique } from '../../base/collections.ts';
import { list } from '../../base/words.ts';
import type { Labels } from '../../kube/objects/labels.ts';
import { podLabelsField } from '../../kube/workloads/workload.ts';
import { immutableFieldsOf, labelsOf, mergePatch, refTo } from '../objects.ts';
import {
  type Action,
  type ImmutableFields,
  moveOf,
  type Ref,
  type Step,
  titleOfRef,
} from '../step.ts';
import type { Moment } from './coverage.ts';
import type { Goal } from './goal.ts';
import { sentences } from './preflight.ts';
import { type LabelSet, reselect, Selection } from './selection.ts';
import type { Situation } from './situation.ts';

/** Records the steps of an in-place migration, and the selectors and labels after each. */
export class StepRecorder {
  readonly ref: Ref;
  readonly steps: Step[] = [];
  readonly moments: Moment[] = [];
  /** The labels that the workload's pods have each time that they are orphaned. */
  readonly orphaned: Labels[] = [];
  labels: LabelSet;
  selection: Selection;
  hasRollout = false;
  losesPods = false;
  #identity: ImmutableFields;
  #selecting: readonly Selection[];
  readonly #retired: string[] = [];

  constructor(
    private readonly situation: Situation,
    private readonly goal: Goal,
  ) {
    const { workload, live } = situation;
    this.ref = refTo(workload.object);
    this.labels = labelsOf(podLabelsField(workload));
    this.selection = Selection.of(workload.object);
    this.#identity = immutableFieldsOf(live);
    this.#selecting = goal.selecting.map(({ from }) => from);
  }

  /** Returns the template's labels together with those that the controller adds. */
  podLabels(written: LabelSet): Labels {
    const { workload } = this.situation;
    const added = [...workload.pod.labels].filter(
      ([key]) => !podLabelsField(workload).get(key).isSet,
    );
    return new Map([...added, ...Object.entries(written)]);
  }

  roll(labels: LabelSet): void {
    const { ref, labels: old } = this;
    const changes = Object.entries(mergePatch(old, labels));
    if (changes.length === 0) return;
    const relabel = (from: LabelSet, to: LabelSet): Action => ({
      type: 'patch',
      ref,
      patch: { spec: { template: { metadata: { labels: mergePatch(from, to) } } } },
    });
    const given = changes.filter(([, value]) => value !== null).map((each) => each.join('='));
    const taken = changes.filter(([, value]) => value === null).map(([key]) => key);
    const how = sentences(
      given.length > 0 && `with ${list(given, 10)}`,
      taken.length > 0 && `without ${list(taken, 10)}`,
    );
    this.steps.push({
      title: `Roll out pods ${how.join(', and ')}`,
      forward: moveOf([relabel(old, labels)], { type: 'ready', ref }),
      back: [moveOf([relabel(labels, old)], { type: 'ready', ref })],
    });
    this.hasRollout = true;
    this.labels = labels;
    this.#recordMoment(old, labels);
  }

  select(own: Selection, selecting: readonly Selection[]): void {
    this.#recreateWith(own);
    for (const [index, to] of selecting.entries()) {
      const from = this.#selecting[index];
      if (!from || from.equals(to)) continue;
      this.steps.push(reselect(from, to, { before: this.ref, after: this.ref }));
      this.#selecting = this.#selecting.with(index, to);
      this.#recordMoment(this.labels);
    }
  }

  /** Adds a step that deletes old revisions. A rollback strands some too, so it also sweeps. */
  sweep(): void {
    const [first] = this.steps;
    if (!first || this.#retired.length === 0 || !this.hasRollout) return;
    const selectors = unique([...this.#retired, this.selection.toString()]);
    const sweeping = moveOf([{ type: 'sweep', ref: this.ref, selectors }]);
    if (this.#retired.length > 1) first.back.push(sweeping);
    this.steps.push({
      title: 'Clear away the old revisions, which the new selector does not match',
      forward: sweeping,
      back: [],
    });
  }

  #recreateWith(selection: Selection): void {
    const { ref } = this;
    const from = this.#identity;
    const to = { selector: selection.written, claimLabels: this.goal.claimLabels };
    if (selection.equals(this.selection) && isDeepStrictEqual(from.claimLabels, to.claimLabels))
      return;
    const orphan = (identity: ImmutableFields) => moveOf([{ type: 'orphan', ref, identity }]);
    const recreate = (identity: ImmutableFields) =>
      moveOf([{ type: 'recreate', ref, identity }], { type: 'ready', ref });
    this.steps.push(
      {
        title: `Delete ${titleOfRef(ref)}, and leave its pods running`,
        forward: { ...orphan(from), verifications: [{ type: 'gone', ref }] },
        back: [recreate(from)],
      },
      {
        title: `Create it again with the selector ${selection.toString()}, so that it adopts them`,
        forward: recreate(to),
        back: [orphan(to)],
      },
    );
    this.orphaned.push(this.podLabels(this.labels));
    this.#retired.push(this.selection.toString());
    [this.selection, this.#identity] = [selection, to];
    this.#recordMoment(this.labels);
  }

  #recordMoment(...written: readonly LabelSet[]): void {
    const pods = written.map((each) => this.podLabels(each));
    this.losesPods ||= !pods.every((labels) => this.selection.selects(labels));
    this.moments.push({ selections: this.#selecting, pods });
  }
}
