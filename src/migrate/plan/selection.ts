import { isDeepStrictEqual } from 'node:util';
import { unique } from '../../base/collections.ts';
import { fieldOf, type Mapping } from '../../base/field.ts';
import type { Labels } from '../../kube/objects/labels.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import {
  formatSelector,
  match,
  readLabelSelector,
  readSelector,
  type Selector,
} from '../../kube/objects/selector.ts';
import { mappingOf, mergePatch, refTo, without } from '../objects.ts';
import {
  type Action,
  moveOf,
  type Ref,
  type Step,
  titleOfRef,
  type Verification,
} from '../step.ts';

export type LabelSet = Readonly<Record<string, string>>;

/** The selector of a workload, a Service or a budget, as it is written. */
export class Selection {
  readonly requirements: Selector;

  constructor(
    readonly ref: Ref,
    readonly written: Mapping,
  ) {
    const field = fieldOf(written);
    this.requirements = this.isService ? readLabelSelector(field) : (readSelector(field) ?? []);
  }

  static of(object: KubeObject): Selection {
    return new Selection(refTo(object), mappingOf(object.field.get('spec', 'selector')));
  }

  get isService(): boolean {
    return this.ref.kind === 'Service';
  }

  get title(): string {
    return titleOfRef(this.ref);
  }

  /** A label that a controller generates is taken to match, as it does now. */
  selects(labels: Labels): boolean {
    return match(this.requirements, labels) !== 'no';
  }

  asksFor(key: string): boolean {
    return this.requirements.some((each) => each.key === key);
  }

  equals(other: Selection): boolean {
    return isDeepStrictEqual(this.written, other.written);
  }

  /** Returns a copy that requires `labels`, and drops any other term on those keys or `dropped`. */
  with(labels: LabelSet, dropped: readonly string[] = []): Selection {
    const isKept = (key: unknown) => ![...dropped, ...Object.keys(labels)].includes(String(key));
    const field = fieldOf(this.written);
    const old = mappingOf(this.isService ? field : field.get('matchLabels'));
    const matchLabels = { ...without(old, ...dropped), ...labels };
    if (this.isService) return new Selection(this.ref, matchLabels);
    const matchExpressions = field
      .get('matchExpressions')
      .items()
      .filter((each) => isKept(each.get('key').value))
      .map(mappingOf);
    return new Selection(this.ref, {
      ...(Object.keys(matchLabels).length > 0 && { matchLabels }),
      ...(matchExpressions.length > 0 && { matchExpressions }),
    });
  }

  toString(): string {
    return formatSelector(this.requirements) || 'everything';
  }
}

/** Changes the selector of a Service or a budget in one write, so that it is never without one. */
export function reselect(
  from: Selection,
  to: Selection,
  workloads: { before: Ref; after: Ref },
): Step {
  const { ref } = from;
  const change = (a: Selection, b: Selection): Action => ({
    type: 'patch',
    ref,
    patch: { spec: { selector: mergePatch(a.written, b.written) } },
  });
  const check = (workload: Ref): Verification =>
    from.isService ? { type: 'endpoints', ref, workload } : { type: 'budget', ref };
  return {
    title: `Make ${from.title} select ${to.toString()}`,
    forward: moveOf([change(from, to)], check(workloads.after)),
    back: [moveOf([change(to, from)], check(workloads.before))],
  };
}

/** Selects what either of two selectors does, by the keys that both ask a value of. */
export function eitherOf(a: Selection, b: Selection): Selection {
  const matchExpressions = a.requirements.flatMap(({ key, operator, values }) => {
    const other = b.requirements.find((each) => each.key === key && each.operator === 'In');
    return other && operator === 'In'
      ? { key, operator, values: unique([...values, ...other.values]) }
      : [];
  });
  return new Selection(a.ref, { matchExpressions });
}
