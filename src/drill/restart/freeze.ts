import { type Probe, secondsToFail } from '../../kube/pods/probe.ts';
import type { Diagnosis, RestartFigures } from '../result.ts';
import type { Pod } from '../rig/pod.ts';
import type { Rig } from '../rig/rig.ts';
import type { SupervisedContainer } from '../rig/supervised-container.ts';
import { roundToTenth } from '../rounding.ts';
import { until } from '../waiting.ts';

/** A probe that takes longer to trip is only seen to fail, and its time is then calculated. */
const LONGEST_WAIT_SECONDS = 15;

type Noticed = Pick<RestartFigures, 'unreadyAfterSeconds' | 'restartedAfterSeconds'>;

/** Stops a pod's processes where they are. The kernel goes on accepting connections for them. */
export async function freeze(
  rig: Rig,
  pod: Pod,
): Promise<{ noticed: Noticed; diagnoses: Diagnosis[] }> {
  const { log, signal } = rig.settings;
  for (const { running } of pod.containers) await running?.freeze();
  log.note('frozen', `${pod.name} is frozen`, pod.name);
  const frozenAt = log.now;

  async function secondsUntil(
    key: 'readiness' | 'liveness',
    hasActed: (each: SupervisedContainer) => boolean,
  ): Promise<number | undefined> {
    const times = await Promise.all(
      pod.containers.map(async (supervised) => {
        const probe: Probe | undefined = supervised.container[key];
        if (!probe?.timing || (await supervised.probeOnce(probe))) return Infinity;
        const { latest } = secondsToFail(probe.timing);
        if (
          latest <= LONGEST_WAIT_SECONDS &&
          (await until(() => hasActed(supervised), latest + 2, signal))
        )
          return roundToTenth(log.now - frozenAt);
        // One failure may have been a hiccup of this machine.
        if (await supervised.probeOnce(probe)) return Infinity;
        log.notes.add(
          `The ${key} probe was seen to fail, and its time was worked out from its settings.`,
        );
        return latest;
      }),
    );
    const soonest = Math.min(...times);
    return Number.isFinite(soonest) ? soonest : undefined;
  }

  const [unreadyAfterSeconds, restartedAfterSeconds] = await Promise.all([
    secondsUntil('readiness', ({ isReady }) => !isReady),
    secondsUntil('liveness', ({ lastFault }) => lastFault === 'liveness'),
  ]);
  const hasProbes = pod.containers.some(
    ({ container }) => container.liveness ?? container.readiness,
  );
  const diagnosis = {
    message: `The frozen process stays ready and is never restarted: ${hasProbes ? 'its probes pass without its answering' : 'it has no probes'}.`,
    rule: 'zombie-blind-probes',
    fix: 'probe it with httpGet, so that it has to answer',
  };
  if (unreadyAfterSeconds !== undefined && restartedAfterSeconds === undefined)
    log.notes.add('A frozen pod gets no new connections, but no liveness probe restarts it.');
  const hasExec = pod.containers.some(
    ({ container }) => container.liveness?.handler?.type === 'exec',
  );
  if (hasExec && restartedAfterSeconds === undefined)
    log.notes.add(
      'The liveness command was tried just after the freeze. One that looks at the age of a heartbeat would fail later.',
    );
  const isNoticed = (unreadyAfterSeconds ?? restartedAfterSeconds) !== undefined;
  return {
    noticed: { unreadyAfterSeconds, restartedAfterSeconds },
    diagnoses: isNoticed ? [] : [diagnosis],
  };
}
