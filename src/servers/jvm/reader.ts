import { recipeFor } from '../recipe.ts';
import type { ServerReader } from '../server.ts';
import { jvmImage } from './images.ts';
import { jvmMemory } from './memory.ts';
import { startScriptOf } from './start-script.ts';

export const jvm: ServerReader = {
  name: 'Java',
  remedies: {
    stopping: `${recipeFor('spring-boot')}, and #plain-java follows it`,
    probes:
      'answer them on a port with threads of its own, such as management.server.port in Spring Boot',
  },
  role: 'application',
  programs: /^java$/,
  isAlsoFlagValue: true,
  baseImage: jvmImage,
  recognises: (launch) => startScriptOf(launch) !== undefined,
  memory: jvmMemory,
  readHealth: async (...given) => (await import('./health.ts')).readJvmHealth(...given),
  read: async (launch, image, stopSignal) =>
    (await import('./read.ts')).readJvm(launch, image, stopSignal),
};
