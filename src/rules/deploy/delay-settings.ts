import { sum } from '../../base/collections.ts';
import { secondsOfDuration } from '../../base/duration.ts';
import type { InspectedContainers } from '../../inventory/containers.ts';
import { commandAndEnvOf, type Container } from '../../kube/pods/container.ts';
import { mayDelay } from '../../kube/pods/termination.ts';
import { secondsUntilHookDrains } from './draining-hook.ts';

// Flags and variables with which well-known servers and proxies go on serving after the signal.
const DELAY_SETTING = new RegExp(
  [
    'shutdown[-_.]?(delay|wait|grace[-_]period|sleep)',
    '(wait|delay|sleep)[-_]before[-_](shutdown|exit|stop)',
    '(termination|sigterm|drain)[-_]?(delay|drain[-_]?duration)',
    'term[-_]timeout',
    'requestAcceptGraceTimeout',
    'lame[-_]?duck',
    'EXIT_ON_ZERO_ACTIVE_CONNECTIONS',
    'SEATRIAL_DELAY_MS',
  ].join('|'),
  'i',
);
/** Vendors have delays of such names, but an application's own code takes them for its deadline. */
const MAY_BE_DEADLINE = /grace[-_]period|timeout/i;
const RUNTIME_DELAY_SECONDS = 5;

/** Whether a container's hook or settings may keep it working after it is told to stop. */
export function delaysItsExit(container: Container): boolean {
  return mayDelay(container.preStop) || delaySettingsOf(container).length > 0;
}

/**
 * Returns for how long a container goes on listening once its pod is deleted. Returns undefined if the
 * container waits for a time that we cannot tell.
 */
export function secondsStillListening(
  container: Container,
  images: InspectedContainers,
): number | undefined {
  const { preStop } = container;
  const inspected = images.of(container);
  const drainsAt = secondsUntilHookDrains(inspected);
  if (drainsAt !== undefined || preStop?.mayTakeLonger) return drainsAt;
  const delaying = inspected?.programs.find(({ facts }) => facts?.shutdown.delays);
  const slept = preStop?.sleepSeconds ?? 0;
  const { listeningSeconds, delaySeconds } = delaying?.facts?.shutdown ?? {};
  const isSeenNotToWait =
    !delaying && inspected?.programs.some(({ facts }) => facts?.shutdown.handler);
  const settings = delaySettingsOf(container, isSeenNotToWait);
  // A program that waits for a time that its source does not show has most likely been given it.
  const given = delaying && settings.length === 0 ? NaN : sum(settings);
  const own = listeningSeconds ?? delaySeconds?.value ?? given;
  return Number.isNaN(own) ? undefined : slept + own;
}

/** Returns the seconds of each setting that delays the exit, or NaN where they cannot be told. */
function delaySettingsOf(container: Container, isSeenNotToWait = false): number[] {
  const settings = commandAndEnvOf(container);
  const preloadsRuntime =
    settings.some((each) => each.includes('seatrial-runtime/')) &&
    !settings.some((each) => each.includes('SEATRIAL_DELAY_MS'));
  const byDefault = preloadsRuntime ? [RUNTIME_DELAY_SECONDS] : [];
  if (!settings.some((each) => DELAY_SETTING.test(each))) return byDefault;
  // A script or a variable such as JAVA_OPTS holds several settings.
  const words = settings.flatMap((each) => each.split(/[\s;]+/));
  const written = words.flatMap((word, at) => {
    const nameAt = word.search(DELAY_SETTING);
    if (nameAt === -1) return [];
    const [name = '', value = words[at + 1] ?? ''] = word.slice(nameAt).split('=');
    if (isSeenNotToWait && MAY_BE_DEADLINE.test(name)) return [];
    return { name, value: value.replaceAll(/["']/g, '') };
  });
  // A switch such as QUARKUS_SHUTDOWN_DELAY_ENABLED adds nothing to the length that goes with it.
  const lengths = written.filter(({ name }) => !/enabled$/i.test(name));
  return [...byDefault, ...(lengths.length > 0 ? lengths : written).map(secondsOf)].filter(
    (seconds) => seconds !== 0,
  );
}

function secondsOf({ name, value }: { name: string; value: string }): number {
  if (/^(0[a-z]*|false)$/.test(value)) return 0;
  if (!/^\d+$/.test(value)) return secondsOfDuration(value) ?? NaN;
  const amount = Number(value);
  if (/([-_.]ms|millis(econds)?)$/i.test(name)) return amount / 1000;
  // A large number with no unit may be seconds or milliseconds.
  return amount < 1000 || /sec(ond)?s?$/i.test(name) ? amount : NaN;
}
