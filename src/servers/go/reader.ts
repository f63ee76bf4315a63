import { recipeFor } from '../recipe.ts';
import type { ServerReader } from '../server.ts';
import { buildOf, isGoRun } from './build/find.ts';
import { goMemory } from './memory.ts';

export const go: ServerReader = {
  name: 'Go',
  // This is the name of the ELF note that holds the build id.
  programMark: 'Go\0\0',
  remedies: {
    stopping: recipeFor('go'),
    grpc: recipeFor('grpc-streams'),
    probes: 'give them a handler that waits for no pool, lock or limiter',
  },
  role: 'application',
  baseImage: ({ name, shell }) =>
    name === 'golang'
      ? {
          shell,
          folder: '/go',
          variables: {
            GOPATH: '/go',
            PATH: '/go/bin:/usr/local/go/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin',
          },
        }
      : undefined,
  recognises: (launch, image) => isGoRun(launch) || buildOf(launch, image) !== undefined,
  memory: goMemory,
  readHealth: async (...given) => (await import('./health.ts')).readGoHealth(...given),
  read: async (launch, image, stopSignal) =>
    (await import('./read.ts')).readGo(launch, image, stopSignal),
};
