import type { Locatable } from '../../base/source-file.ts';
import type { Environment } from '../../container/environment.ts';
import { wholeNumber } from '../../container/text.ts';
import type { RuntimeDeadline } from '../server.ts';
import { numberOf } from './constants.ts';
import { type LibraryUse, optionsGivenTo } from './libraries.ts';
import type { Module } from './modules.ts';

const PACKAGE = 'seatrial-runtime';
const DEADLINE_VARIABLE = 'SEATRIAL_DEADLINE_MS';
const ASSUMED_DEADLINE_SECONDS = 25;
/** The share of the deadline that is not kept for clean-up, by default. */
const DRAIN_SHARE = 0.8;

/** How seatrial-runtime is set up in an application. */
export interface RuntimeUse extends LibraryUse {
  /** Whether the application's own handlers get the signal only once its requests are done. */
  readonly holdsHandlers: boolean;
  readonly deadline: RuntimeDeadline | undefined;
}

/** Also matches a path, since a base image loads the package from where it is installed. */
export function isRuntime(specifier: string): boolean {
  return specifier.split('/').includes(PACKAGE);
}

/** @param preload Where it is loaded with `--import` or `--require`, if it is. */
export function runtimeIn(
  modules: readonly Module[],
  preload: Locatable | undefined,
  environment: Environment,
): RuntimeUse | undefined {
  const importer = modules.find(({ specifiers }) => [...specifiers].some(isRuntime));
  const importedAt = importer?.nodes.find(
    (node) => node.type === 'Literal' && typeof node.value === 'string' && isRuntime(node.value),
  );
  const at = preload ?? (importedAt && importer?.at(importedAt));
  if (!at) return undefined;

  const inCode = optionsGivenTo(PACKAGE, modules);
  const seconds = (option: string, variable: string, byDefault: number) => {
    const given = inCode(option);
    const set = environment.get(variable);
    const source = given ?? set;
    if (!source) return { value: byDefault, at };
    const milliseconds = given ? numberOf(given.value, environment) : wholeNumber(set)?.value;
    return milliseconds === undefined ? undefined : { value: milliseconds / 1000, at: source.at };
  };
  const handlers = inCode('appHandlers')?.value;
  const isNow =
    handlers?.type === 'code'
      ? handlers.code.node.type === 'Literal' && handlers.code.node.value === 'now'
      : environment.get('SEATRIAL_APP_HANDLERS')?.value === 'now';
  const listeningSeconds = seconds('delayMs', 'SEATRIAL_DELAY_MS', 5)?.value;
  const deadline = seconds('deadlineMs', DEADLINE_VARIABLE, ASSUMED_DEADLINE_SECONDS);
  const variable = environment.get(DEADLINE_VARIABLE) ? 'variable' : undefined;
  const setBy = inCode('deadlineMs') ? 'code' : variable;
  const cleanup = seconds('cleanupMs', 'SEATRIAL_CLEANUP_MS', 0)?.value;
  const refusedSeconds = refusedSecondsOf(listeningSeconds, cleanup);
  const hasHooks = importer !== undefined && modules.some(({ nodes }) => nodes.some(addsHook));
  const isUnknown = !setBy && environment.isOpen;
  return {
    delays: listeningSeconds !== 0,
    listeningSeconds,
    deadlineSeconds: setBy && deadline,
    deadline:
      deadline && !isUnknown
        ? { seconds: deadline, setBy, variable: DEADLINE_VARIABLE, hasHooks, refusedSeconds }
        : undefined,
    holdsHandlers: !isNow,
  };
}

function addsHook(node: Module['nodes'][number]): boolean {
  return (
    node.type === 'MemberExpression' &&
    node.property.type === 'Identifier' &&
    node.property.name === 'onShutdown'
  );
}

function refusedSecondsOf(
  listening: number | undefined,
  cleanup: number | undefined,
): number | undefined {
  if (listening === undefined || cleanup === undefined) return undefined;
  return cleanup > 0 ? listening + cleanup : listening / DRAIN_SHARE;
}
