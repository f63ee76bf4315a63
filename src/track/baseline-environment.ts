import { resolve } from 'node:path';
import { nameFrom, statOf } from '../base/paths.ts';
import { CLUSTER_NAME } from '../base/source-file.ts';
import type { BaselineEntry, Finding } from '../check/result.ts';

interface GivenOptions {
  readonly values?: readonly string[] | undefined;
  readonly context?: string | undefined;
}

/** The options that choose an environment, although its unit keeps the same name under each. */
export class EnvironmentOptions {
  readonly #values: readonly string[];
  readonly #context: readonly string[];

  constructor(
    { values = [], context }: GivenOptions,
    private readonly cwd: string,
  ) {
    this.#values = values.map((file) => nameFrom(cwd, resolve(cwd, file)));
    this.#context = context === undefined ? [] : [`<context ${context}>`];
  }

  /** Returns the options that bear on a finding. */
  of({ location, units }: Finding): readonly string[] {
    if (location.file === CLUSTER_NAME) return this.#context;
    const isChart = (unit: string) => statOf(resolve(this.cwd, unit, 'Chart.yaml'));
    return this.#values.length > 0 && units.some(isChart) ? this.#values : [];
  }

  includes({ environment = [] }: BaselineEntry): boolean {
    return environment.every((each) => this.#values.includes(each) || this.#context.includes(each));
  }
}
