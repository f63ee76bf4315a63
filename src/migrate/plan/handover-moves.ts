import type { Field, Mapping } from '../../base/field.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import { mappingOf, mergePatch, refOf, refTo } from '../objects.ts';
import {
  type Action,
  type HelmRelease,
  type Move,
  moveOf,
  type Ref,
  type Step,
  type Verification,
} from '../step.ts';
import type { Handover } from './handover.ts';

export const SETTLED: Verification = { type: 'settled' };

export const readiness = (ref: Ref): Verification => ({ type: 'ready', ref });
export const absence = (ref: Ref): Verification => ({ type: 'gone', ref });

export function creation(objects: readonly KubeObject[]): Action {
  return { type: 'create', objects: objects.map(({ field }) => mappingOf(field)) };
}

export function patchStep(title: string, live: Field, spec: Mapping): Step {
  const old = mappingOf(live.get('spec'));
  const change = (from: Mapping, to: Mapping) =>
    moveOf([{ type: 'patch', ref: refOf(live), patch: { spec: mergePatch(from, to) } }]);
  return { title, forward: change(old, spec), back: [change(spec, old)] };
}

export function withSettleTime({ title, forward, back }: Step): Step {
  const wait = ({ actions, verifications }: Move) => moveOf(actions, ...verifications, SETTLED);
  return { title, forward: wait(forward), back: back.map(wait) };
}

export function helmDeploy(
  release: HelmRelease,
  { newRoutes, pairs }: Handover,
  { withRoutes }: { readonly withRoutes: boolean },
): Action {
  return {
    type: 'helm-deploy',
    release,
    without: withRoutes ? [] : newRoutes.map(refTo),
    sized: pairs
      .filter(({ successor }) => successor.spec.get('replicas').isSet)
      .map(({ successor }) => refTo(successor.object)),
  };
}
