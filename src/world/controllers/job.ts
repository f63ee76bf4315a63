import type { Field } from '../../base/field.ts';
import { type Controller, isActive, type Pod } from '../pod.ts';
import type { ControllerRecord } from '../scene/scene.ts';
import type { World } from '../world.ts';

const DEFAULT_BACKOFF_LIMIT = 6;
/** The wait for a replacement doubles with each failure (`getRemainingTimeForFailuresCount`). */
const BACK_OFF_SECONDS = { first: 10, longest: 600 };

/** A Job that is running. It counts an evicted pod as a failure, and gives up after too many. */
export class Job implements Controller {
  readonly pods = new Set<Pod>();
  refusal: string | undefined;
  #retries: number;
  /** Whether a pod is replaced only once it has ended, which on a lost node it never does. */
  readonly #waitsForStopping: boolean;
  #failures = 0;
  #isBackingOff = false;
  #made = 0;
  #active: readonly Pod[] = [];

  constructor(
    private readonly world: World,
    readonly record: ControllerRecord,
  ) {
    const { inventory } = world.scene;
    const job = inventory.find('Job', record.subject.namespace, record.name)?.field;
    this.#retries = retriesOf(job);
    this.#waitsForStopping =
      job?.get('spec', 'podReplacementPolicy').value === 'Failed' ||
      job?.get('spec', 'podFailurePolicy').isSet === true;
  }

  reconcile(): void {
    const { name, template, replicas } = this.record;
    const lost = this.#active.filter((pod) => !isActive(pod)).length;
    if (lost > 0) this.#backOff(lost);
    const active = [...this.pods].filter(isActive);
    if (this.#retries < 0) {
      for (const pod of active.splice(0))
        this.world.delete(pod, 'deleted', `${pod.name} is told to stop, since its Job has failed`);
    }
    const stopping = this.#waitsForStopping
      ? [...this.pods].filter((pod) => pod.isTerminating)
      : [];
    while (
      active.length + stopping.length < replicas &&
      this.#retries >= 0 &&
      !this.#isBackingOff
    ) {
      const pod = this.world.create(this, {
        name: `${name}-${this.#made + 1}`,
        requirements: template,
      });
      if (!pod) break;
      active.push(pod);
      this.#made++;
    }
    this.#active = active;
  }

  #backOff(failures: number): void {
    this.#retries -= failures;
    if (this.#retries < 0) return;
    this.#isBackingOff = true;
    const total = (this.#failures += failures);
    const seconds = Math.min(BACK_OFF_SECONDS.first * 2 ** (total - 1), BACK_OFF_SECONDS.longest);
    this.world.clock.after(this.world.choices.vary(seconds), () => {
      // A later failure has begun a wait of its own.
      if (this.#failures > total) return;
      this.#isBackingOff = false;
      this.world.wake(this);
    });
  }
}

/** Returns the retries left. A failure policy or per-index limit is taken to excuse evictions. */
function retriesOf(job: Field | undefined): number {
  const spec = job?.get('spec');
  if (!spec || spec.get('podFailurePolicy').isSet || spec.get('backoffLimitPerIndex').isSet)
    return Infinity;
  const limit = spec.get('backoffLimit').count(DEFAULT_BACKOFF_LIMIT) ?? Infinity;
  return Math.max(0, limit - (job?.get('status', 'failed').count(0) ?? 0));
}
