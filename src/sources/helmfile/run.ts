import { dirname } from 'node:path';
import type { Field, Mapping } from '../../base/field.ts';
import { LIMITS } from '../../base/limits.ts';
import { statOf } from '../../base/paths.ts';
import { InputError } from '../../base/problem.ts';
import { locationOf } from '../../base/source-file.ts';
import type { LoadContext } from '../context.ts';
import { Inputs, isRemote } from './inputs.ts';
import { DEFAULT_ENVIRONMENT } from './names.ts';
import { NEEDS_NETWORK, Obstacle } from './obstacle.ts';
import { Release } from './release.ts';
import { loadStateValues } from './state-values.ts';
import { type State, StateLoader } from './state.ts';

/** What an including file passes on. */
interface Inclusion {
  readonly values: Mapping;
  readonly selectors: readonly string[];
  readonly inputs: Inputs;
  readonly above: readonly string[];
}

/** What `helmfile --file PATH --environment NAME` would deploy, found without running anything. */
export class HelmfileRun {
  readonly releases: Release[] = [];
  readonly failures: { readonly subject: string; readonly error: InputError | Obstacle }[] = [];
  /** The environments that the outermost file declares. */
  readonly environments = new Set<string>();
  readonly bases = new Set<string>();
  /** The files that `helmfiles` names, each with whether it takes part in this environment. */
  readonly included = new Map<string, boolean>();
  readonly inputs: Inputs[] = [];

  constructor(
    readonly path: string,
    readonly environment: string,
    private readonly context: LoadContext,
  ) {
    const inputs = new Inputs(context, dirname(path));
    this.#visit(path, { values: {}, selectors: [], inputs, above: [] });
  }

  #visit(path: string, inclusion: Inclusion): void {
    const { values, selectors, inputs, above } = inclusion;
    const subject = this.context.nameOf(path);
    this.inputs.push(inputs);
    const loader = new StateLoader(path, values, inputs);
    const failuresBefore = this.failures.length;
    const state = this.#attempt(subject, () => loader.load(this.environment));
    for (const base of loader.bases) this.bases.add(base);
    if (above.length === 0) for (const name of loader.environments) this.environments.add(name);
    // helmfile passes over a file that lacks the environment, unless it has none and is given values.
    const takesPart =
      loader.environments.size > 0
        ? loader.environments.has(this.environment)
        : this.environment === DEFAULT_ENVIRONMENT || Object.keys(values).length > 0 || !state;
    if (above.length > 0) this.included.set(path, takesPart || this.included.get(path) === true);
    if (!takesPart) this.failures.length = failuresBefore;
    if (!state || !takesPart) return;

    for (const entry of state.spec.items('helmfiles'))
      this.#attempt(subject, () => this.#include(entry, state, [...above, path], selectors));
    for (const entry of state.spec.items('releases'))
      this.#attempt(entry.get('name').text() ?? subject, () => {
        const release = new Release(entry, state);
        this.inputs.push(release.inputs);
        if (release.isSelectedBy(selectors) && release.isInstalled) this.releases.push(release);
      });
  }

  #include(entry: Field, state: State, above: string[], inherited: readonly string[]): void {
    const { folder, inputs, spec } = state;
    const pattern = entry.text() ?? entry.get('path').text() ?? '';
    const location = locationOf(entry.locate());
    if (isRemote(pattern)) throw new Obstacle(NEEDS_NETWORK, 'a remote helmfile', location);
    const paths = inputs
      .matches(folder, pattern)
      .flatMap((path) =>
        statOf(path)?.isDirectory()
          ? ['*.y*ml', '*.y*ml.gotmpl'].flatMap((each) => inputs.matches(path, each))
          : path,
      );
    if (paths.length === 0 && (spec.text('missingFileHandler') ?? 'Error') === 'Error')
      throw new InputError('No helmfile matches this path. Correct it.', location);
    const given = inputs.fresh();
    const blank = { name: this.environment, kubeContext: '', defaults: {}, values: {} };
    const values = loadStateValues({ entries: entry.get('values').items(), folder }, blank, given);
    const own = entry.get('selectors');
    for (const path of paths) {
      if (above.includes(path) || above.length > LIMITS.includeDepth)
        throw new InputError('This helmfile includes itself. Correct the path.', location);
      if (this.inputs.length > LIMITS.releases)
        throw new InputError(`This leads to more than ${LIMITS.releases} releases.`, location);
      const next = inputs.fresh();
      for (const from of [inputs, given]) for (const each of from.paths) next.paths.add(each);
      const isShaped = state.isTemplated && Object.keys(values).length > 0;
      for (const name of [...given.unknown, ...(isShaped ? inputs.unknown : [])])
        next.unknown.add(name);
      const selectors = own.isSet ? own.texts() : inherited;
      this.#visit(path, { values, selectors, inputs: next, above });
    }
  }

  #attempt<Result>(subject: string, step: () => Result): Result | undefined {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof InputError || error instanceof Obstacle)) throw error;
      this.failures.push({ subject, error });
      return undefined;
    }
  }
}

/** Returns a run for each environment of each state file that no other file brings in. */
export function runsOf(paths: readonly string[], context: LoadContext): HelmfileRun[] {
  const runs: HelmfileRun[] = [];
  const pending = new Set(paths);
  // A Set also visits the entries that are added while it is being read.
  for (const path of pending) {
    const first = new HelmfileRun(path, DEFAULT_ENVIRONMENT, context);
    const own = [...first.environments].map((name) =>
      name === DEFAULT_ENVIRONMENT ? first : new HelmfileRun(path, name, context),
    );
    runs.push(...(own.length > 0 ? own : [first]));
    for (const run of [first, ...own]) for (const each of run.included.keys()) pending.add(each);
  }
  const bases = new Set(runs.flatMap((run) => [...run.bases]));
  const covered = new Set(
    runs.flatMap(({ included, environment, path: root }) =>
      [...included]
        .filter(([path, takesPart]) => takesPart && path !== root)
        .flatMap(([path]) => [`${environment} ${path}`, `${DEFAULT_ENVIRONMENT} ${path}`]),
    ),
  );
  const kept = runs.filter(
    ({ path, environment }) => !bases.has(path) && !covered.has(`${environment} ${path}`),
  );
  // Files that only include each other would otherwise vanish, together with their problem.
  return kept.length > 0 ? kept : runs.slice(0, 1);
}
