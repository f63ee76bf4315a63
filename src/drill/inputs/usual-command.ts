import { join, posix } from 'node:path';
import { statOf } from '../../base/paths.ts';
import { readSourceFile } from '../../base/read-file.ts';
import { inspectUnits } from '../../check/inspect-containers.ts';
import type { Argument } from '../../container/image.ts';
import { JsonFile } from '../../container/json-file.ts';
import { isKnown, textOfFile } from '../../container/text.ts';
import { configOf, settingsFor } from '../../workspace/options.ts';
import { loadWorkspace } from '../../workspace/workspace.ts';
import { launchSettingsOf } from '../runners/variables.ts';
import type { DrilledWorkload } from './drilled-workload.ts';

const DOCKERFILES = ['Dockerfile', 'Containerfile'];

export interface UsualCommand {
  readonly command: readonly string[];
  /** The file that has it. */
  readonly source: string;
  readonly stopSignal?: string | undefined;
}

/**
 * Returns the command that the project in a folder is started with, as it would be run from there.
 * @throws InputError
 */
export async function usualCommandIn(
  cwd: string,
  workload: DrilledWorkload,
): Promise<UsualCommand | undefined> {
  const dockerfile = DOCKERFILES.find((name) => statOf(join(cwd, name)));
  const built =
    dockerfile === undefined ? undefined : await commandOfImage(dockerfile, cwd, workload);
  if (built || !statOf(join(cwd, 'package.json'))) return built;
  const manifest = new JsonFile(
    textOfFile(readSourceFile(join(cwd, 'package.json'), 'package.json')),
  );
  return manifest.word('scripts', 'start') && { command: ['npm', 'start'], source: 'package.json' };
}

async function commandOfImage(
  dockerfile: string,
  cwd: string,
  workload: DrilledWorkload,
): Promise<UsualCommand | undefined> {
  const inputs = { cwd, paths: [dockerfile], config: false } as const;
  const config = configOf(inputs, await settingsFor(inputs));
  const { units } = await inspectUnits(await loadWorkspace(config), config);
  const image = units.flatMap(({ images }) => images.all)[0]?.image;
  if (!image) return undefined;
  const valuesOf = (words: readonly Argument[] = []) => words.map(({ value }) => value);
  // The start-up script of a base image is not on this machine, and only runs the command.
  const entrypoint = valuesOf(image.entrypoint).filter(
    (word, index) =>
      index > 0 || !word.includes('entrypoint') || statOf(join(cwd, posix.basename(word))),
  );
  const pod = launchSettingsOf(workload.container, workload);
  const isWritten = [image.entrypoint, image.command].some((words) =>
    words?.some(({ at }) => at !== image.base?.at),
  );
  if (!isWritten && pod.command.length + pod.args.length === 0) return undefined;
  const words =
    pod.command.length > 0
      ? [...pod.command, ...pod.args]
      : [...entrypoint, ...(pod.args.length > 0 ? pod.args : valuesOf(image.command))];
  if (words.length === 0 || !words.every(isKnown)) return undefined;
  return {
    command: words.map((word) => onThisMachine(word, image.folder, cwd)),
    source: pod.command.length + pod.args.length > 0 ? 'the manifest' : dockerfile,
    stopSignal: image.stopSignal?.value,
  };
}

/** The working folder stands for the image's, and a script that was copied elsewhere is found by its name. */
function onThisMachine(word: string, folder: string, cwd: string): string {
  if (!/^\/\S+$/.test(word)) return word;
  if (folder !== '/' && word.startsWith(`${folder}/`)) return `.${word.slice(folder.length)}`;
  const name = posix.basename(word);
  return !statOf(word) && statOf(join(cwd, name)) ? `./${name}` : word;
}
