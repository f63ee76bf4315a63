import type { MigrateOptions } from '../options.ts';
import type { Move } from '../step.ts';
import type { Position } from './journal.ts';
import { withHeartbeat } from './lock.ts';
import { perform, type Run } from './perform.ts';
import { verify } from './verify.ts';

/**
 * Runs from the step that was begun last to the end, or back to the start, and closes the journal.
 * @throws InputError With the journal left at the step that failed.
 */
export async function runSteps(
  run: Run,
  direction: Position['direction'],
  onStep: MigrateOptions['onStep'],
): Promise<void> {
  const { journal } = run;
  const { steps } = journal.state;
  const isUndo = direction === 'back';
  await withHeartbeat(journal, async () => {
    for (let index = journal.position.step; ; index += isUndo ? -1 : 1) {
      const step = steps[index];
      if (!step) return;
      onStep?.({ number: index + 1, total: steps.length, title: step.title, isUndo });
      for (const move of isUndo ? step.back : [step.forward])
        await makeMove(move, { step: index, direction }, run);
    }
  });
  await journal.close();
}

async function makeMove(
  { actions, verifications }: Move,
  position: Partial<Position>,
  run: Run,
): Promise<void> {
  for (const action of actions) {
    run.wait.signal?.throwIfAborted();
    // This is also how a run finds out that another has taken over.
    await run.journal.write(position);
    await perform(action, run);
  }
  for (const verification of verifications) await verify(verification, run.cluster, run.wait);
}
