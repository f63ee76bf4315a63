import { recipeFor } from '../recipe.ts';
import type { ServerReader } from '../server.ts';

export const uvicorn: ServerReader = {
  name: 'uvicorn',
  remedies: {
    stopping: recipeFor('uvicorn'),
    probes:
      "declare the probe's handler with `async def`, and keep blocking calls out of every such handler",
  },
  // It runs the user's code on an event loop, with no pool of workers to fill.
  role: 'application',
  // `fastapi run` and `fastapi dev` call `uvicorn.run`.
  programs: /^(uvicorn|fastapi)$/,
  isAlsoFlagValue: true,
  readHealth: async (...given) => (await import('../python/health.ts')).readPythonHealth(...given),
  read: async (...given) => (await import('./read.ts')).readUvicorn(...given),
};
