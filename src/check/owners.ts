import { dirname, resolve } from 'node:path';
import { getOrCreate, unique } from '../base/collections.ts';
import { childOf, type Field } from '../base/field.ts';
import { boundaryOf } from '../base/paths.ts';
import { isVirtualFile, type Location } from '../base/source-file.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import type { Workload } from '../kube/workloads/workload.ts';
import { readCodeOwners } from '../workspace/code-owners.ts';
import type { RunConfig } from '../workspace/options.ts';
import type { RuleFinding } from './run-rules.ts';

const NOBODY = '(none)';
const SOURCES = ['label', 'codeowners', 'namespace'] as const;

/**
 * Finds a workload's owner from a label (its own, its pods' or its namespace's), CODEOWNERS or its
 * namespace's name.
 */
export class Owners {
  readonly #byRoot = new Map<string, ReturnType<typeof readCodeOwners> | null>();
  readonly #byFile = new Map<string, string | null>();

  constructor(private readonly config: RunConfig) {}

  of(object: KubeObject, inventory: Inventory, workload?: Workload, file?: string): string {
    for (const source of this.config.settings.owners?.from ?? SOURCES) {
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
    for (const key of this.config.ownerLabels) {
      const owner = childOf(labels, key);
      if (typeof owner === 'string' && owner !== '') return owner;
    }
    return undefined;
  }

  #ofFile(name: string | undefined): string | undefined {
    if (name === undefined || isVirtualFile(name)) return undefined;
    const lookUp = () => {
      const path = resolve(this.config.load.cwd, name);
      return this.#codeOwnersAbove(dirname(path))?.(path) ?? null;
    };
    return getOrCreate(this.#byFile, name, lookUp) ?? undefined;
  }

  /** What an overlay deploys belongs to the overlay's owner, whoever wrote the base. */
  #fileOf(object: KubeObject, inventory: Inventory): string | undefined {
    const { field } = object;
    const unit = inventory.unitOf(object);
    const file = field.origin.writtenIn?.name ?? unit.overlayFile;
    if (file !== undefined) return file;
    // Locating the object reads its template, which is only worthwhile if CODEOWNERS exists.
    const hasCodeOwners = this.#codeOwnersAbove(resolve(this.config.load.cwd, unit.name)) !== null;
    return hasCodeOwners ? field.locate().file.name : undefined;
  }

  #codeOwnersAbove(folder: string) {
    const root = boundaryOf(folder, this.config.load.cwd);
    return getOrCreate(this.#byRoot, root, () => readCodeOwners(root) ?? null);
  }
}
