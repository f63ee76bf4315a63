import { count } from '../../base/words.ts';
import type { Conclusion } from '../conclusion.ts';
import { type SignalTrace, traceSignal } from '../processes/signal-trace.ts';
import { lastLinesOf } from '../redaction/output.ts';
import type { Diagnosis, WorkerFigures } from '../result.ts';
import type { Pod } from '../rig/pod.ts';
import type { Rig } from '../rig/rig.ts';
import { pause, until } from '../waiting.ts';
import { CLEAN_ENDING, describeStop, diagnoseWorker } from './diagnose-worker.ts';
import { JobTracker } from './jobs.ts';

/** How long a worker is watched for a job, unless the user sets a start timeout. */
const WATCH_SECONDS = 12;
/** A job that began longer ago than this may be about to end, which would hide a cut. */
const FRESH_SECONDS = 0.2;
/** A job that begins this soon after the signal may have been fetched before it. */
const HEEDING_SECONDS = 1;
const LISTENING_POLL_SECONDS = 0.25;

const PROOF_OF: Readonly<Record<Conclusion['outcome'], string>> = {
  survives: ' It finished the job in hand.',
  unseen: ' Whether it finishes a job was not seen.',
  fails: '',
};

/**
 * Starts a process that takes no requests, and waits until it is at work.
 * @param mayListen Whether it is only a worker if it does not open its port.
 * @returns `undefined` if it opens its port after all.
 * @throws NeverStarted
 */
export async function startWorker(
  rig: Rig,
  pod: Pod,
  mayListen: boolean,
): Promise<JobTracker | undefined> {
  const { log, signal, startSeconds = WATCH_SECONDS } = rig.settings;
  const jobs = new JobTracker();
  const startedAt = performance.now();
  const age = () => (performance.now() - startedAt) / 1000;
  pod.containers[0]?.running?.onLine((line) => jobs.add(line, age()));
  log.activity = 'waiting for a job';
  let listens = false;
  let askedAt = 0;
  const isSettled = async () => {
    if (mayListen && age() - askedAt > LISTENING_POLL_SECONDS)
      [listens, askedAt] = [await pod.isListening(), age()];
    const isAtWork = jobs.unfinished.some(({ atSeconds }) => age() - atSeconds < FRESH_SECONDS);
    return listens || isAtWork || pod.hasFailed;
  };
  await until(isSettled, startSeconds, signal);
  return listens ? undefined : jobs;
}

/**
 * Stops one worker in the middle of a job.
 * @returns `undefined` if `mayListen` is set and the process opens its port, which makes it a server.
 */
export async function drillWorker(rig: Rig, mayListen: boolean): Promise<Conclusion | undefined> {
  const { workload, log, signal } = rig.settings;
  const pod = await rig.addUnsupervisedPod('old-1');
  const jobs = await startWorker(rig, pod, mayListen);
  if (!jobs) {
    await rig.discard(pod);
    return undefined;
  }
  if (pod.hasFailed) throw await rig.neverStarted(pod);
  const startSeconds = log.now;

  const inHand = jobs.unfinished;
  const wasAtWork = inHand.length > 0;
  log.begin('stopping');
  jobs.noteStop();
  void pod.delete();
  const [main] = pod.containers;
  const hasHadTime = () => log.now > (main?.stop?.signalledAt ?? Infinity) + HEEDING_SECONDS;
  await until(() => pod.isGone || hasHadTime(), workload.graceSeconds + 10, signal);
  const begunBefore = jobs.begun;
  await until(() => pod.isGone, workload.graceSeconds + 10, signal);
  log.end();
  const { signalledAt, exitedAt = log.seconds, killedAt, beganAt = 0 } = main?.stop ?? {};
  const stopSeconds = Math.round((exitedAt - (signalledAt ?? beganAt)) * 100) / 100;
  const ending = killedAt === undefined ? (main?.ending ?? 'code 0') : 'SIGKILL';
  // An older job that never showed its end may have failed, with a line that has no id.
  const older = new Set(inHand.slice(0, -1));
  const cut = jobs.unfinished.filter((job) => !older.has(job));
  const isSound = CLEAN_ENDING.test(ending) && cut.length === 0;

  const trace =
    signalledAt === undefined || (isSound && wasAtWork)
      ? undefined
      : await traceInSparePod(rig, startSeconds);

  const unusualEnd = jobs.unusualEnds.at(-1);
  const hasFinished = wasAtWork && unusualEnd === undefined;
  const worker: WorkerFigures = {
    gotSignal: isSound && wasAtWork && signalledAt !== undefined ? true : trace?.arrives,
    stopSeconds,
    ending,
    ...((hasFinished || cut.length > 0) && { unfinishedJobs: cut.length }),
  };
  const diagnosis = diagnoseWorker(
    worker,
    trace,
    { cut: cut.map(({ text }) => text), tookNewJobs: jobs.begun > begunBefore },
    pod.output,
  );
  if (!diagnosis && !wasAtWork)
    log.notes.add(
      'Its output showed no job in hand. To prove that it finishes one, keep its queue filled, and let it print an id when a job starts and when it ends.',
    );
  if (!diagnosis && unusualEnd !== undefined)
    log.notes.add(
      `A job ended early, with a line unlike any before the stop: "${lastLinesOf(unusualEnd)}". Unless it was finished or put back, it is lost.`,
    );
  const outcome = outcomeOf(diagnosis, hasFinished);
  const proof =
    cut.length > 0 ? ` It left ${count(cut.length, 'job')} unfinished.` : PROOF_OF[outcome];
  const { graceSeconds } = workload;
  return {
    outcome,
    summary: `${workload.title} ${describeStop(worker, main?.running?.stopSignal, graceSeconds)}.${proof}`,
    diagnoses: diagnosis ? [diagnosis] : [],
    protocol: 'none',
    worker,
  };
}

function outcomeOf(
  diagnosis: Diagnosis | undefined,
  hasFinishedJob: boolean,
): Conclusion['outcome'] {
  if (diagnosis) return 'fails';
  return hasFinishedJob ? 'survives' : 'unseen';
}

/** The spare gets as long to start as the first pod had, so that its handlers are in place. */
async function traceInSparePod(rig: Rig, startSeconds: number): Promise<SignalTrace | undefined> {
  const { signal } = rig.settings;
  const spare = await rig.addUnsupervisedPod('spare');
  await pause(startSeconds, signal);
  return traceSignal(spare, signal);
}
