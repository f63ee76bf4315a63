import { secondsAllowedToStart } from '../../kube/pods/probe.ts';
import { type Conclusion, conclusionOfFailedTrial } from '../conclusion.ts';
import { lastLinesOf } from '../redaction/output.ts';
import type { Diagnosis } from '../result.ts';
import type { Pod } from '../rig/pod.ts';
import type { Rig } from '../rig/rig.ts';
import type { Load } from '../traffic/load.ts';
import { until } from '../waiting.ts';
import { withColdHome } from './cold-home.ts';
import { type ColdStart, watchColdStart } from './cold-start.ts';
import { freeze } from './freeze.ts';

/** Matches a failure of npm itself, as opposed to one of a script that it ran. */
const NPM_CANNOT_WRITE = /npm (ERR!|error) code (EACCES|EROFS)|_update-notifier/;

/** A worker that has run this long has started. */
const WORKER_START_SECONDS = 10;

/**
 * Starts one pod as after a reboot long after its image was built, and then freezes it.
 * @param load It is `undefined` for a worker.
 */
export function drillRestart(rig: Rig, load: Load | undefined): Promise<Conclusion> {
  const { workload, log, signal } = rig.settings;
  const { title } = workload;
  return withColdHome(async (conditions) => {
    log.begin('starting cold');
    const pod = await rig.addPod(`${workload.name}-1`, conditions);
    const allowedSeconds = secondsAllowed(pod);
    const start = await watchColdStart(rig, pod, load);
    if (start.type !== 'running') {
      const diagnosis = diagnose(start, allowedSeconds, pod.isReady);
      if (start.type !== 'silent' && !NPM_CANNOT_WRITE.test(start.output))
        await assertStartsAtAll(rig, pod, load !== undefined);
      return {
        outcome: 'fails',
        summary: `${title} ${FAILURES[start.type]}.`,
        diagnoses: [diagnosis],
        restart: { allowedSeconds },
      };
    }

    const { trial, seconds } = start;
    const failure = trial && load && conclusionOfFailedTrial(trial, load.request, log);
    if (failure) return failure;
    if (trial) log.add({ type: 'ok', milliseconds: trial.attempt.milliseconds });
    if (!(await until(() => pod.isReady, rig.startTimeoutSeconds, signal)))
      throw await rig.neverStarted(pod);
    const [startSeconds, protocol] = trial
      ? [seconds, trial.protocol.name]
      : [undefined, 'none' as const];
    const lead = `${title} starts cold${trial ? ` in ${seconds} s` : ' and stays up'}`;
    if (!workload.pod || (!trial && !workload.container.liveness)) {
      log.notes.add(
        `It was not frozen, since ${workload.pod ? 'it has no liveness probe' : 'without a manifest there are no probes'} to notice.`,
      );
      const restart = { startSeconds };
      return { outcome: 'survives', summary: `${lead}.`, diagnoses: [], protocol, restart };
    }
    log.activity = 'frozen';
    const { noticed, diagnoses } = await freeze(rig, pod);
    const { unreadyAfterSeconds = Infinity, restartedAfterSeconds = Infinity } = noticed;
    const after = Math.min(unreadyAfterSeconds, restartedAfterSeconds);
    const hang =
      after === Infinity
        ? 'but nothing notices when it hangs'
        : `and a hang is noticed in ${after} s`;
    return {
      outcome: diagnoses.length > 0 ? 'fails' : 'survives',
      summary: `${lead}, ${hang}.`,
      diagnoses,
      protocol,
      restart: { startSeconds, allowedSeconds, ...noticed },
    };
  });
}

const FAILURES = {
  silent: 'accepts connections and never answers',
  killed: 'is killed by its probes before it has started',
  crashed: 'does not survive a cold start',
  closed: 'does not open its port after a cold start',
};

function secondsAllowed({ containers }: Pod): number | undefined {
  const timings = containers.flatMap(
    ({ container }) => (container.startup ?? container.liveness)?.timing ?? [],
  );
  return timings.length > 0 ? Math.min(...timings.map(secondsAllowedToStart)) : undefined;
}

/** Throws if the service does not start under normal conditions either: it cannot be drilled. */
async function assertStartsAtAll(rig: Rig, cold: Pod, listens: boolean): Promise<void> {
  const { log, workload, signal } = rig.settings;
  log.activity = 'starting again, with a home folder and all the time it needs';
  await cold.destroy();
  log.enter(cold.name, 'gone');
  const name = `${workload.name}-warm`;
  if (listens) {
    await rig.startReadyPods([name]);
    return;
  }
  const warm = await rig.addUnsupervisedPod(name);
  if (await until(() => warm.hasFailed, WORKER_START_SECONDS, signal))
    throw await rig.neverStarted(warm);
}

function diagnose(
  { type, output }: Exclude<ColdStart, { type: 'running' }>,
  allowedSeconds: number | undefined,
  isReady: boolean,
): Diagnosis {
  const shown = output === '' ? {} : { output: lastLinesOf(output) };
  if (type === 'silent' && !isReady)
    return {
      message: 'Its port was open, and no reply came.',
      ...shown,
      fix: 'find what it waits for',
    };
  if (type === 'silent')
    return {
      message: 'Its port was open and it counted as ready, but no reply came.',
      ...shown,
      rule: 'zombie-blind-probes',
      fix: 'find what it waits for, and probe it with httpGet so that Kubernetes notices',
    };
  if (type === 'killed')
    return {
      message: `Its probes are sure to allow only ${allowedSeconds} s, and it takes longer.`,
      rule: 'slow-start-killed',
      fix: 'add a startupProbe that allows several times as long as it needs',
    };
  if (NPM_CANNOT_WRITE.test(output))
    return {
      message:
        "npm's weekly update check was due, could not write to its cache, and took the server down.",
      ...shown,
      rule: 'npm-update-notifier',
      fix: 'set NPM_CONFIG_UPDATE_NOTIFIER=false, or start node without npm',
    };
  return {
    message:
      'It starts as you, and not with an unwritable home folder and the limits of its manifest.',
    ...shown,
    fix: 'mount an emptyDir where it writes, or stop it from writing there',
  };
}
