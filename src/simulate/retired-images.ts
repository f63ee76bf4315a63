// What an upgrade comes to if a pool's image is not made for the target version.
import type { Inventory } from '../inventory/inventory.ts';
import {
  byWrittenImage,
  type ImageTarget,
  isSurelyRetired,
  retiredImagesIn,
  type RetiredUse,
} from '../inventory/retired-images.ts';
import { formatKubeVersion } from '../kube/versions/version.ts';
import { type Advice, type Blocked, referenceTo, titleOfWorkload } from '../world/troubles.ts';
import type { OperationResult } from './result.ts';
import { changesFrom, formatAdvice, titlesOf } from './wording.ts';

/**
 * Amends a roll that was played as if new nodes came. What is an error in `check` blocks the
 * upgrade, and what is a warning there is a risk.
 */
export function withRetiredImages(
  roll: OperationResult,
  inventory: Inventory,
  choice: ImageTarget & { readonly pool?: string | undefined },
): OperationResult {
  const uses = retiredImagesIn(inventory, choice).filter(
    ({ pool }) => choice.pool === undefined || choice.pool === pool?.name,
  );
  const distinct = byWrittenImage(uses).flatMap((alike) => alike.slice(0, 1));
  const retired = distinct.filter(isSurelyRetired);
  const blocked = retired.map(blockOf);
  const doubts = distinct
    .filter((use) => !isSurelyRetired(use))
    .map((use) => ({
      ...referenceOf(use),
      reason: `may get no new node after ${lastVersionOf(use)}; move it to ${use.retired.replacement}`,
    }));
  const risks = [...roll.risks, ...doubts];
  if (blocked.length === 0)
    return doubts.length > 0 && roll.outcome === 'completes'
      ? {
          ...roll,
          risks,
          summary: `${roll.summary} That assumes an image of the new version for ${titlesOf(doubts)}.`,
        }
      : { ...roll, risks };
  const others = roll.outcome === 'blocked' ? ` With another image: ${roll.summary}` : '';
  return {
    ...roll,
    summary: `The upgrade will fail, since ${titlesOf(blocked)} can get no new node.${others}`,
    outcome: 'blocked',
    certain: true,
    likely: true,
    blocked: [...blocked, ...roll.blocked],
    risks,
    changes: [...changesFrom(retired.map(adviceOn)), ...roll.changes],
    assumptions: [
      ...roll.assumptions,
      'The roll was played as if every pool had an image of the new version, to find the other blockers.',
    ],
  };
}

function blockOf(use: RetiredUse): Blocked {
  const reference = referenceOf(use);
  return {
    ...reference,
    reason: `it can get no new node after ${lastVersionOf(use)}`,
    nodes: use.pool?.nodes.map(({ name }) => name) ?? [],
    help: formatAdvice(adviceOn(use)),
    certain: true,
    likely: true,
  };
}

function adviceOn(use: RetiredUse): Advice {
  return {
    target: titleOfWorkload(referenceOf(use)),
    remedy: `move it to ${use.retired.replacement}`,
  };
}

function referenceOf({ pool, name }: RetiredUse) {
  return referenceTo({ kind: pool ? 'NodePool' : 'EC2NodeClass', namespace: '', name });
}

function lastVersionOf({ retired }: RetiredUse): string {
  return `${formatKubeVersion(retired.lastVersion)}, the last version with ${retired.title}`;
}
