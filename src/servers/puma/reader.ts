import { recipeFor } from '../recipe.ts';
import { commandOf, startsRackServer } from '../ruby/commands.ts';
import type { ServerReader } from '../server.ts';

export const puma: ServerReader = {
  name: 'puma',
  remedies: {
    stopping: recipeFor('puma'),
    probes: 'probe its TCP port for liveness, or its control app, which has a thread of its own',
  },
  role: 'workers',
  programs: /^puma$/,
  isAlsoFlagValue: true,
  claims: (launch) => commandOf(launch).name === 'puma' || startsRackServer(launch),
  readHealth: async (launch) => (await import('./health.ts')).readRailsHealth(launch),
  read: async (...given) => (await import('./read.ts')).readPuma(...given),
};
