import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { childOf, type Field, type Key, type Origin } from '../../base/field.ts';
import type { Place } from '../../base/source-file.ts';
import type { DocumentReader } from './document-reader.ts';
import { type Kustomization, layersOver, withIncluded } from './kustomization.ts';
import { counterpart, patchesFor, type PatchSubject, targetsIn, writesOf } from './patches.ts';

interface Lineage {
  readonly base: Field;
  readonly layers: readonly Kustomization[];
  readonly subject: PatchSubject;
}

/** Locates a rendered field in the base, patch or kustomization that set it last. */
export class OverlayOrigin implements Origin {
  #lineage: Lineage | undefined;

  /** @param basePath The file that kustomize says the object came from. */
  constructor(
    private readonly overlay: Kustomization,
    private readonly basePath: string | undefined,
    private readonly rendered: unknown,
    private readonly read: DocumentReader,
  ) {}

  locate(path: readonly Key[]): Place {
    this.#lineage ??= this.#trace();
    const field = this.#lineage && this.#sourceOf(path, this.#lineage);
    return field?.locate() ?? { file: this.overlay.root.locate().file };
  }

  /** Returns the fields that write a path: the base's first, then each layer's in order. */
  writersOf(path: readonly Key[]): Field[] {
    this.#lineage ??= this.#trace();
    if (!this.#lineage) return [];
    const { base, layers, subject } = this.#lineage;
    const writes = layers.flatMap((layer) => writesOf(layer, subject, path, this.read));
    return [counterpart(base, this.rendered, path) ?? [], writes].flat();
  }

  /** Returns the object as its file or its chart gives it. */
  base(): Field | undefined {
    return (this.#lineage ??= this.#trace())?.base;
  }

  /** Returns the patches that apply to this object, in the order they do. */
  patches(): Field[] {
    const lineage = (this.#lineage ??= this.#trace());
    return lineage?.layers.flatMap((layer) => patchesFor(layer, lineage.subject, this.read)) ?? [];
  }

  /** Returns the strategic merge patches that name this object, and so are for no other. */
  ownPatches(): Field[] {
    return this.patches().filter((patch) =>
      this.#lineage?.subject.names.includes(patch.get('metadata', 'name').text() ?? ''),
    );
  }

  /** Returns the `target` of each patch that selects this object. */
  patchTargets(): Field[] {
    const lineage = (this.#lineage ??= this.#trace());
    return lineage?.layers.flatMap((layer) => targetsIn(layer, lineage.subject)) ?? [];
  }

  /** Returns the files from which a generator may have made this entry of a ConfigMap. */
  generatorFilesFor(key: string): string[] {
    return withIncluded(this.overlay).flatMap(({ paths }) =>
      [...paths]
        .filter(([, field]) => field.path[0] === 'configMapGenerator')
        .filter(([path, field]) => basename(path) === key || field.text()?.startsWith(`${key}=`))
        .map(([path]) => path),
    );
  }

  #sourceOf(path: readonly Key[], lineage: Lineage): Field | undefined {
    const { base, layers, subject } = lineage;
    const value = path.reduce(childOf, this.rendered);
    const inBase = counterpart(base, this.rendered, path);
    const writes = layers.flatMap((layer) => writesOf(layer, subject, path, this.read));

    if (value === undefined) {
      const parent = path.slice(0, -1);
      return counterpart(base, this.rendered, parent) ?? this.#sourceOf(parent, lineage);
    }
    if (typeof value === 'object') {
      // A patch must name a container to change one of its fields, and does not thereby own it.
      const belongsToBase =
        path.length === 0 ||
        typeof path.at(-1) === 'number' ||
        isDeepStrictEqual(inBase?.value, value);
      return (belongsToBase ? inBase : undefined) ?? writes.at(-1) ?? inBase;
    }
    // A patch does not own the kind and the names that it repeats in order to find its target.
    const identifies = ['apiVersion', 'kind', 'name'].includes(String(path.at(-1)));
    const isFromBase = (field: Field | undefined) =>
      field?.value === value ||
      (typeof value === 'string' && value.includes(field?.text() ?? '\0'));
    if (identifies && isFromBase(inBase)) return inBase;
    return (
      writes.findLast((field) => field.value === value) ?? (isFromBase(inBase) ? inBase : undefined)
    );
  }

  #trace(): Lineage | undefined {
    if (this.basePath === undefined) return undefined;
    const layers = layersOver(this.overlay, this.basePath);
    const kind = String(childOf(this.rendered, 'kind'));
    const metadata = childOf(this.rendered, 'metadata');
    const candidates = this.read(this.basePath)
      .flatMap((root) =>
        root.get('kind').text()?.endsWith('List') ? root.get('items').items() : [root],
      )
      .filter((base) => base.get('kind').value === kind)
      .map((base) => ({
        base,
        layers,
        subject: { kind, names: namesOf(base, layers), rendered: this.rendered },
      }));
    const named = candidates.filter(({ subject }) =>
      subject.names.includes(String(childOf(metadata, 'name'))),
    );
    const inNamespace = named.filter(
      ({ base }) => base.get('metadata', 'namespace').value === childOf(metadata, 'namespace'),
    );
    return [inNamespace, named, candidates].find(({ length }) => length === 1)?.[0];
  }
}

function namesOf(base: Field, layers: readonly Kustomization[]): string[] {
  let name = base.get('metadata', 'name').text() ?? '';
  const renamed = layers.map(
    ({ root }) =>
      (name = `${root.get('namePrefix').text() ?? ''}${name}${root.get('nameSuffix').text() ?? ''}`),
  );
  return [base.get('metadata', 'name').text() ?? '', ...renamed];
}
