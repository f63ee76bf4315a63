import type { Locatable } from '../../base/source-file.ts';
import { Unseen } from '../../base/unseen.ts';
import type { Written } from '../../container/text.ts';
import type { Concurrency } from '../connections.ts';
import { calledNameOf } from '../python/calls.ts';
import { connectionsIn } from '../python/connections.ts';
import { factsOf, handlerOf } from '../python/facts.ts';
import { retiresConnections } from '../python/keep-alive.ts';
import { listenersIn } from '../python/listeners.ts';
import { delayAmong } from '../python/shutdown.ts';
import { nodesIn, type PythonSource } from '../python/source.ts';
import { stepsAfter } from '../python/way-out.ts';
import { recipeFor } from '../recipe.ts';
import { RESETS_IDLE, type ServerFacts, type ShutdownFault } from '../server.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';

const KEEP_ALIVE_SECONDS = 5;
/** The ways in which a handler that has replaced uvicorn's can still tell it to stop. */
const HANDS_OVER = /^(getsignal|handle_exit|should_exit|raise_signal|kill)$/;

/** A number of seconds is undefined if it is sure to have its default. */
type Seconds = Written<number> | 'unknown' | undefined;

export interface UvicornSettings {
  readonly at: Locatable;
  readonly deadline: Seconds;
  readonly keepAlive: Seconds;
  readonly processes: Concurrency['processes'];
  /** Spells a setting such as "timeout_keep_alive" as this user would write it. */
  nameOf(setting: string): string;
  /** The call that starts it, if the user's code does. */
  readonly call?: SyntaxNode;
  /** The `handle_exit` of the user's subclass of `uvicorn.Server`. */
  readonly ownHandler?: SyntaxNode | undefined;
}

/** @param source It is undefined if the application was not found. */
export function uvicornFacts(
  settings: UvicornSettings,
  source: PythonSource | undefined,
  signal: string,
): ServerFacts | Unseen {
  const { at, deadline, keepAlive, ownHandler } = settings;
  const replacing = source ? handlersReplacing(settings, source, signal) : [];
  const steps = source
    ? [ownHandler ?? [], replacing].flat().flatMap((each) => stepsAfter(each, source))
    : [];
  const handsOver =
    source && nodesIn(source, 'identifier').some(({ text }) => HANDS_OVER.test(text));
  // Whether such a handler runs beside uvicorn's or in its place depends on the version.
  if (replacing.length > 0 && !handsOver)
    return new Unseen(
      'not-understood',
      `whether uvicorn still stops on SIG${signal}, which the application also handles, could not be told`,
    );
  const isMisdirected = signal !== 'TERM' && signal !== 'INT' && replacing.length === 0;
  return {
    ...factsOf({
      handler: handlerOf(at, 'http', { isHandled: true }),
      ...delayAmong(steps),
      deadlineSeconds: deadline === 'unknown' ? undefined : deadline,
      faults: isMisdirected ? [wrongSignal(at, signal)] : adviceFor(settings, source),
    }),
    ...connectionsIn(source),
    concurrency: { processes: settings.processes },
    keepAliveSeconds:
      keepAlive === 'unknown'
        ? undefined
        : {
            ...(keepAlive ?? { value: KEEP_ALIVE_SECONDS, at }),
            name: settings.nameOf('timeout_keep_alive'),
            isDefault: !keepAlive,
          },
  };
}

/** uvicorn replaces the handlers that a script has installed before it starts the server. */
function handlersReplacing(
  { call }: UvicornSettings,
  source: PythonSource,
  signal: string,
): SyntaxNode[] {
  const runsLater = (node: SyntaxNode) => {
    const scope = node.ancestor('function_definition');
    return scope !== undefined && scope !== call?.ancestor('function_definition');
  };
  return listenersIn(source, signal).flatMap((listener) =>
    listener.handler && (!call || runsLater(listener.call)) ? listener.handler : [],
  );
}

function wrongSignal(at: Locatable, signal: string): ShutdownFault {
  return {
    type: 'wrong-signal',
    outcome: `uvicorn does not shut down on SIG${signal}`,
    at,
    label: `gets SIG${signal}, and finishes requests only on SIGTERM or SIGINT`,
    help: 'stop it with SIGTERM',
  };
}

function adviceFor(settings: UvicornSettings, source: PythonSource | undefined): ShutdownFault[] {
  if (!source) return [];
  const { at, deadline } = settings;
  const faults: ShutdownFault[] = [];
  if (source.missing.length === 0 && !retiresConnections(source))
    faults.push({
      ...RESETS_IDLE,
      at,
      label: 'closes kept-alive connections without notice',
      help: `on the signal, answer with \`Connection: close\` for a few seconds before uvicorn stops; ${recipeFor('uvicorn')}`,
    });
  const stream = source.calls.find((call) => calledNameOf(call) === 'StreamingResponse');
  if (stream && !deadline)
    faults.push({
      type: 'outlasts-grace',
      outcome: 'one open stream can keep uvicorn waiting until it is killed',
      at: stream.at,
      label: 'is waited for, with no deadline',
      help: `set ${settings.nameOf('timeout_graceful_shutdown')} to less than the grace period`,
    });
  return faults;
}
