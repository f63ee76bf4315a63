import { setMaxListeners } from 'node:events';
import { resolve } from 'node:path';
import { InputError } from '../base/problem.ts';
import { Inventory } from '../inventory/inventory.ts';
import { findWorkload } from '../simulate/select-workload.ts';
import { configOf, settingsFor } from '../workspace/options.ts';
import { loadWorkspace } from '../workspace/workspace.ts';
import { type Blueprint, blueprintOf, defaultBlueprint } from './blueprint.ts';
import { drillDeploy } from './deploy.ts';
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
  const progress = setInterval(
    () => log.activity !== 'asking' && options.onProgress?.(log.progress),
    PROGRESS_MS,
  );
  try {
    if (url === undefined || workload === undefined)
      return await onStage(options, load, { cwd, signal, log });
    log.activity = 'asking';
    const confirm = options.confirm ?? (() => Promise.resolve(false));
    return resultOf(
      'deploy',
      await drillLive(
        { url: new URL(url), workload, namespace, context, kubeconfig, cwd, confirm, signal },
        load,
        log,
      ),
      log,
    );
  } finally {
    clearInterval(progress);
  }
}

async function onStage(
  options: DrillOptions,
  load: Load,
  { cwd, signal, log }: { cwd: string; signal: AbortSignal; log: Log },
): Promise<DrillResult> {
  const {
    command = [],
    image,
    env = process.env,
    stopSignal,
    lagSeconds = 1,
    latencyMs = 2,
    startSeconds,
  } = options;
  const engine = image === undefined ? undefined : await Engine.find(options.engine, cwd);
  const exposed = image === undefined ? undefined : (await engine?.inspect(image))?.ports[0];
  const blueprint =
    (await readBlueprint(options)) ??
    defaultBlueprint({ ...options, port: options.port ?? exposed });
  for (const note of blueprint.notes) log.notes.add(note);
  const runner = await (engine && image !== undefined
    ? containerRunner(engine, image, blueprint, log)
    : commandRunner({ command, cwd, env, stopSignal }, blueprint, log));
  if (
    runner.containers.some(({ liveness, readiness }) =>
      [liveness, readiness].some((probe) => probe?.handler?.type === 'grpc'),
    )
  )
    log.notes.add('gRPC probes were made as TCP probes.');
  const stage = new Rig({ blueprint, runner, log, lagSeconds, latencyMs, startSeconds, signal });
  try {
    return resultOf(options.drill, await DRILLS[options.drill](stage, load), log);
  } finally {
    await stage.tearDown();
  }
}

async function readBlueprint(options: DrillOptions): Promise<Blueprint | undefined> {
  const { cwd, config, namespace, values, set, releaseName, stdin, manifest = [] } = options;
  const inputs = {
    cwd,
    config,
    namespace,
    values,
    set,
    releaseName,
    stdin,
    paths: [manifest].flat(),
    advice: false,
  };
  if (inputs.paths.length === 0) return undefined;
  const {
    units,
    problems: [problem],
  } = await loadWorkspace(configOf(inputs, await settingsFor(inputs)));
  if (problem) throw new InputError(problem.message, problem.location);
  const inventories = units.map((unit) => new Inventory(unit));
  const workload = findWorkload(
    inventories.flatMap(({ workloads }) => workloads),
    options.workload,
    namespace,
  );
  const inventory = inventories.find(({ workloads }) => workloads.includes(workload));
  return inventory && blueprintOf(workload, inventory, options);
}
