import { resolve } from 'node:path';
import { SOURCES } from '../../src/sources/registry.ts';
import { loadUnits } from '../../src/workspace/load.ts';
import { configOf } from '../../src/workspace/options.ts';
import { NO_SETTINGS } from '../../src/workspace/settings/settings.ts';

/** Loads a folder with one more source than seatrial has. */
export function loadWith(source, cwd: string) {
  const { load } = configOf({ cwd: resolve(cwd), advice: false }, NO_SETTINGS);
  return loadUnits(['.'], load, [...SOURCES, source]);
}
