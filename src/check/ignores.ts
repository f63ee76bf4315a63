import { resolve } from 'node:path';
import { append } from '../base/collections.ts';
import type { Field } from '../base/field.ts';
import type { Problem } from '../base/problem.ts';
import { locationOf } from '../base/source-file.ts';
import { didYouMean } from '../base/words.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { templateOf } from '../kube/kinds/registry.ts';
import { annotationOf, type KubeObject } from '../kube/objects/object.ts';
import { isRuleId, RULE_IDS } from '../rules/catalogue.ts';
import type { Ignore } from '../workspace/settings/settings.ts';
import { filesOf } from './mark-lines.ts';
import type { RuleFinding } from './run-rules.ts';

const ANNOTATION = 'seatrial.dev/ignore';

interface Annotation {
  readonly field: Field;
  readonly rules: readonly string[];
  readonly reason: string;
}

/** Decides which of a unit's findings the user has accepted. */
export class Ignores {
  /** Keyed by the object's field, since a workload rolled up from pods holds a copy of the object. */
  readonly #annotations = new Map<Field, Annotation[]>();

  constructor(
    private readonly inventory: Inventory,
    private readonly fromSettings: readonly Ignore[],
    private readonly cwd: string,
  ) {
    for (const object of inventory.objects) {
      const template = templateOf(object);
      const own = annotationOn(object.field);
      const onPods = template === object.field ? undefined : annotationOn(template);
      if (own) append(this.#annotations, object.field, own);
      if (onPods) append(this.#annotations, object.field, onPods);
    }
  }

  /** Reports annotations that name an unknown rule, and so do not do what their author thinks. */
  problems(): Problem[] {
    return [...this.#annotations.values()].flat().flatMap(({ field, rules }) =>
      rules
        .filter((rule) => !isRuleId(rule))
        .map((rule) => ({
          message: `${ANNOTATION} names "${rule}", and there is no such rule.${didYouMean(rule, RULE_IDS)}`,
          location: locationOf(field.locate()),
        })),
    );
  }

  /** Returns why a finding is ignored, if it is on its object or on every workload it affects. */
  reasonFor({ rule, report, workloads }: RuleFinding): string | undefined {
    if (this.#annotations.size === 0 && this.fromSettings.length === 0) return undefined;
    const paths = () =>
      [...filesOf(report.marks), this.inventory.unitOf(report.object).name].map((name) =>
        resolve(this.cwd, name),
      );
    const reasonOn = (object: KubeObject) =>
      this.#annotations.get(object.field)?.find(({ rules }) => rules.includes(rule.id))?.reason ??
      this.fromSettings.find(
        (ignore) =>
          (ignore.rule ?? rule.id) === rule.id &&
          (ignore.namespace ?? object.namespace) === object.namespace &&
          ignore.matchesObject(`${object.kind}/${object.name}`) &&
          (!ignore.matchesPath || paths().some(ignore.matchesPath)),
      )?.reason;
    const workloadReasons = workloads.map(({ object }) => reasonOn(object));
    return (
      reasonOn(report.object) ??
      (workloadReasons.includes(undefined) ? undefined : workloadReasons[0])
    );
  }
}

/** Parses the annotation: rule ids separated by commas or spaces, then an optional ` -- reason`. */
function annotationOn(holder: Field | undefined): Annotation | undefined {
  if (!holder?.valueAt('metadata', 'annotations', ANNOTATION)) return undefined;
  const field = annotationOf(holder, ANNOTATION);
  const [, rules, reason] = /^(.*?)(?:(?:\s--\s|[:#])(.*))?$/s.exec(field.text() ?? '') ?? [];
  if (!rules) return undefined;
  return {
    field,
    rules: rules.split(/[\s,]+/).filter(Boolean),
    reason: reason?.trim() || `the ${ANNOTATION} annotation`,
  };
}
