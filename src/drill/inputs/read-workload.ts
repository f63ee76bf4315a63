import { InputError } from '../../base/problem.ts';
import { Inventory } from '../../inventory/inventory.ts';
import { titleOf } from '../../kube/objects/object.ts';
import { describeDrop } from '../../kube/versions/dropped-fields.ts';
import { findWorkload } from '../../simulate/select-workload.ts';
import { configOf, settingsFor } from '../../workspace/options.ts';
import { loadWorkspace } from '../../workspace/workspace.ts';
import type { DrillOptions } from '../options.ts';
import { type DrilledWorkload, drilledWorkloadOf } from './drilled-workload.ts';

/**
 * Returns the workload of the manifest, or `undefined` if none was given.
 * @throws InputError
 */
export async function readWorkload(options: DrillOptions): Promise<DrilledWorkload | undefined> {
  const { cwd, config, namespace, values, set, releaseName, stdin, manifest = [] } = options;
  const paths = [manifest].flat();
  if (paths.length === 0) return undefined;
  const inputs = { cwd, config, namespace, values, set, releaseName, stdin, paths, advice: false };
  const settings = await settingsFor(inputs);
  const { units, problems, kubeVersion } = await loadWorkspace(
    configOf({ ...inputs, kubeVersion: options.kubeVersion }, settings),
  );
  const [problem] = problems;
  if (problem) throw new InputError(problem.message, problem.location);
  const inventories = units.map((unit) => new Inventory(unit, undefined, kubeVersion));
  const workload = findWorkload(
    inventories.flatMap(({ workloads }) => workloads),
    options.workload,
    namespace,
  );
  const inventory = inventories.find(({ workloads }) => workloads.includes(workload));
  if (!inventory) return undefined;
  const drilled = drilledWorkloadOf(workload, inventory, options);
  const { object } = workload;
  const drops = (object.dropped ?? []).map(
    (each) => `${describeDrop(each, object, titleOf(object), kubeVersion)}.`,
  );
  return { ...drilled, notes: [...drilled.notes, ...drops] };
}
