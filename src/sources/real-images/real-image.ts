import type { Locatable } from '../../base/source-file.ts';
import { assignmentsAmong, Environment } from '../../container/environment.ts';
import { Files, resolvePath } from '../../container/files.ts';
import { architectureIn, type Argument, type Image, signalName } from '../../container/image.ts';
import { isKnown } from '../../container/text.ts';
import { SERVER_READERS } from '../../servers/registry.ts';
import type { Description } from './description.ts';
import { filesNotRead } from './failures.ts';
import type { ImageFiles } from './image-files.ts';
import { layerOfImage } from './image-layer.ts';
import { systemOf } from './system.ts';

export interface ImageUse {
  /** What findings call the image. */
  readonly name: string;
  /** The line that names the image. What its configuration says is shown there, and never quoted. */
  readonly at: Locatable;
  readonly isBase?: boolean;
  /** The image as the Dockerfile that the settings give for it describes it. */
  readonly built?: Image | undefined;
}

export function realImage(
  { settings, architectures }: Description,
  contents: ImageFiles,
  { name, at, isBase = false, built }: ImageUse,
): Image {
  const word = (value: string) => ({ value, at });
  const entrypoint = (settings.Entrypoint ?? []).map(word);
  const command = (settings.Cmd ?? []).map(word);
  // A Dockerfile that starts something else is not the one that this image was built from.
  const source =
    built && agree(built.entrypoint, entrypoint) && agree(built.command, command)
      ? built
      : undefined;
  const layer = layerOfImage(contents, { name, isBase, builtFrom: source?.files });
  const context = {
    servers: SERVER_READERS,
    files: new Files([layer], false, source?.files.commands),
    environment: new Environment(new Map(assignmentsAmong((settings.Env ?? []).map(word)))),
    folder: resolvePath('/', settings.WorkingDir || '/'),
  };
  const [architecture, another] = architectures;
  return {
    ...context,
    system: systemOf(contents, context, at),
    entrypoint,
    command,
    user: word(settings.User || 'root'),
    stopSignal: word(signalName(settings.StopSignal || 'TERM')),
    architecture: architecture && !another ? architectureIn(word(architecture)) : undefined,
    exposedPorts: Object.keys(settings.ExposedPorts ?? {}).map((port) => port.replace(/\/.*/, '')),
    volumes: Object.keys(settings.Volumes ?? {}).map((path) => word(resolvePath('/', path))),
    ...(!isBase && { isReal: true }),
    ...(source?.repository && { repository: source.repository }),
    ...(contents.failure && { unseen: filesNotRead(contents.failure) }),
  };
}

/** The Dockerfile's side may be unknown, or lack what its base image adds. */
function agree(predicted: readonly Argument[] | undefined, real: readonly Argument[]): boolean {
  // A base in our table may name its program without the folder, so only the ends are compared.
  const fits = ({ value }: Argument, index: number) =>
    !isKnown(value) || real[index]?.value.endsWith(value.trim());
  return (predicted ?? []).every(fits);
}
