import { recipeFor } from '../recipe.ts';
import type { ServerReader } from '../server.ts';
import { isDotnetExecutable } from './builds.ts';
import { dotnetImage } from './images.ts';
import { dotnetMemory } from './memory.ts';

export const dotnet: ServerReader = {
  name: '.NET',
  remedies: { stopping: recipeFor('net') },
  role: 'application',
  programs: /^dotnet$/,
  isAlsoFlagValue: true,
  baseImage: dotnetImage,
  recognises: isDotnetExecutable,
  memory: dotnetMemory,
  readHealth: async (...given) => (await import('./health.ts')).readDotnetHealth(...given),
  read: async (launch, image, stopSignal) =>
    (await import('./read.ts')).readDotnet(launch, image, stopSignal),
};
