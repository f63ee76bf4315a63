import { unique } from '../../base/collections.ts';
import { isMapping } from '../../base/field.ts';
import { list } from '../../base/words.ts';
import { titleOf } from '../../kube/objects/object.ts';
import { addressesOf } from '../../kube/objects/route.ts';
import { manifestOf, mappingOf, refOf, refTo } from '../objects.ts';
import { type Action, moveOf, type Step, titleOfRef, type Verification } from '../step.ts';
import {
  absence,
  creation,
  helmDeploy,
  patchStep,
  SETTLED,
  withSettleTime,
} from './handover-moves.ts';
import type { Handover } from './handover.ts';
import { repointed } from './repoint.ts';
import type { Situation } from './situation.ts';
import type { Successor } from './successor.ts';

/** Moves the traffic: new routes come first, and the old go while their pods still serve. */
export function routeSteps(
  situation: Situation,
  successor: Successor,
  handover: Handover,
): { steps: Step[]; refusals: string[] } {
  const kept = handover.keptRoutes.map((route) => {
    const wanted = handover.shared.find(
      ({ live }) => live.get('metadata', 'uid').value === route.get('metadata', 'uid').value,
    )?.wanted;
    const { spec, refusals } = wanted
      ? { spec: wanted.field.get('spec').value, refusals: [] }
      : repointed(route, situation, successor, handover);
    const step = patchStep(`Point ${titleOfRef(refOf(route))} at the new Service`, route, {
      ...mappingOf(route.get('spec')),
      ...(isMapping(spec) && spec),
    });
    return { step: withSettleTime(step), refusals };
  });
  return {
    steps: [
      ...addRouteSteps(successor, handover),
      ...kept.map(({ step }) => step),
      ...removeRouteSteps(handover),
    ],
    refusals: kept.flatMap(({ refusals }) => refusals),
  };
}

function addRouteSteps({ release }: Successor, handover: Handover): Step[] {
  const { newRoutes, oldRoutes } = handover;
  if (newRoutes.length === 0) return [];
  // A controller that gives each Ingress a load balancer of its own moves the site to another address.
  const addresses = unique(oldRoutes.flatMap(addressesOf));
  const served = newRoutes
    .filter(({ kind }) => kind === 'Ingress' && addresses.length > 0)
    .map((route): Verification => ({ type: 'address', ref: refTo(route), addresses }));
  const [add, takeBack]: [Action, Action] = release
    ? [
        helmDeploy(release, handover, { withRoutes: true }),
        helmDeploy(release, handover, { withRoutes: false }),
      ]
    : [creation(newRoutes), { type: 'delete', refs: newRoutes.map(refTo) }];
  return [
    {
      title: `Add ${list(newRoutes.map(titleOf))}`,
      forward: moveOf([add], ...served, SETTLED),
      back: [moveOf([takeBack], SETTLED)],
    },
  ];
}

function removeRouteSteps({ oldRoutes }: Handover): Step[] {
  if (oldRoutes.length === 0) return [];
  const refs = oldRoutes.map(refOf);
  return [
    {
      title: `Remove ${list(refs.map(titleOfRef))}, while its pods still serve`,
      forward: moveOf([{ type: 'delete', refs }], ...refs.map(absence), SETTLED),
      back: [moveOf([{ type: 'create', objects: oldRoutes.map(manifestOf) }], SETTLED)],
    },
  ];
}
