import type { Environment } from '../environment.ts';
import type { Written } from '../text.ts';
import type { Module } from './modules.ts';
import { dottedName, propertyOf } from './syntax.ts';
import { definitionOf, numberOf } from './values.ts';

interface Library {
  /** The option that limits the whole shutdown, in milliseconds. */
  readonly deadline?: string;
  /** Options with which it goes on serving for a while. */
  readonly delay?: readonly string[];
  readonly delaysByDefault?: boolean;
}

/** Packages that handle the stop signal, or that show that someone has. */
const LIBRARIES = new Map<string, Library>([
  ['seatrial-runtime', { delaysByDefault: true }],
  ['lightship', { deadline: 'gracefulShutdownTimeout', delaysByDefault: true }],
  ['@godaddy/terminus', { deadline: 'timeout', delay: ['beforeShutdown'] }],
  ['close-with-grace', { deadline: 'delay' }],
  ['http-graceful-shutdown', { deadline: 'timeout', delay: ['preShutdown'] }],
  ['http-terminator', { deadline: 'gracefulTerminationTimeout' }],
  ['fastify-graceful-shutdown', { deadline: 'timeout' }],
  ['@gquittet/graceful-server', { delay: ['timeout'], delaysByDefault: true }],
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
    'moleculer',
    '@adonisjs/core',
    '@temporalio/worker',
  ].map((name) => [name, {}] as const),
]);

export interface LibraryUse {
  readonly name: string;
  readonly delays: boolean;
  readonly deadlineSeconds: Written<number> | undefined;
}

function packageOf(specifier: string): string {
  return /^(@[^/]*\/)?[^/]*/.exec(specifier)?.[0] ?? specifier;
}

/** One that is loaded with `--import` or `--require`. */
export function preloadedLibrary(specifier: string): LibraryUse | undefined {
  const name = packageOf(specifier);
  const library = LIBRARIES.get(name);
  return library && { name, delays: library.delaysByDefault === true, deadlineSeconds: undefined };
}

export function librariesIn(module: Module, environment: Environment): LibraryUse[] {
  const hasNestHooks = module.calls.some(({ callee }) =>
    dottedName(callee).endsWith('.enableShutdownHooks'),
  );
  const imported = [...module.specifiers.keys()].flatMap((specifier) => {
    const name = packageOf(specifier);
    const library = LIBRARIES.get(name);
    if (!library) return [];
    const isOurs = (callee: string) =>
      module.bindings.get(callee.replace(/\..*/, ''))?.specifier === specifier;
    const option = (key = '') =>
      module.calls
        .filter(({ callee }) => isOurs(dottedName(callee)))
        .flatMap((call) => call.arguments.map((node) => definitionOf({ node, module })))
        .flatMap((options) => {
          const node = propertyOf(options.node, key);
          return node ? { node, module: options.module } : [];
        })[0];
    const deadline = option(library.deadline);
    const milliseconds = deadline && numberOf(deadline, environment);
    return {
      name,
      delays: library.delaysByDefault === true || (library.delay ?? []).some((key) => option(key)),
      deadlineSeconds:
        deadline && milliseconds
          ? { value: milliseconds / 1000, at: deadline.module.at(deadline.node) }
          : undefined,
    };
  });
  return hasNestHooks
    ? [...imported, { name: 'NestJS', delays: false, deadlineSeconds: undefined }]
    : imported;
}
