import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'yaml';
import { childOf, type Field, isMapping, type Mapping } from '../../base/field.ts';
import { LIMITS } from '../../base/limits.ts';
import { InputError } from '../../base/problem.ts';
import { locationOf } from '../../base/source-file.ts';
import { parseAsHelmfile, parseOutput, textOf, withValue } from './documents.ts';
import type { Inputs } from './inputs.ts';
import { Layers } from './layers.ts';
import { templateDataOf, valuesOf } from './state-values.ts';
import type { State } from './state.ts';
import { evaluate } from './templates.ts';

/** helmfile gives up on names that still change after so many passes. */
const MOST_PASSES = 6;

/** The fields of `.Release` in helmfile's templates. */
interface Identity {
  readonly Name: string;
  readonly Namespace: string;
  readonly Chart: string;
  readonly ChartVersion: string;
  readonly KubeContext: string;
  readonly Labels: Readonly<Record<string, string>>;
}

/** One entry of `releases`, with the templates that it inherits. */
export class Release {
  readonly spec: Layers;
  readonly inputs: Inputs;
  readonly identity: Identity;

  /** @throws InputError, Obstacle */
  constructor(
    readonly entry: Field,
    readonly state: State,
  ) {
    this.inputs = state.inputs.fresh();
    this.spec = new Layers(layersOf(entry, state.spec));
    if (state.isTemplated) this.#dependOnState();
    this.identity = this.#identify();
    if (!this.identity.Name || !this.identity.Chart)
      throw new InputError(
        'helmfile would refuse this release: it needs a name and a chart.',
        locationOf(entry.locate()),
      );
  }

  get isInstalled(): boolean {
    const template = this.spec.last('installedTemplate');
    const installed = template ? this.text(template).trim() : this.spec.text('installed');
    if (/^(false|no|off|n)$/i.test(installed ?? '')) return false;
    const condition = this.spec.text('condition');
    if (condition === undefined) return true;
    const value = condition.split('.').reduce<unknown>(childOf, valuesOf(this.state.environment));
    if (typeof value === 'boolean' || this.state.inputs.unknown.size === 0) return value === true;
    // The switch may be among the values that cannot be had.
    this.#dependOnState();
    return true;
  }

  /** Each selector is a list of conditions, and a release must meet all those of any one. */
  isSelectedBy(selectors: readonly string[]): boolean {
    const { Name, Namespace, Chart, Labels } = this.identity;
    const labels = { ...Labels, name: Name, namespace: Namespace, chart: Chart.split('/').at(-1) };
    const holds = (condition: string) => {
      const [key = '', operator, value] = condition.split(/(!?=)/);
      return (childOf(labels, key) === value) === (operator === '=');
    };
    return selectors.length === 0 || selectors.some((each) => each.split(',').every(holds));
  }

  /** Returns the text of a field that helmfile treats as a template, even in a plain file. */
  text(field: Field, identity = this.identity): string {
    return this.render(textOf(field) ?? '', this.state.folder, field, identity);
  }

  /** Returns a mapping of `valuesTemplate`, which helmfile prints as YAML to render it. */
  mapping(field: Field): Field {
    const text = stringify(field.value, { lineWidth: 0, singleQuote: true });
    const output = this.render(text, this.state.folder, field);
    return withValue(field, parseOutput(output, field.locate().file, parseAsHelmfile).value);
  }

  render(text: string, folder: string, place: Field | string, identity = this.identity): string {
    if (!text.includes('{{')) return text;
    if (/Values\b|\s\.[\s})]/.test(text)) this.#dependOnState();
    const data: Mapping = {
      ...templateDataOf(this.state.environment),
      Release: { ...identity },
      Namespace: this.state.spec.text('namespace') ?? '',
      KubeContext: this.state.spec.text('kubeContext') ?? '',
      Chart: this.state.spec.text('chart') ?? '',
    };
    const location = typeof place === 'string' ? { file: place } : locationOf(place.locate());
    return evaluate(text, data, folder, location, this.inputs);
  }

  #dependOnState(): void {
    for (const name of this.state.inputs.unknown) this.inputs.unknown.add(name);
  }

  #identify(): Identity {
    const { spec, state } = this;
    const labels = [...spec.entries('labels'), ...state.spec.entries('commonLabels')];
    const identityBy = (read: (field: Field) => string): Identity => {
      const own = (key: string) => read(spec.last(key) ?? this.entry.get(key)).trim();
      return {
        Name: own('name'),
        Namespace: state.spec.text('namespace') ?? own('namespace'),
        Chart: state.spec.text('chart') ?? own('chart'),
        ChartVersion: own('version'),
        KubeContext:
          state.spec.text('kubeContext') ??
          spec.text('kubeContext') ??
          (state.environment.kubeContext || (state.spec.text('helmDefaults', 'kubeContext') ?? '')),
        Labels: Object.fromEntries(labels.map(([key, field]) => [key, read(field)])),
      };
    };
    let identity = identityBy((field) => textOf(field) ?? '');
    for (let pass = 0; pass < MOST_PASSES; pass++) {
      const before = identity;
      identity = identityBy((field) => this.text(field, before));
      if (isDeepStrictEqual(identity, before)) return identity;
    }
    throw new InputError(
      'helmfile would refuse this release: its templates refer to each other in a circle.',
      locationOf(this.entry.locate()),
    );
  }
}

function layersOf(entry: Field, state: Layers): Field[] {
  const templates = state.entries('templates');
  let visits = 0;
  const expand = (layer: Field, inherits: readonly Field[], depth: number): Field[] => [
    ...inherits.flatMap((inherit) => {
      const template = templates.get(templateNameOf(inherit));
      if (!template || depth > LIMITS.includeDepth || ++visits > LIMITS.includedFiles)
        throw new InputError(
          `helmfile would refuse this: the template ${template ? 'inherits from itself' : 'is not among templates'}.`,
          locationOf(inherit.locate()),
        );
      const except = inherit.get('except').texts();
      return expand(template, inheritsOf(template), depth + 1).map((each) => {
        const kept = each.entries().filter(([key]) => !except.includes(key));
        return withValue(each, Object.fromEntries(kept.map(([key, { value }]) => [key, value])));
      });
    }),
    layer,
  ];
  const own = inheritsOf(entry);
  const byDefault = listOf(state.last('defaultInherit')).filter((name) =>
    own.every((each) => templateNameOf(each) !== templateNameOf(name)),
  );
  return expand(entry, [...byDefault, ...own], 0);
}

function inheritsOf(layer: Field): Field[] {
  return listOf(layer.get('inherit')).filter(({ value }) => isMapping(value));
}

function listOf(field: Field | undefined): Field[] {
  if (!field?.isSet) return [];
  return Array.isArray(field.value) ? field.items() : [field];
}

function templateNameOf(inherit: Field): string {
  return inherit.text() ?? inherit.get('template').text() ?? '';
}
