import { resolve } from 'node:path';
import type { Problem } from '../../base/problem.ts';
import { Unseen } from '../../base/unseen.ts';
import { ignoringBadInput } from '../best-effort.ts';
import type { LoadContext } from '../context.ts';
import { absentFrom, type ChartTree } from './chart-tree.ts';

const NEEDS_DEFAULTS = new Unseen(
  'not-rendered',
  'Templates that give no valid object without the default values of an absent dependency',
);

/** Reports the documents of a render that kubectl would refuse. One that reads an absent dependency's values is only not seen. */
export function reportRefused(
  problems: readonly Problem[],
  tree: ChartTree,
  context: LoadContext,
): void {
  for (const problem of problems) {
    const { location } = problem;
    const template =
      location &&
      ignoringBadInput(() => context.readConfined(resolve(context.options.cwd, location.file)));
    if (
      template &&
      absentFrom(tree).some(({ alias }) => template.text.includes(`.Values.${alias}.`))
    )
      context.unseen.push(NEEDS_DEFAULTS.about(template.name, location));
    else context.problems.push(problem);
  }
}
