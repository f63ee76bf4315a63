import { commandAndEnvOf, type Container } from '../../kube/pods/container.ts';
import { mayDelay } from '../../kube/pods/termination.ts';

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
const SWITCHED_OFF = /=(0[a-z]*|false)$/;

/** Whether a container's hook or settings may keep it working after it is told to stop. */
export function delaysItsExit(container: Container): boolean {
  const settings = commandAndEnvOf(container);
  const preloadsRuntime =
    settings.some((each) => each.includes('seatrial-runtime/')) &&
    !settings.includes('SEATRIAL_DELAY_MS=0');
  return (
    mayDelay(container.preStop) ||
    preloadsRuntime ||
    settings.some((each) => DELAY_SETTING.test(each) && !SWITCHED_OFF.test(each))
  );
}
