import type { Problem } from '../base/problem.ts';
import type { InspectedUnit } from '../inventory/containers.ts';
import { RULES } from '../rules/catalogue.ts';
import type { RunConfig } from '../workspace/options.ts';
import { loadWorkspace, type Workspace } from '../workspace/workspace.ts';
import { Ignores } from './ignores.ts';
import { type Inspection, inspectUnits } from './inspect-containers.ts';
import { type RuleFinding, runRules } from './run-rules.ts';

export interface AnalysedUnit extends InspectedUnit {
  readonly findings: readonly RuleFinding[];
  /** Those that the settings or an annotation accept. */
  readonly accepted: readonly (RuleFinding & { readonly reason: string })[];
  readonly problems: readonly Problem[];
}

/** All that the rules found, before any position is looked up. */
export interface Analysis {
  readonly config: RunConfig;
  readonly workspace: Workspace;
  readonly inspection: Inspection;
  readonly units: readonly AnalysedUnit[];
}

/** @throws InputError */
export async function analyse(plan: RunConfig): Promise<Analysis> {
  const loaded = await loadWorkspace(plan);
  const inspection = await inspectUnits(loaded, plan);
  const units = inspection.units.map((unit) => analyseUnit(unit, loaded, plan));
  return { config: plan, workspace: loaded, inspection, units };
}

function analyseUnit(
  { inventory, images }: InspectedUnit,
  { kubeVersion, targetVersion }: Workspace,
  { load: { cwd }, settings, wantsAdvice }: RunConfig,
): AnalysedUnit {
  const ignores = new Ignores(inventory, settings.ignores, cwd);
  const levels = { byRule: settings.rules ?? {}, wantsAdvice };
  const standing: RuleFinding[] = [];
  const accepted: AnalysedUnit['accepted'][number][] = [];
  for (const judgement of runRules(
    RULES,
    { inventory, images, kubeVersion, targetVersion },
    levels,
  )) {
    const reason = ignores.reasonFor(judgement);
    if (reason === undefined) standing.push(judgement);
    else accepted.push({ ...judgement, reason });
  }
  return { inventory, images, findings: standing, accepted, problems: ignores.problems() };
}
