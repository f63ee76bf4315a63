import type { KubeVersion } from '../kube/versions/version.ts';
import type { Guard } from './guard.ts';
import { autoscalerTargetMissing } from './policies/autoscaler-target-missing.ts';
import { budgetAllowsNothing } from './policies/budget-allows-nothing.ts';
import { budgetSelectsUnscalable } from './policies/budget-selects-unscalable.ts';
import { budgetsOverlap } from './policies/budgets-overlap.ts';
import { labelsNotUnique, missingIdentityLabels } from './policies/identity-labels.ts';
import { removedFeature } from './policies/removed-feature.ts';
import { rolloutStalls } from './policies/rollout-stalls.ts';
import { volumeBlocksRollout } from './policies/volume-blocks-rollout.ts';

export function errorGuards(version: KubeVersion): Guard[] {
  return [
    ...rolloutStalls,
    ...volumeBlocksRollout,
    ...budgetSelectsUnscalable,
    ...budgetAllowsNothing,
    ...budgetsOverlap,
    ...removedFeature(version),
    ...autoscalerTargetMissing,
  ];
}

/** The guards for the label convention, whose violations `check` does not call errors. */
export const LABEL_GUARDS: readonly Guard[] = [...missingIdentityLabels, ...labelsNotUnique];
