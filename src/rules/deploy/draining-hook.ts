import { type Change, remove, set } from '../../base/change.ts';
import { isKnownToHaveShell } from '../../container/image.ts';
import { argumentsOf, type Launch, programOf, serverOf } from '../../container/launch.ts';
import type { Chain } from '../../container/launchers/chain.ts';
import { liveProcessLinks } from '../../container/launchers/delivery.ts';
import { signalSentBy } from '../../container/shell/kill.ts';
import { shellCallOf } from '../../container/shell/scripts.ts';
import type { InspectedContainer } from '../../inventory/containers.ts';
import { hookStepOf } from '../../kube/pods/hook-step.ts';
import { sharesProcesses } from '../../kube/pods/pod.ts';
import type { PreStop } from '../../kube/pods/termination.ts';
import { hookCommandsOf } from '../containers.ts';

const STOPS_AT_ONCE = /^(TERM|INT|KILL)$/;

/**
 * Returns the seconds that a preStop hook sleeps before it tells the server to stop, if it waits
 * for nothing else first. The server stops listening then, however long the hook goes on.
 */
export function secondsUntilHookDrains(
  inspected: InspectedContainer | undefined,
): number | undefined {
  const preStop = inspected?.container?.preStop;
  if (!inspected || preStop?.type !== 'exec') return undefined;
  if (!inspected.programs.some(({ reader }) => reader?.drainSignal)) return undefined;
  let seconds = 0;
  for (const command of hookCommandsOf(inspected).filter((each) => !shellCallOf(each))) {
    const step = hookStepOf([programOf(command), ...argumentsOf(command)]);
    if (step.type === 'sleep') seconds += step.seconds;
    else if (step.type !== 'instant')
      // A sleep that is not certain stands in a loop or a branch, and may last much longer.
      return stopsServer(command, inspected) && seconds <= preStop.sleepSeconds
        ? seconds
        : undefined;
  }
  return undefined;
}

function stopsServer(command: Launch, { programs }: InspectedContainer): boolean {
  const signal = signalSentBy(command)?.value;
  const target = argumentsOf(command).at(-1) ?? '';
  return programs.some(
    ({ reader }) =>
      signal !== undefined &&
      reader?.drainSignal !== undefined &&
      (signal === reader.drainSignal || STOPS_AT_ONCE.test(signal)) &&
      (serverOf(command) === reader || target === '1' || target.includes(reader.name)),
  );
}

/**
 * Makes the preStop hook drain a server whose image we cannot change. The hook keeps its sleep, and
 * then waits for the server, since the kubelet sends the image's own signal as soon as a hook returns.
 */
export function drainFromHook(
  { workload, container, image }: InspectedContainer,
  chain: Chain,
): Change[] {
  const drain = serverOf(chain.end)?.daemon?.drainCommandFor?.(argumentsOf(chain.end).join(' '));
  if (!workload || !container || drain === undefined) return [];
  const { preStop, field } = container;
  const isFirstProcess = liveProcessLinks(chain).length === 0 && !sharesProcesses(workload.pod);
  if (!isFirstProcess || !isKnownToHaveShell(image) || (preStop && !onlySleeps(preStop))) return [];
  // The server's own command, unlike a signal, does no harm if a pipeline replaces the image.
  const sleep = preStop ? `sleep ${preStop.sleepSeconds}; ` : '';
  const script = `${sleep}${drain} && while kill -0 1; do sleep 1; done`;
  const hook = field.get('lifecycle', 'preStop');
  const command = hook.get('exec', 'command');
  if (preStop?.command[1] === '-c') return [set(command.get(2), script)];
  return [set(command, ['sh', '-c', script]), ...remove(hook.get('sleep'))];
}

/** Whether a hook does nothing but sleep for a number of seconds, which can then be changed. */
export function onlySleeps({ type, command, mayTakeLonger }: PreStop): boolean {
  if (type === 'sleep') return !mayTakeLonger;
  return /^(\S*sh -c )?(\S*\/)?sleep \d+$/.test(command.join(' '));
}
