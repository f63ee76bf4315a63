import { dirname, resolve } from 'node:path';
import { getOrCreate, unique } from '../base/collections.ts';
import { childOf, type Field } from '../base/field.ts';
import { boundaryOf } from '../base/paths.ts';
import type { Location } from '../base/source-file.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import type { Workload } from '../kube/workloads/workload.ts';
import { readCodeOwners } from '../workspace/code-owners.ts';
import type { RunConfig } from '../workspace/options.ts';
import type { RuleFinding } from './run-rules.ts';

const NOBODY = '(none)';
const SOURCES = ['label', 'codeowners', 'namespace'] as const;

/** Tells whose a workload is: by a label on it, its pods or its namespace, by CODEOWNERS, or by its namespace. */
export class Owners {
  readonly #byRoot = new Map<string, ReturnType<typeof readCodeOwners> | null>();
  readonly #byFile = new Map<string, string | null>();

  constructor(private readonly plan: RunConfig) {}

  of(object: KubeObject, inventory: Inventory, workload?: Workload, file?: string): string {
    for (const source of this.plan.settings.owners?.from ?? SOURCES) {
      const owner =
        source === 'label'
          ? (this.#labelOn(object.field) ??
            this.#labelOn(workload?.pod.field) ??
            this.#labelOn(inventory.find('Namespace', '', object.namespace)?.field))
          : source === 'codeowners'
            ? this.#ofFile(file ?? this.#fileOf(object, inventory))
            : object.namespace;
      if (owner) return owner;
    }
    return NOBODY;
  }

  ofFinding(
    { workloads, report }: RuleFinding,
    { file }: Location,
    inventory: Inventory,
  ): string[] {
    if (workloads.length === 0) return [this.of(report.object, inventory, undefined, file)];
    return unique(workloads.map((each) => this.of(each.object, inventory, each)));
  }

  #labelOn(holder: Field | undefined): string | undefined {
    const labels = holder?.valueAt('metadata', 'labels');
    if (!labels) return undefined;
    for (const key of this.plan.ownerLabels) {
      const owner = childOf(labels, key);
      if (typeof owner === 'string' && owner !== '') return owner;
    }
    return undefined;
  }

  #ofFile(name: string | undefined): string | undefined {
    if (name === undefined || name.startsWith('<')) return undefined;
    const lookUp = () => {
      const path = resolve(this.plan.load.cwd, name);
      return this.#codeOwnersAbove(dirname(path))?.(path) ?? null;
    };
    return getOrCreate(this.#byFile, name, lookUp) ?? undefined;
  }

  /** What an overlay deploys is its owner's, whoever wrote the base. */
  #fileOf({ field }: KubeObject, { unit }: Inventory): string | undefined {
    const file = field.origin.writtenIn?.name ?? unit.overlayFile;
    if (file !== undefined) return file;
    // To locate it, its template must be read.
    const isOfUse = this.#codeOwnersAbove(resolve(this.plan.load.cwd, unit.name)) !== null;
    return isOfUse ? field.locate().file.name : undefined;
  }

  #codeOwnersAbove(folder: string) {
    const root = boundaryOf(folder, this.plan.load.cwd);
    return getOrCreate(this.#byRoot, root, () => readCodeOwners(root) ?? null);
  }
}
