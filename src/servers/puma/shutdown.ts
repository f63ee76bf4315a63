import type { Image } from '../../container/image.ts';
import type { Launch } from '../../container/launch.ts';
import { wholeNumber, type Word } from '../../container/text.ts';
import { recipeFor } from '../recipe.ts';
import { argumentsIn, callsOf, closesConnections, receiverOf } from '../ruby/calls.ts';
import type { RubyValues } from '../ruby/values.ts';
import { RESETS_IDLE, type Shutdown, type ShutdownFault } from '../server.ts';
import { needsSigterm } from '../stop-signal.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';
import type { PumaFile } from './settings.ts';

const DEFAULT_WORKER_SHUTDOWN_TIMEOUT = '30';

export interface RunningPuma {
  readonly file: PumaFile;
  /** The settings file and config.ru, where the user's code can change how puma stops. */
  readonly roots: readonly SyntaxNode[];
  readonly workers: Word;
  readonly keepsConnections: boolean;
}

export function shutdownOf(
  { file, roots, workers, keepsConnections }: RunningPuma,
  launch: Launch,
  image: Image,
  signal: string,
): Shutdown {
  const forced = file.last('force_shutdown_after');
  const forcedAfter = wholeNumber(
    forced?.value === 'immediately' ? { ...forced, value: '0' } : forced,
  );
  // Only a master can kill workers. A single process waits for ever unless it is forced.
  const written = workers.value === '0' ? undefined : file.last('worker_shutdown_timeout');
  const byDefault =
    Number(workers.value) > 0
      ? { value: DEFAULT_WORKER_SHUTDOWN_TIMEOUT, at: workers.at }
      : undefined;
  const killedAfter = wholeNumber(written ?? byDefault);
  const isForcedFirst = forcedAfter && forcedAfter.value <= (killedAfter?.value ?? Infinity);
  const deadline = isForcedFirst ? forcedAfter : killedAfter;
  const delay = delayIn(roots, file.values);

  const faults: ShutdownFault[] = [];
  if (/^(QUIT|USR[12])$/.test(signal)) {
    const outcome =
      signal === 'QUIT'
        ? 'puma dies of SIGQUIT in the middle of its requests'
        : `puma restarts on SIG${signal}, and is killed when the grace period ends`;
    faults.push(needsSigterm(outcome, signal, launch, image));
  } else if (deadline?.value === 0) {
    faults.push({
      type: 'cuts-work',
      outcome: 'puma cuts the requests that it is serving',
      at: deadline.at,
      label: 'gives requests no time to finish',
      help: 'give it a few seconds less than the grace period',
    });
  } else if (keepsConnections && !roots.some(closesConnections)) {
    faults.push({
      ...RESETS_IDLE,
      at: launch.at,
      label: 'keeps connections alive, and closes them without notice',
      help: `put off puma's stop, and answer with Connection: close meanwhile: ${recipeFor('puma')}`,
    });
  }
  return {
    ...delay,
    // A master's timeout runs while its workers wait, so the delay is part of it.
    ...(!isForcedFirst && { delaySeconds: undefined }),
    deadlineSeconds: deadline,
    isDeadlineDefault: !isForcedFirst && !written,
    faults,
  };
}

/** Finds a `sleep` in a `stop` method that is put in front of puma's own. */
function delayIn(
  roots: readonly SyntaxNode[],
  values: RubyValues,
): Pick<Shutdown, 'delays' | 'delaySeconds'> {
  const sleep = roots
    .filter((root) =>
      callsOf(root, /^prepend$/).some((call) => receiverOf(call) === 'Puma::Server'),
    )
    .flatMap((root) => callsOf(root, /^sleep$/))
    .find((call) => call.ancestor('method')?.child('name')?.text === 'stop');
  if (!sleep) return {};
  const value = values.of(argumentsIn(sleep)[0]);
  return {
    delays: value !== 0,
    delaySeconds: typeof value === 'number' ? { value, at: sleep.at } : undefined,
  };
}
