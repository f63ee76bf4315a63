import type { Conclusion } from './conclusion.ts';
import { drillDeploy } from './deploy/deploy.ts';
import type { DrillOptions } from './options.ts';
import { drillPeak } from './peak/peak.ts';
import { drillRestart } from './restart/restart.ts';
import { Rig } from './rig/rig.ts';
import type { Role } from './role.ts';
import type { Load } from './traffic/load.ts';
import { drillWorker, startWorker } from './worker/worker.ts';

export async function runDrill(
  rig: Rig,
  options: DrillOptions,
  load: Load,
  role: Role,
): Promise<Conclusion> {
  if (options.drill === 'peak') return drillPeak(rig, load);
  if (options.drill === 'restart') {
    const isWorker = role === 'either' ? await opensNoPort(rig) : role === 'worker';
    return drillRestart(rig, isWorker ? undefined : load);
  }
  const stopped = role === 'server' ? undefined : await drillWorker(rig, role === 'either');
  if (stopped && role === 'either')
    rig.settings.log.notes.add(
      'Neither the manifest nor the process showed a port, so it was drilled as a worker. For a server that is slow to start, add --protocol http.',
    );
  return stopped ?? drillDeploy(rig, load);
}

async function opensNoPort(rig: Rig): Promise<boolean> {
  const pod = await rig.addUnsupervisedPod('first');
  const jobs = await startWorker(rig, pod, true);
  if (pod.hasFailed) throw await rig.neverStarted(pod);
  await rig.discard(pod);
  return jobs !== undefined;
}
