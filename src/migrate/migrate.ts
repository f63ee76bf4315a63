import { resolve } from 'node:path';
import { InputError } from '../base/problem.ts';
import { Cluster } from './cluster.ts';
import { describeStep } from './commands.ts';
import { manifestOf } from './objects.ts';
import {
  isSameRequest,
  type MigrateOptions,
  redactRequest,
  requestOf,
  workloadRefOf,
} from './options.ts';
import { planInPlace } from './plan/in-place.ts';
import { preflight } from './plan/preflight.ts';
import { planSideBySide } from './plan/side-by-side.ts';
import { helmReleaseNameOf, readSituation } from './plan/situation.ts';
import type { MigrationResult } from './result.ts';
import { Journal, Overtaken } from './run/journal.ts';
import { takeOver, thisRun } from './run/lock.ts';
import { runSteps } from './run/run.ts';
import { type Ref, type State, STATE_VERSION, titleOfRef } from './step.ts';

/**
 * Changes the selector of a live workload without downtime. Without `apply` or `rollback` it only plans.
 *
 * @throws InputError For bad options, a cluster that cannot be read, or another run that is at work.
 * @example
 * const { outcome } = await migrate({ workload: 'Deployment/web', labels: { component: 'web' }, apply: true });
 */
export async function migrate(options: MigrateOptions): Promise<MigrationResult> {
  const [ref, request] = [workloadRefOf(options), requestOf(options)];
  const { context, kubeconfig, namespace } = options;
  const cluster = await Cluster.connect({
    context,
    kubeconfig,
    namespace,
    cwd: resolve(options.cwd ?? '.'),
  });
  const migration = new Migration(cluster, ref, options);
  const journal = await Journal.find(cluster, ref);
  if (journal) return migration.resume(journal, request);
  if (options.rollback)
    throw new InputError(
      `No migration of ${migration.title} is under way, so there is nothing to roll back.`,
    );
  if (request === '')
    throw new InputError(
      `No migration of ${migration.title} is under way. Say what to change, with --label, --remove-label or --to.`,
    );
  return migration.start(request);
}

class Migration {
  readonly title: string;

  constructor(
    private readonly cluster: Cluster,
    private readonly ref: Ref,
    private readonly options: MigrateOptions,
  ) {
    this.title = titleOfRef({ ...ref, name: `${cluster.address.namespace}/${ref.name}` });
  }

  async start(request: string): Promise<MigrationResult> {
    const { cluster, ref, options } = this;
    const situation = await readSituation(cluster, ref, options);
    const oldRelease = helmReleaseNameOf(situation.live);
    const isNewRelease =
      oldRelease !== undefined && (options.releaseName ?? oldRelease) !== oldRelease;
    const isSideBySide = options.sideBySide === true || options.name !== undefined || isNewRelease;
    const proposal = isSideBySide
      ? await planSideBySide(situation, options, cluster)
      : planInPlace(situation, options);
    const state: State = {
      version: STATE_VERSION,
      method: isSideBySide ? 'side-by-side' : 'in-place',
      request,
      steps: [...proposal.steps],
      original: manifestOf(situation.live),
    };
    if (state.steps.length === 0)
      return { ...this.#resultOf('nothing-to-do', state), warnings: proposal.warnings };

    const general = preflight(situation);
    const refusals = [...general.refusals, ...proposal.refusals];
    const warnings = [...general.warnings, ...proposal.warnings];
    if (refusals.length > 0)
      return { ...this.#resultOf('refused', { ...state, steps: [] }), refusals };
    const plan = { ...this.#resultOf('planned', state), warnings };
    if (!options.apply) return plan;
    await this.#confirm('Migrate', plan);
    // Another run may have migrated the workload while we waited for the confirmation.
    const now = await cluster.get(ref);
    if (
      JSON.stringify(now?.get('spec', 'selector').value) !==
      JSON.stringify(situation.live.get('spec', 'selector').value)
    )
      throw new InputError(
        `${this.title} has changed since the plan was made. Nothing was done; run this again.`,
      );
    return { ...(await this.#run(await Journal.begin(cluster, ref, state, thisRun()))), warnings };
  }

  async resume(journal: Journal, request: string): Promise<MigrationResult> {
    const { options } = this;
    const { state, position } = journal;
    if (request !== '' && !isSameRequest(request, state.request) && !options.rollback)
      throw new InputError(
        `Another migration of ${this.title} is under way: ${redactRequest(state.request)}. Finish it with --apply alone, or undo it with --rollback.`,
      );
    const plan = this.#resultOf('stopped', state, position.step);
    if (!options.apply && !options.rollback) return plan;
    await this.#confirm(
      options.rollback ? 'Roll back the migration of' : 'Resume the migration of',
      plan,
    );
    await takeOver(journal, this.cluster, options.signal);
    return this.#run(journal);
  }

  async #confirm(verb: string, plan: MigrationResult): Promise<void> {
    const question = `${verb} ${this.title} in the context ${plan.context}?`;
    const isAgreed = (await this.options.confirm?.(question, plan)) ?? true;
    if (!isAgreed) throw new InputError('Nothing was changed.');
  }

  async #run(journal: Journal): Promise<MigrationResult> {
    const { rollback, timeoutSeconds = 600, settleSeconds = 15, url, signal } = this.options;
    const { state } = journal;
    const wait = { timeoutSeconds, settleSeconds, url, signal };
    const run = { cluster: this.cluster, journal, wait };
    try {
      await runSteps(run, rollback ? 'back' : 'forward', this.options.onStep);
      return rollback
        ? this.#resultOf('rolled-back', state)
        : this.#resultOf('migrated', state, state.steps.length);
    } catch (error) {
      if (error instanceof Overtaken) throw error;
      // If this fails too, the next run waits until it is sure that this one is gone.
      await journal.write({ holder: '' }).catch(() => undefined);
      if (!(error instanceof InputError) && !signal?.aborted) throw error;
      const reason =
        error instanceof InputError && !signal?.aborted ? error.message : 'It was interrupted.';
      return { ...this.#resultOf('stopped', state, journal.position.step), reason };
    }
  }

  /** @param begun The step that was begun last, if any was. */
  #resultOf(
    outcome: MigrationResult['outcome'],
    { method, steps }: State,
    begun = -1,
  ): MigrationResult {
    const { context = '', namespace } = this.cluster.address;
    const statusOf = (index: number) => {
      if (index === begun) return 'begun';
      return index < begun ? 'done' : 'to-do';
    };
    return {
      version: 1,
      outcome,
      method,
      context,
      workload: { kind: this.ref.kind, namespace, name: this.ref.name },
      steps: steps.map((step, index) => describeStep(step, statusOf(index), this.cluster)),
      refusals: [],
      warnings: [],
    };
  }
}
