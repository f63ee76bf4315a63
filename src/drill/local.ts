import { setMaxListeners } from 'node:events';
import { InputError } from '../base/problem.ts';
import { shellWord } from '../base/shell-word.ts';
import { list } from '../base/words.ts';
import { type Conclusion, resultOf } from './conclusion.ts';
import { defaultWorkload, type DrilledWorkload } from './inputs/drilled-workload.ts';
import { readEnvFiles } from './inputs/env-file.ts';
import { drillFrontOf } from './inputs/front.ts';
import { readWorkload } from './inputs/read-workload.ts';
import type { Log } from './log.ts';
import { inWorkingNetwork } from './networks/choose-network.ts';
import { FixedPorts } from './networks/fixed-ports.ts';
import type { NetworkChoice } from './networks/network.ts';
import { type DrillOptions, SAY_WHAT_TO_DRILL } from './options.ts';
import { lineWithoutCredentials } from './redaction/credentials.ts';
import type { DrillResult } from './result.ts';
import { describeUnsupplied } from './rig/never-started.ts';
import { Rig } from './rig/rig.ts';
import { type Role, roleOf } from './role.ts';
import { runDrill } from './run-drill.ts';
import { commandRunner } from './runners/command.ts';
import { containerRunner } from './runners/container.ts';
import { Engine } from './runners/engine.ts';
import type { Runner } from './runners/runner.ts';
import { type Load, loadOf } from './traffic/load.ts';

interface LocalContext {
  readonly cwd: string;
  readonly signal: AbortSignal;
  readonly confirm: (question: string) => Promise<boolean>;
  /** Each start of the drill has a log of its own. */
  readonly newLog: () => Log;
}

interface Plan {
  readonly options: DrillOptions;
  readonly workload: DrilledWorkload;
  readonly role: Role;
  readonly load: Load;
  readonly log: Log;
  readonly signal: AbortSignal;
}

/** Drills a command or an image on this machine. */
export async function drillLocally(
  options: DrillOptions,
  around: LocalContext,
): Promise<DrillResult> {
  const { cwd, newLog } = around;
  const { image, env = process.env } = options;
  const fromFiles = readEnvFiles([options.envFile ?? []].flat(), cwd);
  const engine = image === undefined ? undefined : await Engine.find(options.engine, cwd);
  const exposed = image === undefined ? undefined : (await engine?.inspect(image))?.ports[0];
  const workload =
    (await readWorkload(options)) ?? defaultWorkload({ ...options, port: options.port ?? exposed });
  const load = await loadOf(options, workload.protocol);
  const role = roleOf(options, workload);
  if (engine && image !== undefined) {
    const log = newLog();
    const runner = await containerRunner({ engine, image, fromFiles }, workload, log);
    const plan = { options, workload, role, load, log, signal: around.signal };
    return resultOf(options.drill, await drillOn(runner, plan), log);
  }

  const { command, stopSignal } = await commandOf(options, workload, around);
  const inNetwork = async (network: NetworkChoice) => {
    const log = newLog();
    const misplaced = new AbortController();
    const signal = AbortSignal.any([around.signal, misplaced.signal]);
    setMaxListeners(0, signal);
    const onFixedPorts = (ports: readonly number[]) => misplaced.abort(new FixedPorts(ports));
    const settings = { command, cwd, env, fromFiles, stopSignal, network, onFixedPorts };
    const runner = await commandRunner(settings, workload, log);
    if (network.type === 'own') log.notes.add(describeOwnNetwork(network));
    const conclusion = await drillOn(runner, { options, workload, role, load, log, signal });
    return { ...conclusion, log };
  };
  const needsOnePod = options.drill === 'restart' || role === 'worker';
  const { log, ...conclusion } = await inWorkingNetwork(inNetwork, needsOnePod);
  return resultOf(options.drill, conclusion, log);
}

function describeOwnNetwork({ fixedPorts }: NetworkChoice): string {
  const ports = fixedPorts.length > 0 ? list(fixedPorts.map(String)) : 'a port';
  return `It listens on ${ports} whatever it is told, so each replica had a network of its own. From there it could reach this machine's loopback, and no other host.`;
}

async function commandOf(
  { command = [], stopSignal }: DrillOptions,
  workload: DrilledWorkload,
  { cwd, confirm }: LocalContext,
): Promise<{ command: readonly string[]; stopSignal: string | undefined }> {
  if (command.length > 0) return { command, stopSignal };
  const usual = await (await import('./inputs/usual-command.ts')).usualCommandIn(cwd, workload);
  if (!usual) throw new InputError(SAY_WHAT_TO_DRILL);
  const line = usual.command.map(shellWord);
  const offer = `No command was given. Drill \`${lineWithoutCredentials(line.join(' '))}\`, which ${usual.source} has?`;
  if (!(await confirm(offer))) throw new InputError(`Nothing was run. ${SAY_WHAT_TO_DRILL}`);
  return { command: usual.command, stopSignal: stopSignal ?? usual.stopSignal };
}

async function drillOn(
  runner: Runner,
  { options, role, load, log, signal, ...plan }: Plan,
): Promise<Conclusion> {
  const { latencyMs = 2, startSeconds } = options;
  const workload = runner.runsOnlyOne ? { ...plan.workload, replicas: 1 } : plan.workload;
  const front = drillFrontOf(workload.fronts, options);
  const hasOtherReplicas = runner.runsOnlyOne && options.drill === 'deploy';
  const settings = {
    workload,
    runner,
    log,
    front,
    hasOtherReplicas,
    latencyMs,
    startSeconds,
    signal,
  };
  const rig = new Rig(settings);
  try {
    const conclusion = await runDrill(rig, options, load, role);
    const hadTraffic = options.drill !== 'restart' && conclusion.protocol !== 'none';
    const notes = [
      ...workload.notes,
      runner.unsupplied.length > 0 && describeUnsupplied(runner.unsupplied),
      hadTraffic && runner.runsOnlyOne && ONLY_ONE[options.drill === 'peak' ? 'peak' : 'deploy'],
    ];
    for (const note of notes) if (note) log.notes.add(note);
    const { usesTerminatingPods: _internal, ...shown } = front;
    return hadTraffic ? { ...conclusion, front: shown } : conclusion;
  } finally {
    await rig.tearDown();
  }
}

const NOT_APART =
  'It does not take its port from $PORT, and its replicas could not be kept apart here.';
const ONLY_ONE = {
  deploy: `${NOT_APART} So only the stop of one was drilled, and not the start of a new one.`,
  peak: `${NOT_APART} So one replica took the whole load.`,
};
