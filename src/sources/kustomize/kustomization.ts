import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { EmbeddedFile } from '../../base/embedded.ts';
import type { Field } from '../../base/field.ts';
import { Inclusions } from '../../base/inclusions.ts';
import { LIMITS } from '../../base/limits.ts';
import { statOf } from '../../base/paths.ts';
import { InputError } from '../../base/problem.ts';
import { Unseen } from '../../base/unseen.ts';
import { parseSingleDocument } from '../../yaml/split-documents.ts';
import { ignoringBadInput } from '../best-effort.ts';
import type { LoadContext } from '../context.ts';
import { objectionsFrom, refusalOfPath } from './confinement.ts';
import { createDocumentReader, type DocumentReader } from './document-reader.ts';
import { KUSTOMIZATION_FILES } from './file-names.ts';

export interface Kustomization {
  readonly folder: string;
  readonly root: Field;
  readonly isComponent: boolean;
  /** Whether it is in no file of its own: a controller makes it up from the object that deploys the folder. */
  readonly isGenerated: boolean;
  readonly bases: readonly Kustomization[];
  readonly components: readonly Kustomization[];
  /** Every local path that it names (resources, patches, inputs of generators), and where. */
  readonly paths: ReadonlyMap<string, Field>;
  /** The settings of each chart that it inflates, from `helmCharts` or a generator. */
  readonly charts: readonly Field[];
  /** The references that kustomize would download. */
  readonly remotes: readonly Field[];
  /** How many levels of included kustomizations lie below this one. */
  readonly height: number;
  /** Why kustomize must not be run on it, nor on any that includes it. */
  readonly refusal: InputError | undefined;
}

const TEMPLATES = new Unseen(
  'not-rendered',
  'Templates of kustomizations, which something else must fill in',
);

const REMOTE =
  /^([a-z][\w+.-]*::?\/\/|git::|gh:|[\w.-]+@[\w.-]+:|(github\.com|gitlab\.com|bitbucket\.org)[/:])/i;

/** Reads kustomizations and those that they include, each once. */
export class Kustomizations {
  readonly #byFolder = new Map<string, Kustomization | undefined>();
  readonly #unreadable = new Set<string>();
  readonly #realFolders = new Set<string>();
  readonly #readDocuments: DocumentReader;

  constructor(private readonly context: LoadContext) {
    this.#readDocuments = createDocumentReader(context);
  }

  all(): Kustomization[] {
    return [...this.#byFolder.values()].filter((each) => each !== undefined);
  }

  at(folder: string, depth = 0, inclusions = new Inclusions()): Kustomization | undefined {
    if (!this.#byFolder.has(folder)) {
      // Mark the folder before reading it, so that a cycle ends here. kustomize will report the cycle.
      this.#byFolder.set(folder, undefined);
      this.#byFolder.set(folder, this.#read(folder, depth, inclusions));
    }
    return this.#byFolder.get(folder);
  }

  /** Reads a kustomization that a controller makes up, whose paths count from a folder. */
  generated(folder: string, root: Field): Kustomization {
    return this.#of(folder, undefined, root, 0, new Inclusions());
  }

  isUnreadable(folder: string): boolean {
    return this.#unreadable.has(folder);
  }

  #read(folder: string, depth: number, inclusions: Inclusions): Kustomization | undefined {
    const path = KUSTOMIZATION_FILES.map((name) => join(folder, name)).find(existsSync);
    if (!path) return undefined;
    const real = realpathSync.native(folder);
    // Only links can multiply a folder, so a first visit within the depth limit is not counted.
    const counts = this.#realFolders.has(real) || depth > LIMITS.includeDepth;
    if (counts && !inclusions.admits(depth)) return undefined;
    this.#realFolders.add(real);
    const root = this.context.attempt(() => this.#parse(path));
    if (!root) {
      this.#unreadable.add(folder);
      return undefined;
    }
    // Flux has an object of the same kind, which people save under the same file name.
    if (root.get('apiVersion').text()?.includes('fluxcd.io')) return undefined;

    return this.#of(folder, path, root, depth, inclusions);
  }

  #of(
    folder: string,
    path: string | undefined,
    root: Field,
    depth: number,
    inclusions: Inclusions,
  ): Kustomization {
    // Go's decoder takes a key in any case.
    const listed = (...keys: readonly string[]) =>
      keys.flatMap((key) =>
        root
          .entries()
          .flatMap(([written, list]) =>
            written.toLowerCase() === key.toLowerCase() ? list.items() : [],
          ),
      );
    const pathOf = (field: Field) => resolve(folder, withoutKey(field));
    const objectionTo = objectionsFrom(folder, this.context);
    const isFolder = (field: Field) => field.text() && statOf(pathOf(field))?.isDirectory();
    const included = (fields: readonly Field[]) =>
      fields
        .filter((field) => isFolder(field) && !objectionTo(field))
        .flatMap((field) => this.at(pathOf(field), depth + 1, inclusions) ?? []);

    const plugins = listed('transformers', 'generators', 'validators');
    const pluginSettings = [
      ...plugins
        .filter((field) => !objectionTo(field))
        .map((field) =>
          field.text()?.includes('\n') ? new EmbeddedFile('plugin', field) : pathOf(field),
        ),
      ...included(plugins).flatMap((each) => pathsNamedBy(withIncluded(each))),
    ].flatMap(this.#readDocuments);

    const charts = [...listed('helmCharts'), ...pluginSettings.filter(isChartGenerator)];
    const bases = [...listed('resources', 'bases'), ...plugins];
    const references = [
      ...bases,
      ...listed('components', 'crds', 'configurations', 'patchesStrategicMerge', 'patches'),
      ...listed('patches', 'patchesJson6902', 'replacements').map((item) => item.get('path')),
      ...listed('configMapGenerator', 'secretGenerator').flatMap(inputsOf),
      ...pluginSettings
        .filter((each) => each.get('apiVersion').value === 'builtin')
        .flatMap(inputsOf),
      ...charts.flatMap((item) => [
        item.get('valuesFile'),
        ...item.get('additionalValuesFiles').items(),
      ]),
      root.get('openapi', 'path'),
    ].filter((field) => field.text()?.trim().includes('\n') === false);
    const local = references.filter((field) => !isRemote(field));

    const below = { bases: included(bases), components: included(listed('components')) };
    const heights = [...below.bases, ...below.components].map((each) => each.height + 1);
    const height = heights.reduce((a, b) => Math.max(a, b), 0);
    if (height > LIMITS.includeDepth) inclusions.admits(height);
    const forbidden = [...bases, ...listed('components'), ...local].find(objectionTo);
    const refusal = forbidden
      ? refusalOfPath(forbidden, objectionTo(forbidden))
      : this.#refusalOf(root, local.map(pathOf), inclusions);

    return {
      folder,
      root,
      isComponent: root.get('kind').value === 'Component',
      isGenerated: path === undefined,
      ...below,
      height,
      refusal,
      paths: new Map([
        ...(path === undefined ? [] : [[path, root] as const]),
        ...local
          .filter((field) => !objectionTo(field))
          .map((field) => [pathOf(field), field] as const),
      ]),
      charts,
      remotes: references.filter(isRemote),
    };
  }

  /** @throws InputError */
  #parse(path: string): Field | undefined {
    const file = this.context.readConfined(path);
    if (!/\{[{%]/.test(file.text)) return parseSingleDocument(file);
    const root = ignoringBadInput(() => parseSingleDocument(file));
    if (!root) this.context.unseen.push(TEMPLATES.about(file.name, { file: file.name }));
    return root;
  }

  #refusalOf(
    root: Field,
    named: readonly string[],
    { exceededLimit: excess }: Inclusions,
  ): InputError | undefined {
    const location = { file: root.locate().file.name };
    if (excess) return new InputError(`This kustomization ${excess}.`, location);
    // An included kustomization that we could not read might name any path.
    const unreadable = named.find((each) => this.#unreadable.has(each));
    if (unreadable === undefined) return undefined;
    const message = `This was not rendered, because ${this.context.nameOf(unreadable)} could not be read.`;
    return new InputError(message, location);
  }
}

export function isChartGenerator(settings: Field): boolean {
  return settings.valueAt('kind') === 'HelmChartInflationGenerator';
}

/** Returns the files that a generator, or the config of a built-in transformer, loads. */
function inputsOf(settings: Field): Field[] {
  return [
    ...['files', 'envs', 'paths'].flatMap((key) => settings.get(key).items()),
    ...['env', 'path', 'targetFilePath'].map((key) => settings.get(key)),
    ...settings
      .get('replacements')
      .items()
      .map((item) => item.get('path')),
  ];
}

/** A generator's file may be written KEY=PATH. */
function withoutKey(field: Field): string {
  return field.text()?.replace(/^[\w.-]+=/, '') ?? '';
}

function isRemote(field: Field): boolean {
  return REMOTE.test(withoutKey(field));
}

/** Returns a kustomization and all that it includes, however far down. */
export function withIncluded(kustomization: Kustomization): Kustomization[] {
  const found = new Set<Kustomization>();
  function visit(each: Kustomization): void {
    if (found.has(each)) return;
    found.add(each);
    for (const included of [...each.bases, ...each.components]) visit(included);
  }
  visit(kustomization);
  return [...found];
}

export function pathsNamedBy(kustomizations: readonly Kustomization[]): string[] {
  return kustomizations.flatMap(({ paths }) => [...paths.keys()]);
}

export function namesPath(overlay: Kustomization, path: string): boolean {
  return withIncluded(overlay).some(({ paths }) => paths.has(path));
}

/** Returns the kustomizations that act on the objects of a file, in the order in which they do. */
export function layersOver(kustomization: Kustomization, path: string): Kustomization[] {
  const inner = kustomization.paths.has(path)
    ? kustomization
    : [...kustomization.bases, ...kustomization.components].find((each) => namesPath(each, path));
  if (!inner) return [];
  const below = inner === kustomization ? [] : layersOver(inner, path);
  const later = kustomization.components.slice(kustomization.components.indexOf(inner) + 1);
  return [...below, ...later.flatMap(componentLayers), kustomization];
}

function componentLayers(component: Kustomization): Kustomization[] {
  return [...component.components.flatMap(componentLayers), component];
}
