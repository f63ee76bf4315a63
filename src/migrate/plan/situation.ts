import { resolve } from 'node:path';
import type { Field } from '../../base/field.ts';
import { InputError } from '../../base/problem.ts';
import { CommandError } from '../../base/program.ts';
import { didYouMean } from '../../base/words.ts';
import { Inventory } from '../../inventory/inventory.ts';
import { nodeSetOf } from '../../inventory/node-set.ts';
import { clusterVersionIn } from '../../inventory/snapshot.ts';
import { annotationOf, type KubeObject } from '../../kube/objects/object.ts';
import {
  formatKubeVersion,
  type KubeVersion,
  NEWEST_KNOWN_VERSION,
} from '../../kube/versions/version.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { loadCluster } from '../../sources/cluster/unit.ts';
import { isChart } from '../../sources/helm/chart.ts';
import { objectsIn } from '../../sources/objects.ts';
import { mergeIntoCluster } from '../../workspace/one-cluster.ts';
import { configOf } from '../../workspace/options.ts';
import { NO_SETTINGS } from '../../workspace/settings/settings.ts';
import { loadWorkspace } from '../../workspace/workspace.ts';
import type { Cluster } from '../cluster.ts';
import type { MigrateOptions } from '../options.ts';
import { type HelmRelease, type Ref, type Step, titleOfRef } from '../step.ts';

/** Everything that planning a migration looks at. */
export interface Situation {
  /** The cluster, as far as it may be read. */
  readonly inventory: Inventory;
  readonly kubeVersion: KubeVersion;
  readonly workload: Workload;
  /** The workload as the API server returns it, with every field. */
  readonly live: Field;
  /** `undefined` if the network policies could not be listed. */
  readonly networkPolicies: readonly Field[] | undefined;
  /** The corrected manifests that `--to` names. */
  readonly target: Target | undefined;
}

export interface Target {
  readonly inventory: Inventory;
  readonly release: HelmRelease | undefined;
}

export interface Objections {
  readonly refusals: readonly string[];
  readonly warnings: readonly string[];
}

export interface Proposal extends Objections {
  readonly steps: readonly Step[];
}

/** @throws InputError */
export async function readSituation(
  cluster: Cluster,
  ref: Ref,
  options: MigrateOptions,
): Promise<Situation> {
  const { namespace } = cluster.address;
  const [live, inventory, networkPolicies] = await Promise.all([
    cluster.get(ref),
    readInventory(cluster),
    cluster.list('networkpolicies').catch(ignoreCommandError),
  ]);
  const workload = inventory.workloads.find(
    ({ object }) => object === inventory.find(ref.kind, namespace, ref.name),
  );
  if (!live || !workload) {
    const others = inventory.ofType(ref.kind).filter((each) => each.namespace === namespace);
    const names = others.map(({ name }) => name);
    throw new InputError(
      `There is no ${titleOfRef(ref)} in the namespace ${namespace}.${didYouMean(ref.name, names)}`,
    );
  }
  const kubeVersion = clusterVersionIn(inventory.objects) ?? NEWEST_KNOWN_VERSION;
  const releaseName = options.releaseName ?? helmReleaseNameOf(live);
  const target =
    options.to === undefined
      ? undefined
      : await readTarget(options.to, {
          ...options,
          namespace,
          releaseName,
          kubeVersion: formatKubeVersion(kubeVersion),
        });
  return { inventory, kubeVersion, workload, live, networkPolicies, target };
}

export function helmReleaseNameOf(object: Field): string | undefined {
  return annotationOf(object, 'meta.helm.sh/release-name').text();
}

/** The pods of other namespaces take room too, so all are read if that is allowed. */
async function readInventory({ address }: Cluster): Promise<Inventory> {
  const reading = { ...address, withConfigMaps: false };
  const unit = await loadCluster({ ...reading, namespace: undefined }).catch((error: unknown) => {
    if (error instanceof InputError) return loadCluster(reading);
    throw error;
  });
  return new Inventory(unit, nodeSetOf(unit.objects, [], true));
}

async function readTarget(
  to: string,
  options: MigrateOptions & { kubeVersion: string },
): Promise<Target> {
  const { cwd = '.', namespace, releaseName, values = [], set = [], kubeVersion } = options;
  const config = configOf(
    { paths: [to], cwd, namespace, releaseName, values, set, kubeVersion, advice: false },
    NO_SETTINGS,
  );
  const { units, problems } = await loadWorkspace(config);
  const [problem] = problems;
  if (problem) throw new InputError(problem.message, problem.location);
  const chart = resolve(cwd, to);
  const release =
    isChart(chart) && releaseName !== undefined
      ? {
          name: releaseName,
          chart,
          values: values.map((path) => resolve(cwd, path)),
          set: [...set],
        }
      : undefined;
  return { inventory: new Inventory(mergeIntoCluster(units, undefined).unit), release };
}

export function objectOf(field: Field, namespace: string): KubeObject | undefined {
  return objectsIn(field, namespace, () => undefined)[0];
}

function ignoreCommandError(error: unknown): undefined {
  if (!(error instanceof CommandError)) throw error;
}
