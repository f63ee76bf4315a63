import { EXIT } from '../check/exit-code.ts';
import type { SimulationResult } from './result.ts';

/** The levels of `--fail-on`. Each one but "never" includes those before it. */
export const SIMULATION_LEVELS = ['blocked', 'pending', 'downtime', 'risk', 'never'] as const;

export type SimulationFailOn = (typeof SIMULATION_LEVELS)[number];

/** Returns the exit code of `seatrial simulate`. An uncertain failure counts only as a risk. */
export function exitCodeOfSimulation(
  result: SimulationResult,
  failOn: SimulationFailOn = 'blocked',
): 0 | 1 | 2 {
  const { outcome, certain, unschedulable, downtime, risks, problems } = result;
  if (problems.length > 0) return EXIT.badInput;
  const stranded = unschedulable.filter(({ wasPending }) => !wasPending);
  const reached = [
    outcome === 'blocked' && certain,
    stranded.some((each) => each.certain),
    downtime.length > 0,
    !certain || risks.length + stranded.length > 0,
  ];
  return failOn !== 'never' &&
    reached.slice(0, SIMULATION_LEVELS.indexOf(failOn) + 1).includes(true)
    ? EXIT.failed
    : EXIT.passed;
}
