import { recipeFor } from '../recipe.ts';
import type { ServerReader } from '../server.ts';

export const gunicorn: ServerReader = {
  name: 'gunicorn',
  remedies: {
    stopping: recipeFor('gunicorn'),
    probes:
      'probe its TCP port for liveness, since every HTTP request waits for a worker, or add --workers and --threads',
  },
  role: 'workers',
  programs: /^gunicorn3?$/,
  readHealth: async (...given) => (await import('../python/health.ts')).readPythonHealth(...given),
  read: async (...given) => (await import('./read.ts')).readGunicorn(...given),
};
