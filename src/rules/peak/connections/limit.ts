import { posix } from 'node:path';
import { isPlaceholder } from '../../../base/placeholder.ts';
import type { Image } from '../../../container/image.ts';
import { splitWords } from '../../../container/options.ts';
import { mountsOf } from '../../../container/overlay.ts';
import { isKnown, linesOf, placeOfLine, UNKNOWN, type Word } from '../../../container/text.ts';
import type { InspectedUnit } from '../../../inventory/containers.ts';
import type { Inventory } from '../../../inventory/inventory.ts';
import { parseImageReference } from '../../../kube/objects/image-reference.ts';
import type { Container } from '../../../kube/pods/container.ts';
import type { Pod } from '../../../kube/pods/pod.ts';
import { settingsReadBy } from '../../../kube/pods/settings.ts';
import type { ConnectionLimit } from '../../../products/connection-limits.ts';
import { chosenSize, defaultSize, type PoolSize } from '../../../servers/connections.ts';
import { isPublicImage } from '../../../sources/images/public-images.ts';
import { configuredImageOf } from '../../configured-image.ts';

const MENTION = /^[^#\n]*\bmax[-_]connections\b/im;
const FLAG = /^(?:--|-c)?max[-_]connections=(.*)$/i;
const FILE_FLAG = /^(?:--|-c)?(?:config[-_]file|defaults(?:-extra)?-file)=(.*)$/;
const SETTING = /^\s*(?:alter system set )?max[-_]connections\s*(?:=|to|\s)\s*['"]?([^\s'";#]*)/i;
const INIT_SCRIPT = /^\/docker-entrypoint-initdb\.d\/.*\.sql$/;

/** Returns the `max_connections` of a database's container, or undefined if it could not be told. */
export function limitOf(
  product: ConnectionLimit,
  container: Container,
  pod: Pod,
  unit: InspectedUnit,
): PoolSize | undefined {
  const image = configuredImageOf(container, pod, unit);
  const named = (names: RegExp) =>
    image.environment.entries().flatMap(([name, word]) => (names.test(name) ? word : []));
  const words = [
    ...named(product.flagVariables),
    ...(image.entrypoint ?? []),
    ...(image.command ?? []),
  ].flatMap(splitWords);
  const flag = words
    .flatMap(({ value, at }, index) => {
      const given = words[index - 1]?.value === '-N' ? value : FLAG.exec(value)?.[1];
      return given === undefined ? [] : { value: given, at };
    })
    .at(-1);
  if (!flag && words.some(({ value }) => value.startsWith(UNKNOWN) || MENTION.test(value)))
    return undefined;

  const isOfficial =
    isPublicImage(container.image) &&
    /^((.*\/)?library\/|docker\.io\/)?[^/]+$/.test(parseImageReference(container.image).repository);
  const written =
    flag ??
    (isOfficial ? undefined : named(product.variables).at(-1)) ??
    settingInFiles(product, image, words, container, pod);
  if (written) return chosenSize(Number(written.value), written.at);
  const isStock = isPublicImage(container.image) && !unit.images.of(container)?.isBuiltHere;
  const mayBeSet =
    (!isOfficial && image.environment.isOpen) || mayCopySettings(pod, unit.inventory);
  return isStock && !mayBeSet
    ? defaultSize(product.byDefault, container.field.get('image'))
    : undefined;
}

/** Returns the last setting in the files that the database reads. A file that cannot be read gives UNKNOWN. */
function settingInFiles(
  product: ConnectionLimit,
  { files }: Image,
  words: readonly Word[],
  container: Container,
  pod: Pod,
): Word | undefined {
  const given = words.flatMap(({ value }) => FILE_FLAG.exec(value)?.[1] ?? []);
  const isRead = (path: string) => product.files.test(path) || INIT_SCRIPT.test(path);
  const settingsMounts = mountsOf(container, pod).filter(({ volume }) =>
    ['configMap', 'secret', 'projected'].some((key) => volume?.get(key).isSet),
  );
  const mounted = settingsMounts.flatMap(({ path }) => {
    const names = files.list(path);
    const paths = names.length > 0 ? names.map((name) => posix.join(path, name)) : [path];
    // A folder that we cannot list may hold a file of settings.
    const mayHoldOne =
      names.length === 0 && /\/(conf(\.d)?|my\.cnf\.d|mysql|\w+\.conf\.d)$/.test(path);
    return mayHoldOne ? paths : paths.filter(isRead);
  });
  const settings = [...given, ...mounted.toSorted()].flatMap((path): Word[] => {
    const text = isKnown(path) ? files.read(path) : undefined;
    if (!text) return [{ value: UNKNOWN, at: container.field }];
    return linesOf(text).flatMap((line) => {
      const value = SETTING.exec(line.content)?.[1];
      return value === undefined ? [] : { value, at: placeOfLine(line) };
    });
  });
  return settings.at(-1);
}

/** Whether a script or an init container may put a setting in place that we did not follow. */
function mayCopySettings(pod: Pod, inventory: Inventory): boolean {
  const commands = pod.spec
    .get('initContainers')
    .items()
    .flatMap((each) => [...each.get('command').texts(), ...each.get('args').texts()]);
  const contents = settingsReadBy(pod)
    .filter(({ kind, by }) => kind === 'ConfigMap' && by !== 'variable')
    .flatMap(({ name }) => {
      const data = inventory.configMapData(pod.namespace, name);
      return data?.entries().map(([, entry]) => entry.text() ?? '') ?? [UNKNOWN];
    });
  return [...commands, ...contents].some(
    (text) => text === UNKNOWN || MENTION.test(text) || (isPlaceholder(text) && !/\s/.test(text)),
  );
}
