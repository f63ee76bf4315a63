import { type Change, firstOf, rewrite } from '../../base/change.ts';
import { Field } from '../../base/field.ts';
import { endOfLine, indentAt, insertion } from '../../base/text-edit.ts';
import { addInstruction } from '../../container/edits/dockerfile.ts';
import { replaceAt } from '../../container/edits/replace.ts';
import type { Image } from '../../container/image.ts';
import type { Chain } from '../../container/launchers/chain.ts';
import type { InspectedContainer } from '../../inventory/containers.ts';
import { DEFAULT_GRACE_SECONDS, terminationTimes } from '../../kube/pods/termination.ts';
import type { Fix } from '../rule.ts';
import { drainFromHook } from './draining-hook.ts';

const USUAL_TIMEOUT_SECONDS = 20;
/** The time that php-fpm needs after its timeout to end the remaining workers. */
const MARGIN_SECONDS = 2;

export function isSupervised({ links }: Chain): boolean {
  return links.some(({ kind }) => kind === 'supervisor');
}

export interface SignalChange {
  readonly changes: readonly Change[];
  readonly caution?: Pick<Fix, 'effect' | 'exclusive'>;
}

/** Changes the signal that stops the chain's server. `wanted` has no SIG prefix. */
export function changeStopSignal(
  inspected: InspectedContainer,
  chain: Chain,
  wanted: string,
): SignalChange {
  const { image, programs, isBuiltHere, container } = inspected;
  if (isSupervised(chain)) return { changes: inSupervisor(chain, wanted) };
  // Any other program in the container could take the signal badly: SIGQUIT makes most dump core.
  if (!programs.every(({ reader }) => reader?.drainSignal === wanted)) return { changes: [] };
  if (isBuiltHere || !container) return { changes: inDockerfile(image, chain, wanted) };
  return {
    changes: drainFromHook(inspected, chain),
    caution: {
      effect: `A preStop hook has the server send itself SIG${wanted}, and waits for it, so pods take as long to stop as their slowest request. The kubelet can report that hook as failed, since it ends with the container.`,
      // Another environment may run another image from the same lines.
      exclusive: container.field.get('lifecycle', 'preStop'),
    },
  };
}

function inSupervisor({ signal, end }: Chain, wanted: string): Change[] {
  if (!signal) return [];
  const afterCommand = rewrite(end.at, (text, { start }) =>
    text.startsWith('command', start)
      ? insertion(endOfLine(text, start), `\n${indentAt(text, start)}stopsignal=${wanted}`)
      : undefined,
  );
  return firstOf(replaceAt(signal.at, /(?<=^stopsignal\s*[=:]\s*)\w+/, wanted), afterCommand);
}

function inDockerfile(image: Image, { signal }: Chain, wanted: string): Change[] {
  if (!signal || signal !== image.stopSignal) return [];
  // Where a cluster has kept the container's own stopSignal, the image's has no effect.
  if (signal.at instanceof Field && signal.at.key === 'stopSignal') return [];
  return firstOf(
    replaceAt(signal.at, /(?<=^STOPSIGNAL\s+)\S+/i, `SIG${wanted}`),
    addInstruction(image, `STOPSIGNAL SIG${wanted}`),
  );
}

/** Returns the usual timeout, shortened to fit between the stop signal and SIGKILL. */
export function timeoutSecondsFor({ workload, container }: InspectedContainer): number {
  const { signalAt, killAt } = terminationTimes(
    workload?.pod.graceSeconds ?? DEFAULT_GRACE_SECONDS,
    container?.preStop?.sleepSeconds ?? 0,
  );
  return Math.max(
    1,
    Math.min(USUAL_TIMEOUT_SECONDS, Math.floor(killAt - signalAt) - MARGIN_SECONDS),
  );
}
