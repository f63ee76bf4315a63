import { readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, systemCodeOf } from '../../base/problem.ts';
import type { Cluster } from '../cluster.ts';
import { titleOfRef } from '../step.ts';
import { Journal } from './journal.ts';

const HEARTBEAT_SECONDS = 3;
/** A run that has been silent for this long is taken for dead. If it is not, its next write fails. */
const SILENCE_SECONDS = 15;

export function thisRun(): string {
  return `process ${process.pid} on ${machine()}`;
}

/** Waits to see whether the holder's heartbeat counter moves, so that clock skew does not matter. */
export async function takeOver(
  journal: Journal,
  cluster: Cluster,
  signal?: AbortSignal,
): Promise<void> {
  const { holder, beat } = journal.position;
  const mayLive = () => holder !== '' && !hasDiedHere(holder);
  for (let waited = 0; mayLive() && waited < SILENCE_SECONDS; waited++) {
    await sleep(1000, undefined, { signal });
    const now = await Journal.find(cluster, journal.workload);
    if (now?.position.beat !== beat)
      throw new InputError(
        `Another run is migrating ${titleOfRef(journal.workload)}: ${holder}. Wait for it, or stop it.`,
      );
  }
  await journal.write({ holder: thisRun() });
}

/** Writes to the journal regularly during `work`, to show other runs that this one is alive. */
export async function withHeartbeat<Result>(
  journal: Journal,
  work: () => Promise<Result>,
): Promise<Result> {
  let isWriting = false;
  const timer = setInterval(() => {
    if (isWriting) return;
    isWriting = true;
    // A failure is ignored here, since the write before the next change will report it.
    void journal
      .write({})
      .catch(() => undefined)
      .finally(() => (isWriting = false));
  }, HEARTBEAT_SECONDS * 1000);
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}

function hasDiedHere(holder: string): boolean {
  const [, id, where] = /^process (\d+) on (.*)$/.exec(holder) ?? [];
  if (where !== machine()) return false;
  try {
    process.kill(Number(id), 0);
    return false;
  } catch (error) {
    return systemCodeOf(error) === 'ESRCH';
  }
}

/** Names this machine and PID namespace, since containers can share a host name but not PIDs. */
function machine(): string {
  try {
    return `${hostname()} ${readlinkSync('/proc/self/ns/pid')}`;
  } catch {
    return hostname();
  }
}
