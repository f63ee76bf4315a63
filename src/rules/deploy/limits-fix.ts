import { set } from '../../base/change.ts';
import { list } from '../../base/words.ts';
import type { RollingStrategy } from '../../kube/workloads/strategy.ts';
import type { Fix } from '../rule.ts';

export function limitsFix(
  strategy: RollingStrategy,
  limits: { readonly maxSurge?: number; readonly maxUnavailable: number },
  traits?: Pick<Fix, 'effect' | 'avoids'>,
): Fix | undefined {
  if (strategy.ignoresLimits) return undefined;
  const entries = Object.entries(limits);
  return {
    summary: `set ${list(entries.map((entry) => entry.join(': ')))}`,
    changes: entries.map(([key, value]) => set(strategy.limitsField.get(key), value, 'template')),
    ...traits,
  };
}
