import { unique } from '../../base/collections.ts';
import { list } from '../../base/words.ts';
import {
  ALB_TO_PODS,
  type FrontKind,
  GOOGLE_TO_PODS,
  HTTP_PROXY,
  INGRESS_NGINX,
  KUBE_PROXY,
  lagOf,
  NLB_TO_PODS,
  TRAEFIK,
} from '../../kube/fronts/front.ts';
import type { FrontName } from '../limits.ts';
import type { DrillResult } from '../result.ts';

/** A proxy in the cluster learns of a change in about this time. */
const LEAST_LAG_SECONDS = 1;

const NAMED_FRONTS: Readonly<Record<FrontName, FrontKind>> = {
  'kube-proxy': KUBE_PROXY,
  proxy: HTTP_PROXY,
  'ingress-nginx': INGRESS_NGINX,
  traefik: TRAEFIK,
  alb: ALB_TO_PODS,
  nlb: NLB_TO_PODS,
  neg: GOOGLE_TO_PODS,
};

export interface DrillFront extends NonNullable<DrillResult['front']> {
  /** Whether it falls back on a deleted pod while no other is ready, as kube-proxy does. */
  readonly usesTerminatingPods: boolean;
}

/** A workload must survive each of its fronts, so the drill takes the harder trait of any. */
export function drillFrontOf(
  written: readonly FrontKind[],
  given: { readonly front?: FrontName; readonly lagSeconds?: number },
): DrillFront {
  const known = given.front ? [NAMED_FRONTS[given.front]] : written;
  const fronts = known.length > 0 ? known : [KUBE_PROXY];
  const lags = fronts.map(lagOf);
  return {
    name: list(unique(fronts.map(({ name }) => name))),
    keepsConnections: fronts.some(({ keepsConnections }) => keepsConnections),
    // A proxy that picks pods itself takes only the ready ones.
    usesTerminatingPods: fronts.every(({ keepsConnections }) => keepsConnections),
    lagSeconds: given.lagSeconds ?? Math.max(LEAST_LAG_SECONDS, ...lags),
  };
}
