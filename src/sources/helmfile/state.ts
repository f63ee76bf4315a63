import { dirname, resolve } from 'node:path';
import { type Field, isMapping, type Mapping } from '../../base/field.ts';
import { statOf } from '../../base/paths.ts';
import { InputError } from '../../base/problem.ts';
import { locationOf } from '../../base/source-file.ts';
import { parseAsHelmfile, parseOutput, partsOf, withValue } from './documents.ts';
import { type Inputs, isRemote } from './inputs.ts';
import { Layers } from './layers.ts';
import { NEEDS_NETWORK, Obstacle } from './obstacle.ts';
import { type Environment, loadStateValues, merged, templateDataOf } from './state-values.ts';
import { evaluate } from './templates.ts';

/** One state file with its bases, as it is in one environment. */
export interface State {
  readonly folder: string;
  readonly spec: Layers;
  readonly environment: Environment;
  /** Whether a template shaped the file itself, so that any release may depend on an unknown value. */
  readonly isTemplated: boolean;
  readonly inputs: Inputs;
}

/** Follows helmfile's `desiredStateLoader`. What it has learnt stays readable if loading fails. */
export class StateLoader {
  readonly environments = new Set<string>();
  readonly bases = new Set<string>();
  #isTemplated = false;
  readonly #folder: string;

  /** @param overrides The values that the including file gives. */
  constructor(
    private readonly path: string,
    private readonly overrides: Mapping,
    private readonly inputs: Inputs,
  ) {
    this.#folder = dirname(path);
  }

  /** @throws InputError, Obstacle */
  load(name: string): State {
    const start = { name, kubeContext: '', defaults: {}, values: this.overrides };
    const { layers, environment } = this.#loadFile(this.path, start);
    return {
      folder: this.#folder,
      spec: new Layers(layers),
      environment,
      isTemplated: this.#isTemplated,
      inputs: this.inputs,
    };
  }

  /** Each part is rendered with the values of the parts before it. */
  #loadFile(path: string, start: Environment): { layers: Field[]; environment: Environment } {
    const file = this.inputs.read(path);
    let environment = start;
    let layers: Field[] = [];
    for (const part of partsOf(file)) {
      const isTemplate = isTemplated(path, part.text);
      this.#isTemplated ||= isTemplate;
      const render = () =>
        evaluate(
          part.text,
          templateDataOf(environment),
          this.#folder,
          { file: file.name },
          this.inputs,
        );
      const root = isTemplate
        ? parseOutput(render(), file, parseAsHelmfile)
        : parseAsHelmfile(part);
      checkShape(root);
      for (const [name] of root.get('environments').entries()) this.environments.add(name);
      const bases = root.get('bases').items();
      if (bases.length > 0 && path !== this.path)
        throw new InputError(
          'helmfile refuses a base that has bases of its own. Name them all in the outer file.',
          locationOf(root.get('bases').locate()),
        );
      const own = [...bases.flatMap((base) => this.#loadBase(base, environment)), root];
      environment = this.#withValuesOf(new Layers(own), environment);
      layers = [...layers.map((layer) => withoutListsOf(own, layer)), ...own];
    }
    return { layers, environment };
  }

  #loadBase(base: Field, environment: Environment): Field[] {
    const name = base.text() ?? '';
    if (isRemote(name))
      throw new Obstacle(NEEDS_NETWORK, 'a remote base', locationOf(base.locate()));
    const path = resolve(this.#folder, name);
    if (path === this.path || !statOf(path)?.isFile())
      throw new InputError(
        'This base is not another file that exists. Correct its path.',
        locationOf(base.locate()),
      );
    this.bases.add(path);
    return this.#loadFile(path, environment).layers;
  }

  #withValuesOf(spec: Layers, before: Environment): Environment {
    const own = ['environments', before.name];
    const missingFileHandler =
      spec.text(...own, 'missingFileHandler') ?? spec.text('missingFileHandler');
    const isFallback = spec.text(...own, 'mergeStrategy') === 'fallback';
    const load = (entries: readonly Field[], more = {}) =>
      loadStateValues(
        { entries, folder: this.#folder, missingFileHandler, ...more },
        before,
        this.inputs,
      );
    const ordered = new Layers(isFallback ? spec.all.toReversed() : spec.all);
    const values = load(ordered.items(...own, 'values'), { isFallback });
    // sops leaves keys readable, so templates that only pass a secret on still render.
    const secrets = spec.items(...own, 'secrets');
    for (const secret of secrets) this.inputs.unknown.add(secret.text() ?? 'secrets');
    return {
      name: before.name,
      kubeContext: before.kubeContext || (spec.text(...own, 'kubeContext') ?? ''),
      defaults: merged(before.defaults, load(spec.items('values'))),
      values: [values, load(secrets), this.overrides].reduce(merged, before.values),
    };
  }
}

/**
 * Since version 1, helmfile renders only `.gotmpl` files, and earlier ones rendered every file. An action
 * that starts a line or a value is no YAML that version 1 accepts, so such a file is for an earlier one.
 */
function isTemplated(path: string, text: string): boolean {
  if (!text.includes('{{')) return false;
  if (path.endsWith('.gotmpl') || text.includes('{{`')) return true;
  const outsideBlocks = text.replaceAll(/^( *).*[|>][-+]?\r?\n(\1 .*\r?\n|\r?\n)*/gm, '');
  return /^[ -]*([\w./-]+: +)?\{\{/m.test(outsideBlocks);
}

/** A list in a later part replaces that of an earlier one, whereas a base's lists are added to. */
function withoutListsOf(later: readonly Field[], layer: Field): Field {
  const kept = layer
    .entries()
    .filter(([key]) => later.every((each) => each.get(key).items().length === 0))
    .map(([key, { value }]) => [key, value]);
  return withValue(layer, Object.fromEntries(kept));
}

function checkShape(root: Field): void {
  const lists = ['releases', 'helmfiles', 'bases', 'repositories'].map((key) => root.get(key));
  const wrong = isMapping(root.value)
    ? lists.find(({ isSet, value }) => isSet && !Array.isArray(value))
    : root;
  if (!wrong) return;
  const rule = wrong === root ? 'it must be a mapping' : `${wrong.key} must be a list`;
  throw new InputError(`helmfile would refuse this file: ${rule}.`, locationOf(wrong.locate()));
}
