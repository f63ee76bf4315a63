import { signalName } from '../../container/image.ts';
import { programOf } from '../../container/launch.ts';
import type { Chain } from '../../container/launchers/chain.ts';
import type { Word } from '../../container/text.ts';
import type { InspectedContainer } from '../../inventory/containers.ts';
import { identityOf } from '../../kube/objects/object.ts';
import type { MissingTimeout } from '../../servers/server.ts';
import type { Remedy } from '../../servers/worker-pool.ts';
import {
  deliveryIn,
  hookCommandsOf,
  imageMarks,
  mayBeStoppedByHook,
  subjectOf,
} from '../containers.ts';
import { defineRule, mark, type Mark } from '../rule.ts';
import { droppedMarks } from '../wording.ts';
import { faultReport, shutdownFaultsIn } from './shutdown-faults.ts';
import { signalNotDelivered } from './signal-not-delivered.ts';
import {
  changeStopSignal,
  isSupervised,
  type SignalChange,
  timeoutSecondsFor,
} from './stop-signal-fix.ts';

export const wrongStopSignal = defineRule({
  id: 'wrong-stop-signal',
  operation: 'deploy',
  stake: 'requests',
  scope: 'server',
  needs: ['image', 'source', 'termination'],
  breaks: 'pod-stops',
  severities: ['warning'],
  what: 'nginx or php-fpm is stopped with another signal than SIGQUIT, Apache with another than SIGWINCH, or php-fpm has no `process_control_timeout`. uWSGI reloads on SIGTERM, or a server that drains on SIGTERM gets another signal. A preStop hook that stops the server itself settles the signal.',
  why: 'nginx, php-fpm and Apache take SIGTERM as an order to stop at once, and finish their requests only on that other signal. The official images set that, but packages and supervisord do not. Even then php-fpm waits only as long as `process_control_timeout`, which is 0 by default, also in the official image.',
  example: `
  # Dockerfile
  FROM debian:12
  RUN apt-get update && apt-get install -y nginx
+ STOPSIGNAL SIGQUIT
  CMD ["nginx", "-g", "daemon off;"]`,
  fix: {
    safety: 'unsafe',
    note: 'Pods then take as long to stop as their slowest request. Keep the timeout below the grace period. ',
  },

  *check({ images }) {
    for (const { inspected, fault } of shutdownFaultsIn(images)) {
      if (fault.type === 'wrong-signal')
        yield { ...faultReport(inspected, fault, 'warning'), fix: fault.remedy };
    }
    for (const { inspected, program } of images.programs()) {
      const { chain, reader, facts } = program;
      if (!chain || !reader?.drainSignal) continue;
      // The choice of signal does not matter if the server gets none.
      if (deliveryIn(inspected, chain).outcome === 'fails') continue;

      const { name, drainSignal } = reader;
      const faults = [
        abruptSignal(inspected, chain, name, drainSignal),
        noTimeToFinish(inspected, facts?.shutdown.missingTimeout, drainSignal),
      ].filter((fault) => fault !== undefined);
      const [first] = faults;
      if (!first) continue;
      yield {
        severity: 'warning',
        object: inspected.object,
        message: `When ${subjectOf(inspected)} is stopped, ${name} cuts the requests that it is serving.`,
        marks: [
          first.mark,
          ...droppedMarks('ContainerStopSignals', inspected.object, inspected.container?.field),
          ...imageMarks(inspected),
        ],
        help: faults.map(({ help }) => help).join(', and '),
        fix: {
          summary: faults.map(({ summary }) => summary).join(', and '),
          changes: faults.every(({ changes }) => changes.length > 0)
            ? faults.flatMap(({ changes }) => changes)
            : [],
          avoids: [signalNotDelivered],
          ...first.caution,
        },
        // A script may start one server in several branches.
        causes: [`stop of ${name} in ${identityOf(inspected.object)} ${inspected.container?.name}`],
      };
    }
  },
});

interface Fault extends Remedy {
  readonly mark: Mark;
  readonly help: string;
  readonly caution?: SignalChange['caution'];
}

function abruptSignal(
  inspected: InspectedContainer,
  chain: Chain,
  server: string,
  drainSignal: string,
): Fault | undefined {
  const { signal, end } = chain;
  if (!signal || signal.value === drainSignal || !/^(TERM|INT)$/.test(signal.value))
    return undefined;
  if (mayBeStoppedByHook(inspected)) return undefined;
  return {
    mark: mark(end.at, `gets SIG${signal.value}, and finishes requests only on SIG${drainSignal}`),
    help: isSupervised(chain)
      ? `set stopsignal=${drainSignal} for this program`
      : `stop it with SIG${drainSignal}, by STOPSIGNAL in the Dockerfile or by a preStop hook`,
    summary: `stop ${server} with SIG${drainSignal}`,
    ...changeStopSignal(inspected, chain, drainSignal),
  };
}

function noTimeToFinish(
  inspected: InspectedContainer,
  missing: MissingTimeout | undefined,
  drainSignal: string,
): Fault | undefined {
  // A hook that sends the drain signal still needs the timeout. Any other may wait by itself.
  if (!missing || (mayBeStoppedByHook(inspected) && !hookSends(drainSignal, inspected)))
    return undefined;
  return { mark: mark(missing.at, missing.label), ...missing.remedy(timeoutSecondsFor(inspected)) };
}

function hookSends(signal: string, inspected: InspectedContainer): boolean {
  // A number with no dash is a process id.
  const namesSignal = ({ value }: Word) =>
    !/^\d/.test(value) && signalName(value.replace(/^-/, '')) === signal;
  return hookCommandsOf(inspected).some(
    (command) => programOf(command).includes('kill') && command.argv.some(namesSignal),
  );
}
