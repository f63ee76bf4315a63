import type { Field } from '../../base/field.ts';
import type { ResourceRequirements, Resources } from '../pods/resources.ts';
import type { KubeObject } from './object.ts';
import { ONE, parseQuantity, type Quantity } from './quantity.ts';

/** One entry of a ResourceQuota's `spec.hard`. */
export interface QuotaLimit {
  readonly quota: KubeObject;
  readonly field: Field;
  readonly name: string;
  readonly hard: Quantity;
}

/** A scoped quota counts only some pods, so it is left out and nothing is concluded from it. */
export function readQuotaLimits(quota: KubeObject): QuotaLimit[] {
  const spec = quota.field.get('spec');
  if (spec.get('scopes').items().length > 0 || spec.get('scopeSelector').isSet) return [];
  return spec
    .get('hard')
    .entries()
    .flatMap(([name, field]) => {
      const hard = parseQuantity(field.value);
      return hard === undefined ? [] : [{ quota, field, name, hard }];
    });
}

/** Returns what one pod costs, under each name that a quota may use for a resource. */
export function quotaChargeOf({ requests, limits }: ResourceRequirements): Resources {
  const charge = new Map([
    ['pods', ONE],
    ['count/pods', ONE],
  ]);
  for (const [name, amount] of requests) charge.set(name, amount).set(`requests.${name}`, amount);
  for (const [name, amount] of limits) charge.set(`limits.${name}`, amount);
  return charge;
}

export interface QuotaRoom {
  readonly limit: QuotaLimit;
  readonly used: Quantity;
  /** How many more such pods would be admitted. */
  readonly pods: number;
}

/** Returns the limit that runs out first as pods of this charge are added, if any applies. */
export function tightestQuota(
  limits: readonly QuotaLimit[],
  usage: Resources,
  charge: Resources,
): QuotaRoom | undefined {
  let tightest: QuotaRoom | undefined;
  for (const limit of limits) {
    const each = charge.get(limit.name);
    if (!each) continue;
    const used = usage.get(limit.name) ?? 0n;
    const pods = Math.max(0, Number((limit.hard - used) / each));
    if (!tightest || pods < tightest.pods) tightest = { limit, used, pods };
  }
  return tightest;
}
