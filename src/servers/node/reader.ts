import { recipeFor } from '../recipe.ts';
import type { ServerReader } from '../server.ts';
import { nodeImage, summaryOfNodeScript } from './images.ts';
import { nodeMemory } from './memory.ts';

export const node: ServerReader = {
  name: 'Node',
  remedies: {
    stopping: `\`node --import seatrial-runtime/auto\` does this; ${recipeFor('node')}`,
    grpc: recipeFor('grpc-streams'),
    websocket: recipeFor('websockets'),
    probes: "answer them on seatrial-runtime's probe port",
  },
  role: 'application',
  programs: /^(node|nodejs|tsx|ts-node|next)$/,
  isAlsoFlagValue: true,
  usesNpm: true,
  baseImage: nodeImage,
  summaryOfScript: summaryOfNodeScript,
  memory: nodeMemory,
  readHealth: async (...given) => (await import('./health.ts')).readNodeHealth(...given),
  read: async (launch, image, stopSignal) =>
    (await import('./read.ts')).readNode(launch, image, stopSignal),
};
