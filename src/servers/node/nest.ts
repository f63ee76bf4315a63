// On a signal, Nest runs onModuleDestroy and beforeApplicationShutdown, closes its server, and
// then runs onApplicationShutdown (nest-application-context.js in @nestjs/core).
import type { CallExpression } from 'oxc-parser';
import type { Environment } from '../../container/environment.ts';
import type { ShutdownFault } from '../server.ts';
import { numberOf } from './constants.ts';
import { isSleep } from './handler.ts';
import type { LibraryUse } from './libraries.ts';
import type { Module } from './modules.ts';
import { descendantsOf, dottedName, keyOf, stringOf } from './syntax.ts';
import { argumentsOf, type Code, definitionOf, valueOf } from './values.ts';

/** Describes Nest's own handler, if the application turns it on for the signal. */
export function nestHooksIn(
  modules: readonly Module[],
  signal: string,
  environment: Environment,
): LibraryUse | undefined {
  const call = modules
    .flatMap((module) => module.calls.map((node) => ({ node, module })))
    .find((each) => enablesHooks(each, signal));
  if (!call) return undefined;
  const wait = waitBeforeClosing(modules, environment);
  const fault = wait.delays ? undefined : forcedCloseIn(modules);
  return { ...wait, fault, closesAt: fault ? undefined : call.module.at(call.node) };
}

function enablesHooks(call: Code<CallExpression>, signal: string): boolean {
  // Prisma's old recipe has a method of the same name, which listens for no signal.
  if (!/^(?!.*prisma).*\.enableShutdownHooks$/i.test(dottedName(call.node.callee))) return false;
  const [signals] = argumentsOf(call);
  const list = signals && definitionOf(signals)?.node;
  const names = (list?.type === 'ArrayExpression' ? list.elements : []).map(
    (node) => stringOf(node) ?? (node && keyOf(node)) ?? '',
  );
  return names.length === 0 || names.some((name) => name === signal || !name.startsWith('SIG'));
}

/** Reads the hooks that run before the server closes. `app.close()` runs them too. */
export function waitBeforeClosing(
  modules: readonly Module[],
  environment: Environment,
): LibraryUse {
  const [terminus] = propertiesNamed('gracefulShutdownTimeoutMs', modules);
  const milliseconds = terminus && numberOf(valueOf(terminus), environment);
  const sleeps = modules.some(({ nodes }) =>
    nodes.some(
      (node) =>
        /^(onModuleDestroy|beforeApplicationShutdown)$/.test(keyOf(node) ?? '') &&
        descendantsOf(node).some(isSleep),
    ),
  );
  return {
    delays: sleeps || (terminus !== undefined && milliseconds !== 0),
    listeningSeconds: !sleeps && milliseconds ? milliseconds / 1000 : undefined,
    // Despite its name the option is a plain sleep, so the shutdown takes at least that long.
    deadlineSeconds:
      terminus && milliseconds
        ? { value: milliseconds / 1000, at: terminus.module.at(terminus.node) }
        : undefined,
  };
}

function forcedCloseIn(modules: readonly Module[]): ShutdownFault | undefined {
  const forced = propertiesNamed('forceCloseConnections', modules).find(
    ({ node }) => node.type === 'Literal' && node.value === true,
  );
  return (
    forced && {
      type: 'cuts-work',
      outcome: 'it cuts the requests in flight',
      at: forced.module.at(forced.node),
      label: 'makes Nest destroy every connection as it closes',
      help: 'remove forceCloseConnections, or set it only in development',
    }
  );
}

function propertiesNamed(key: string, modules: readonly Module[]): Code[] {
  return modules.flatMap((module) =>
    module.nodes.flatMap((node) =>
      node.type === 'Property' && keyOf(node) === key ? { node: node.value, module } : [],
    ),
  );
}
