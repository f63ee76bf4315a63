import type { Inventory } from '../inventory/inventory.ts';
import type { FixSafety } from '../rules/rule.ts';
import { STDIN_NAME } from '../sources/file-index.ts';
import type { RuleFinding } from './run-rules.ts';

/** Returns the safety of a finding's fix, or `undefined` without a fix or a manifest to edit. */
export function safetyOf(
  { rule, report }: RuleFinding,
  inventory: Inventory,
): FixSafety | undefined {
  const { fix, object } = report;
  if (!fix || fix.changes.length === 0 || inventory.isReadFromCluster(object)) return undefined;
  if (inventory.unitOf(object).name === STDIN_NAME) return undefined;
  return fix.isUnsafe ? 'unsafe' : rule.fix.safety;
}
