import { sha256Of } from '../base/digest.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { nameOf } from '../rules/wording.ts';
import { faultOf } from './fault.ts';
import type { RuleFinding } from './run-rules.ts';

/**
 * Names a finding by its rule, unit, object and fault. Lines, numbers and other findings have no
 * part in it, so mending one finding never hands its id to another.
 */
export function findingIdOf({ rule, report }: RuleFinding, inventory: Inventory): string {
  const { object, message } = report;
  // The message tells containers apart where the fault lies in an image, and so has no field.
  const gist = message.replaceAll(/(?<![\w-])\d+(\.\d+)?/g, '0');
  const parts = [rule.id, inventory.unitOf(object).name, nameOf(object), faultOf(report), gist];
  return sha256Of(parts).toString('hex').slice(0, 12);
}
