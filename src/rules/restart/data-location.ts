import { pathBelow, resolvePath } from '../../container/files.ts';
import { isKnown, UNKNOWN, type Word } from '../../container/text.ts';
import {
  type DataLayout,
  dataLayoutsOf,
  everyDefaultOf,
  majorOf,
} from '../../products/data-layouts.ts';
import { isPublicImage } from '../../sources/images/public-images.ts';
import type { ProductContainer } from './product-container.ts';
import { isPlainPath, mayOutlivePod, mountHolding, type VolumeMount } from './volume-mounts.ts';

/** A data directory whose files do not outlive the pod. */
export interface LostData {
  readonly layout: DataLayout;
  readonly directory: Word;
  readonly isDefault: boolean;
  /** The mount that holds the directory, or would hold it but for `hiddenBy`. */
  readonly mount: VolumeMount | undefined;
  /** The image's VOLUME, over which the runtime mounts a fresh directory. */
  readonly hiddenBy: string | undefined;
}

/** Returns where a product writes its data, if that is gone with the pod. */
export function lostDataOf(server: ProductContainer): LostData | undefined {
  const { product, reference, mounts, setup } = server;
  if (!server.startsServer || !mounts.every(({ path }) => isPlainPath(path))) return undefined;
  if (typeof server.container.field.valueAt('volumeMounts') === 'string') return undefined;
  const all = dataLayoutsOf(product, reference);
  const isNewest = (product.tag ?? 'latest') === 'latest' && !reference.includes('@');
  const layouts = isNewest && majorOf(product) === undefined ? all.slice(-1) : all;
  if (layouts.some(({ keepsNothingWith }) => keepsNothingWith?.test(setup))) return undefined;
  const losses = layouts.map((layout) => lostWith(layout, server));
  const lost = losses.includes(undefined) ? undefined : losses.at(-1);
  // Someone else's image of the same name may well be a copy of another packaging.
  const mayBeCopy =
    lost?.isDefault &&
    !isPublicImage(reference) &&
    everyDefaultOf(product).some((path) => mayOutlivePod(mountHolding(path, mounts)));
  return mayBeCopy && !lost.hiddenBy && !lost.layout.refusesMountAt ? undefined : lost;
}

function lostWith(layout: DataLayout, server: ProductContainer): LostData | undefined {
  const { mounts, image, container } = server;
  const written = writtenDirectories(layout, server);
  const skipsScripts =
    container.field.get('command').isSet && !/\b(entrypoint|run)\.sh\b/.test(server.setup);
  const byDefault =
    (skipsScripts ? layout.withoutScripts : undefined) ??
    (image.command?.length ? layout.withOwnArguments : undefined) ??
    layout.directory;
  const isDefault = written.length === 0;
  const directories =
    isDefault && byDefault ? [{ value: byDefault, at: container.field.get('image') }] : written;
  // An image with a relative default starts in its own volume, unless the manifest says otherwise.
  const folder = image.folder === '/' ? layout.withOwnArguments && layout.directory : image.folder;
  const volumes = [...(layout.volumes ?? []), ...image.volumes.map(({ value }) => value)];
  const losses = directories.map(({ value, at }): LostData | undefined => {
    const isRelative = !value.startsWith('/');
    if (!isPlainPath(value) || (isRelative && !folder)) return undefined;
    if (isDefault && container.field.get('workingDir').isSet && !isRelative) return undefined;
    const path = resolvePath(folder ?? '/', value);
    // A volume further down may hold the part of the directory that matters.
    if (mounts.some((each) => mayOutlivePod(each) && pathBelow(each.path, path))) return undefined;
    const mount = mountHolding(path, mounts);
    const lost = { layout, directory: { value: path, at }, isDefault, mount, hiddenBy: undefined };
    if (!mount || !mayOutlivePod(mount)) return lost;
    const hiddenBy = volumes.find(
      (volume) => pathBelow(volume, mount.path) && pathBelow(path, volume) !== undefined,
    );
    return hiddenBy && mount.lifetime !== 'unknown' ? { ...lost, hiddenBy } : undefined;
  });
  return losses.includes(undefined) ? undefined : losses[0];
}

/** A flag wins. Between variables and files the order differs by product, so all of those count. */
function writtenDirectories(layout: DataLayout, server: ProductContainer): Word[] {
  const { args, environment } = server;
  const isUnread =
    layout.needsSettingsNamed && !args.some(({ value }) => /conf|\.(cfg|ya?ml)$|^-f$/.test(value));
  const settings = isUnread ? [] : server.settings;
  const flagged = args.flatMap(({ value, at }, index) => {
    const [whole, ...groups] = layout.flag?.exec(value) ?? [];
    if (whole === undefined) return [];
    const attached = groups.find(Boolean);
    return attached ? { value: attached, at } : (args[index + 1] ?? []);
  });
  // An argument that is only decided at run time may be that flag.
  const open = args.filter(
    ({ value }, index) =>
      !isKnown(value[0] ?? '') && !/^-[^=]*$/.test(args[index - 1]?.value ?? ''),
  );
  if (flagged.length > 0) return flagged.flatMap(pathsIn);
  const variable = layout.variables
    ?.map((name) => environment.get(name))
    .find((each) => each?.value);
  // This reads `key = value`, `key: value`, `key value`, `<key>value` and a list's first item alike.
  const entry =
    layout.setting &&
    new RegExp(
      String.raw`(?:^|[{,])[ \t]*["<]?(?:${layout.setting.source})"?(?:[ \t]*[=:>]|[ \t])\s*(?:- |\[)?["']?((?:[./$]|\{\{)[^\s"'<\]}]*)`,
      'gm',
    );
  const configured = settings.flatMap((text) =>
    Array.from(entry ? text.content.matchAll(entry) : [], ({ 0: whole, 1: value = '', index }) => ({
      value,
      at: text.at(index + whole.length - value.length, index + whole.length),
    })),
  );
  return [
    ...(variable ? [variable] : []),
    ...configured,
    ...(layout.flag ? open.map(({ at }) => ({ value: UNKNOWN, at })) : []),
  ].flatMap(pathsIn);
}

/** Splits a list of directories, and CockroachDB's `path=DIR,size=…`. */
function pathsIn({ value, at }: Word): Word[] {
  const named = /(?:^|,)path=([^,]+)/.exec(value)?.[1];
  return (named ? [named] : value.split(',').filter(Boolean)).map((each) => ({ value: each, at }));
}
