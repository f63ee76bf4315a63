import { join, relative } from 'node:path';
import { getOrCreate } from '../../base/collections.ts';
import { type Field, isMapping, type Mapping } from '../../base/field.ts';
import { LIMITS } from '../../base/limits.ts';
import { objectionToReading, statOf } from '../../base/paths.ts';
import { redactAddress } from '../../base/redaction/addresses.ts';
import { locationOf } from '../../base/source-file.ts';
import { Unseen } from '../../base/unseen.ts';
import type { LoadContext } from '../context.ts';
import { chartsOfGenerator, inflate } from './helm-charts.ts';
import { type Kustomization, Kustomizations } from './kustomization.ts';
import { parseRemoteBase } from './remote-base.ts';

const REMOTE_FILES = new Unseen(
  'release-not-followed',
  'Files that kustomizations download; fetch them with --allow-remote',
);
const NO_SUCH_BASE = new Unseen(
  'release-not-followed',
  'Remote bases that are not in the checkout of their repository',
);
/** An overlay can be built without an entry of these lists, and cannot without any other file. */
const OPTIONAL_LISTS = new Set(['resources', 'bases', 'components']);

/**
 * Turns an overlay into one that kustomize can build with no network and no helm. A remote base becomes
 * its checkout, a chart becomes its render, and what cannot be had is left out.
 */
export class OfflineOverlay {
  /** The texts to stage, by their paths: rewritten kustomizations, and the renders of charts. */
  readonly texts = new Map<string, string>();
  /** The objects of each staged render, which lead back to their templates. */
  readonly renders = new Map<string, readonly Field[]>();
  readonly missing: Unseen[] = [];
  /** The missing inputs that could change the objects that remain. */
  readonly unknownValues: string[] = [];
  /** Whether an input is missing that kustomize cannot do without. */
  isUnbuildable = false;

  readonly #rewritten = new Map<Kustomization, Promise<Kustomization>>();
  readonly #checkedOut: Kustomizations;

  constructor(private readonly context: LoadContext) {
    this.#checkedOut = new Kustomizations(context);
  }

  /** @throws InputError */
  async rewrite(
    kustomization: Kustomization,
    above: readonly Kustomization[] = [],
  ): Promise<Kustomization> {
    // kustomize reports a cycle of remote bases itself.
    if (above.includes(kustomization) || above.length > LIMITS.includeDepth) return kustomization;
    if (kustomization.refusal) throw kustomization.refusal;
    return getOrCreate(this.#rewritten, kustomization, () =>
      this.#rewrite(kustomization, [...above, kustomization]),
    );
  }

  async #rewrite(original: Kustomization, chain: readonly Kustomization[]): Promise<Kustomization> {
    const { folder, root, remotes } = original;
    const below = { bases: [...original.bases], components: [...original.components] };
    const paths = new Map(original.paths);
    const replacements = new Map<unknown, string | undefined>();
    for (const remote of remotes) {
      const [list] = remote.path;
      const place = await this.#placeOf(remote);
      if (place === undefined) continue;
      if (place instanceof Unseen) {
        this.missing.push(place);
        this.isUnbuildable ||= !OPTIONAL_LISTS.has(String(list));
        if (list === 'components') this.unknownValues.push(place.subject);
        replacements.set(remote.value, undefined);
        continue;
      }
      replacements.set(remote.value, relative(folder, place));
      const base = this.#checkedOut.at(place);
      if (base) below[list === 'components' ? 'components' : 'bases'].push(base);
      paths.set(place, remote);
    }
    const charts = root.get('helmCharts').items();
    for (const generator of root.get('generators').items()) {
      const generated = chartsOfGenerator(original, generator, this.context);
      if (generated.length > 0) replacements.set(generator.value, undefined);
      charts.push(...generated);
    }
    const inflated = await this.#inflateCharts(original, charts, paths);
    for (const list of [below.bases, below.components])
      for (const [at, each] of list.entries()) list[at] = await this.rewrite(each, chain);

    const rewritten = { ...original, ...below, paths, remotes: [] };
    const isChanged = replacements.size > 0 || root.get('helmCharts').isSet;
    const [file] = original.paths.keys();
    if (isChanged && !original.isGenerated && file !== undefined && isMapping(root.value))
      this.texts.set(file, JSON.stringify(withReplacements(root.value, replacements, inflated)));
    return rewritten;
  }

  /** Returns where a remote reference is on disk, or undefined if kustomize may download it itself. */
  async #placeOf(remote: Field): Promise<string | Unseen | undefined> {
    const reference = remote.text() ?? '';
    const about = (why: Unseen) => why.about(redactAddress(reference), locationOf(remote.locate()));
    const base = OPTIONAL_LISTS.has(String(remote.path[0]))
      ? parseRemoteBase(reference)
      : undefined;
    if (!base) return this.context.options.allowRemote ? undefined : about(REMOTE_FILES);
    const { locateRepository } = await import('../repositories/locate.ts');
    // A base in the same repository would be named by a relative path, so a like path proves nothing.
    const top = await locateRepository({ ...base, paths: [], declaredAt: remote }, this.context);
    if (top instanceof Unseen) return top;
    const place = join(top, base.path);
    return statOf(place) && !objectionToReading(place, top) ? place : about(NO_SUCH_BASE);
  }

  /** Returns the names of the staged files that hold the renders. */
  async #inflateCharts(
    kustomization: Kustomization,
    charts: readonly Field[],
    paths: Map<string, Field>,
  ): Promise<string[]> {
    const names: string[] = [];
    for (const [at, entry] of charts.entries()) {
      const unit = await inflate(kustomization, entry, this.context);
      if (unit instanceof Unseen) {
        this.missing.push(unit);
        continue;
      }
      const name = `inflated-chart-${at}.yaml`;
      const path = join(kustomization.folder, name);
      const fields = unit.objects.map(({ field }) => field);
      this.texts.set(path, fields.map(({ value }) => JSON.stringify(value)).join('\n---\n'));
      this.renders.set(path, fields);
      paths.set(path, entry);
      names.push(name);
    }
    return names;
  }
}

function withReplacements(
  { helmCharts: _charts, helmGlobals: _globals, ...kustomization }: Mapping,
  replacements: ReadonlyMap<unknown, string | undefined>,
  inflated: readonly string[],
): Mapping {
  const listed = (key: string): unknown[] => {
    const list = kustomization[key];
    return (Array.isArray(list) ? list : []).flatMap((each: unknown) =>
      replacements.has(each) ? (replacements.get(each) ?? []) : [each],
    );
  };
  return {
    ...kustomization,
    // kustomize refuses a kustomization that says nothing at all.
    buildMetadata: kustomization.buildMetadata ?? ['originAnnotations'],
    resources: [...listed('resources'), ...listed('bases'), ...inflated],
    bases: undefined,
    components: listed('components'),
    generators: listed('generators'),
  };
}
