// The words of a simulation, which the text and HTML reports share.

import { hasOutage } from '../simulate/exit-code.ts';
import type { NodeHold, RefusedPod, SimulationResult } from '../simulate/result.ts';
import { formatNodeNames } from '../simulate/wording.ts';
import { type Blocked, keyOf, titleOfWorkload } from '../world/troubles.ts';
import type { Style } from './terminal.ts';

export function verdictOf(result: SimulationResult): [string, Style] {
  const { outcome, likely } = result;
  if (result.operation === 'outage') {
    if (outcome === 'blocked') return likely ? ['down', 'red'] : ['may be down', 'yellow'];
    if (!likely) return ['may survive', 'yellow'];
    return result.downtime.length > 0 ? ['degraded', 'yellow'] : ['survives', 'green'];
  }
  if (outcome === 'blocked') return likely ? ['blocked', 'red'] : ['may be blocked', 'yellow'];
  if (hasOutage(result)) return ['outage', 'red'];
  return likely ? ['completes', 'green'] : ['may complete', 'yellow'];
}

/** Leaves out what the sections of an outage already say. */
export function troublesToList(
  result: SimulationResult,
): Pick<SimulationResult, 'blocked' | 'unschedulable' | 'downtime'> {
  if (!result.outages) return result;
  const told = new Set(result.outages.flatMap(({ workloads }) => workloads.map(keyOf)));
  const unschedulable = result.unschedulable.filter((each) => !told.has(keyOf(each)));
  return { blocked: [], unschedulable, downtime: [] };
}

export function describeRisk(risk: SimulationResult['risks'][number]): string {
  return `${titleOfWorkload(risk)} ${risk.reason}`;
}

export function describeFlag({ flag, reason }: { flag: string; reason: string }): string {
  return `${flag}, which ${reason}`;
}

export function describeHold(hold: NodeHold): string {
  const { autoscaler, nodes, certain, reason } = hold;
  const name = autoscaler === 'karpenter' ? 'Karpenter' : 'The cluster autoscaler';
  return `${name} ${certain ? 'cannot' : 'may not'} remove ${formatNodeNames(nodes)}, because of ${titleOfWorkload(hold)}: ${reason}`;
}

export function describeRefusal({ pod, node, status, reason }: RefusedPod): string {
  return `${pod} on ${node}: ${status}, since ${reason}`;
}

export function describeBlocked(blocked: Blocked): string {
  const { nodes, certain, likely, reason } = blocked;
  const doubt = likely ? ' is blocked in every trial' : ' may be blocked';
  const place = nodes.length > 0 ? ` on ${formatNodeNames(nodes)}` : '';
  return `${titleOfWorkload(blocked)}${place}${certain ? '' : doubt}: ${reason}.`;
}
