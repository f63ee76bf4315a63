import type { Node } from 'oxc-parser';
import type { Locatable } from '../../base/source-file.ts';
import type { Environment } from '../../container/environment.ts';
import type { Written } from '../../container/text.ts';
import { actionsOf, delaysStop, isOwnFunction, isSleep } from './handler.ts';
import type { Module } from './modules.ts';
import { numberOf } from './numbers.ts';
import { packageOf } from './resolve.ts';
import { descendantsOf, dottedName, keyOf } from './syntax.ts';
import { argumentsOf, type Code, nameOf, propertyOf, type Value } from './values.ts';

interface Library {
  /** The option that limits the whole shutdown, in milliseconds. */
  readonly deadline?: string;
  /** The option that keeps it serving for a while: milliseconds, or a function to wait for. */
  readonly delay?: string;
  readonly delaysByDefault?: boolean;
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
    '@temporalio/worker',
  ].map((name) => [name, {}] as const),
]);

export interface LibraryUse {
  readonly delays: boolean;
  readonly deadlineSeconds?: Written<number> | undefined;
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
  const imported = modules.flatMap((module) =>
    [...module.specifiers].flatMap((specifier) => {
      const library = LIBRARIES.get(packageOf(specifier));
      return library ? useOf(library, argumentsFor(specifier, module), environment) : [];
    }),
  );
  return modules.some(enablesNestHooks) ? [...imported, useOfNest(modules)] : imported;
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
  return {
    delays: delay
      ? numberOf(delay.value, environment) !== 0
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

/** Prisma's old recipe has a method of the same name, which listens for no signal. */
function enablesNestHooks({ calls }: Module): boolean {
  return calls.some(({ callee }) =>
    /^(?!.*prisma).*\.enableShutdownHooks$/i.test(dottedName(callee)),
  );
}

/** Nest closes its server only after these hooks, and @nestjs/terminus can wait in one of them. */
function useOfNest(modules: readonly Module[]): LibraryUse {
  const isDelay = (node: Node) => {
    const key = keyOf(node);
    const isHook = key === 'onModuleDestroy' || key === 'beforeApplicationShutdown';
    return isHook ? descendantsOf(node).some(isSleep) : key === 'gracefulShutdownTimeoutMs';
  };
  return { delays: modules.some(({ nodes }) => nodes.some(isDelay)) };
}

/** Whether an argument is a callback that sleeps before it stops anything. */
function waits(argument: Code, environment: Environment): boolean {
  return isOwnFunction(argument) && delaysStop(actionsOf(argument, environment));
}
