import type { Need } from '../../rules/needs.ts';
import type { VerdictNote } from '../result.ts';

/** Says why a workload's rules do not have something that they need. */
export interface Lack extends Pick<VerdictNote, 'reason' | 'detail' | 'remedy'> {
  readonly needs: readonly Need[];
}
