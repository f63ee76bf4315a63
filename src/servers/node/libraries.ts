import type { Locatable } from '../../base/source-file.ts';
import type { Environment } from '../../container/environment.ts';
import type { Written } from '../../container/text.ts';
import type { ShutdownFault } from '../server.ts';
import { numberOf } from './constants.ts';
import { actionsOf, delaysStop, isOwnFunction } from './handler.ts';
import type { Module } from './modules.ts';
import { packageOf } from './own-packages.ts';
import { argumentsOf, type Code, nameOf, propertyOf, type Value } from './values.ts';

interface Library {
  /** The option that limits the whole shutdown, in milliseconds. */
  readonly deadline?: string;
  /** The option that keeps it serving for a while: milliseconds, or a function to wait for. */
  readonly delay?: string;
  readonly delaysByDefault?: boolean;
  /** Matches the call that adds the handler, in a package that is also imported for other things. */
  readonly addedBy?: RegExp;
  /** The option with which it leaves the signal alone. */
  readonly unless?: string;
}

/** Packages that handle the stop signal, or that show that someone has. */
const LIBRARIES = new Map<string, Library>([
  [
    'lightship',
    { deadline: 'gracefulShutdownTimeout', delay: 'shutdownDelay', delaysByDefault: true },
  ],
  ['@godaddy/terminus', { deadline: 'timeout', delay: 'beforeShutdown' }],
  ['close-with-grace', { deadline: 'delay' }],
  ['http-graceful-shutdown', { deadline: 'timeout', delay: 'preShutdown' }],
  ['http-terminator', { deadline: 'gracefulTerminationTimeout' }],
  ['fastify-graceful-shutdown', { deadline: 'timeout' }],
  ['@gquittet/graceful-server', { delay: 'timeout', delaysByDefault: true }],
  ['graphile-worker', { addedBy: /^graphile-worker\.run(TaskList)?$/, unless: 'noHandleSignals' }],
  ['@temporalio/worker', { deadline: 'shutdownForceTime' }],
  ...[
    'stoppable',
    '@moebius/http-graceful-shutdown',
    '@cloudnative/health-connect',
    'nestjs-graceful-shutdown',
    'node-graceful',
    'node-graceful-shutdown',
    'async-exit-hook',
    'exit-hook',
    'death',
    'throng',
    'fastify-cli',
    '@apollo/server',
    'apollo-server',
    'apollo-server-express',
    'moleculer',
    '@adonisjs/core',
  ].map((name) => [name, {}] as const),
]);

export interface LibraryUse {
  readonly delays: boolean;
  /** For how long it delays, if that is known. */
  readonly listeningSeconds?: number | undefined;
  readonly deadlineSeconds?: Written<number> | undefined;
  /** Where it is turned on, if all that it does is to close the server. */
  readonly closesAt?: Locatable | undefined;
  readonly fault?: ShutdownFault | undefined;
}

/** Whether a package's name suggests a shutdown library, even one that we do not know. */
export function mayHandleSignals(specifier: string): boolean {
  return /graceful(?!-fs)|shutdown|sigterm|signal-exit|cleanup/.test(packageOf(specifier));
}

/** Describes a known library that is loaded with `--import` or `--require`. */
export function preloadedLibrary(specifier: string): LibraryUse | undefined {
  const library = LIBRARIES.get(packageOf(specifier));
  return library && { delays: library.delaysByDefault === true };
}

export function librariesIn(modules: readonly Module[], environment: Environment): LibraryUse[] {
  return modules.flatMap((module) =>
    [...module.specifiers].flatMap((specifier) => {
      const library = LIBRARIES.get(packageOf(specifier));
      if (!library) return [];
      const args = argumentsFor(specifier, module);
      return addsHandler(library, args, module) ? useOf(library, args, environment) : [];
    }),
  );
}

function addsHandler({ addedBy, unless }: Library, args: readonly Code[], module: Module): boolean {
  const off = optionsIn(args)(unless)?.value;
  if (off?.type === 'code' && off.code.node.type === 'Literal' && off.code.node.value) return false;
  return (
    !addedBy || module.calls.some(({ callee }) => addedBy.test(nameOf({ node: callee, module })))
  );
}

/** The arguments of every call of a package, and of every call that is handed it as a plugin. */
function argumentsFor(specifier: string, module: Module): Code[] {
  const isFromPackage = (code: Code) => `${nameOf(code)}.`.startsWith(`${specifier}.`);
  return module.calls.flatMap((node) => {
    const args = argumentsOf({ node, module });
    return [{ node: node.callee, module }, ...args.slice(0, 1)].some(isFromPackage) ? args : [];
  });
}

type OptionReader = (key: string | undefined) => { value: Value; at: Locatable } | undefined;

export function optionsGivenTo(specifier: string, modules: readonly Module[]): OptionReader {
  return optionsIn(modules.flatMap((module) => argumentsFor(specifier, module)));
}

function optionsIn(args: readonly Code[]): OptionReader {
  return (key) => {
    if (key === undefined) return undefined;
    const found = args
      .map((options) => ({ options, value: propertyOf(options, key) }))
      .find(({ value }) => isWritten(value));
    const written = found?.value.type === 'code' ? found.value.code : found?.options;
    return found && written && { value: found.value, at: written.module.at(written.node) };
  };
}

function useOf(library: Library, args: readonly Code[], environment: Environment): LibraryUse {
  const [delay, deadline] = [library.delay, library.deadline].map(optionsIn(args));
  const milliseconds = deadline && numberOf(deadline.value, environment);
  const delayMilliseconds = delay && numberOf(delay.value, environment);
  return {
    listeningSeconds: delayMilliseconds && delayMilliseconds / 1000,
    delays: delay
      ? delayMilliseconds !== 0
      : library.delaysByDefault === true || args.some((each) => waits(each, environment)),
    deadlineSeconds:
      deadline && milliseconds ? { value: milliseconds / 1000, at: deadline.at } : undefined,
  };
}

/** A package's object appears to have every property, so only the application's values count. */
function isWritten(value: Value): boolean {
  return (
    value.type === 'code' || (value.type === 'external' && value.name.startsWith('process.env.'))
  );
}

/** Whether an argument is a callback that sleeps before it stops anything. */
function waits(argument: Code, environment: Environment): boolean {
  return isOwnFunction(argument) && delaysStop(actionsOf(argument, environment));
}
