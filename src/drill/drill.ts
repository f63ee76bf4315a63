import { setMaxListeners } from 'node:events';
import { resolve } from 'node:path';
import { InputError } from '../base/problem.ts';
import { Inventory } from '../inventory/inventory.ts';
import { titleOf } from '../kube/objects/object.ts';
import { describeDrop } from '../kube/versions/dropped-fields.ts';
import { findWorkload } from '../simulate/select-workload.ts';
import { configOf, settingsFor } from '../workspace/options.ts';
import { loadWorkspace } from '../workspace/workspace.ts';
import { drillDeploy } from './deploy.ts';
import { defaultWorkload, type DrilledWorkload, drilledWorkloadOf } from './drilled-workload.ts';
import { drillLive } from './live.ts';
import { Log } from './log.ts';
import { assertUsable, type DrillOptions, type Load, requestOf } from './options.ts';
import { resultOf } from './outcome.ts';
import { drillPeak } from './peak.ts';
import { drillRestart } from './restart.ts';
import type { DrillResult } from './result.ts';
import { Rig } from './rig/rig.ts';
import { commandRunner } from './runners/command.ts';
import { containerRunner } from './runners/container.ts';
import { Engine } from './runners/engine.ts';

const DRILLS = { deploy: drillDeploy, peak: drillPeak, restart: drillRestart };
const PROGRESS_MS = 200;

/**
 * Runs the real service under the kubelet's rules, with traffic, and counts what is lost.
 *
 * @throws InputError For bad options, and for a service that never starts.
 * @example
 * const { outcome, requests } = await drill({ drill: 'deploy', manifest: 'k8s', command: ['node', 'server.js'] });
 */
export async function drill(options: DrillOptions): Promise<DrillResult> {
  assertUsable(options);
  const { concurrency, rate, url, workload, namespace, context, kubeconfig } = options;
  const load = { request: requestOf(options), concurrency, rate };
  const cwd = resolve(options.cwd ?? '.');
  const signal = AbortSignal.any(options.signal ? [options.signal] : []);
  setMaxListeners(0, signal);
  const log = new Log();
  const timer = setInterval(() => {
    const { activity, requests, now: seconds } = log;
    if (activity !== undefined) options.onProgress?.({ ...requests, seconds, activity });
  }, PROGRESS_MS);
  try {
    if (url === undefined || workload === undefined)
      return await drillLocally(options, load, { cwd, signal, log });
    log.activity = undefined;
    const confirm = options.confirm ?? (() => Promise.resolve(false));
    const target = { url: new URL(url), workload, namespace, context, kubeconfig, cwd };
    return resultOf('deploy', await drillLive({ ...target, confirm, signal }, load, log), log);
  } finally {
    clearInterval(timer);
  }
}

async function drillLocally(
  options: DrillOptions,
  load: Load,
  { cwd, signal, log }: { cwd: string; signal: AbortSignal; log: Log },
): Promise<DrillResult> {
  const { command = [], image, env = process.env, stopSignal } = options;
  const { lagSeconds = 1, latencyMs = 2, startSeconds } = options;
  const engine = image === undefined ? undefined : await Engine.find(options.engine, cwd);
  const exposed = image === undefined ? undefined : (await engine?.inspect(image))?.ports[0];
  const workload =
    (await readWorkload(options)) ?? defaultWorkload({ ...options, port: options.port ?? exposed });
  for (const note of workload.notes) log.notes.add(note);
  const runner = await (engine && image !== undefined
    ? containerRunner(engine, image, workload, log)
    : commandRunner({ command, cwd, env, stopSignal }, workload, log));
  const probes = runner.containers.flatMap(({ liveness, readiness }) => [liveness, readiness]);
  if (probes.some((probe) => probe?.handler?.type === 'grpc'))
    log.notes.add('gRPC probes were made as TCP probes.');
  const rig = new Rig({ workload, runner, log, lagSeconds, latencyMs, startSeconds, signal });
  try {
    return resultOf(options.drill, await DRILLS[options.drill](rig, load), log);
  } finally {
    await rig.tearDown();
  }
}

async function readWorkload(options: DrillOptions): Promise<DrilledWorkload | undefined> {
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
