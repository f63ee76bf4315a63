import { BEAT_MS } from './heartbeat.ts';
import { now, phaseOf, readVital, VITAL, type Vitals } from './vitals.ts';

/** Returns a throttled function with which a cluster worker or a thread sends its vitals. */
export function reporter(vitals: Vitals, send: (report: number[]) => void): () => void {
  let [sentAt, sentPhase] = [0, 0];
  return () => {
    const isSamePhase = readVital(vitals, 'phase') === sentPhase;
    if (isSamePhase && readVital(vitals, 'progressAt') - sentAt < BEAT_MS * 2) return;
    [sentAt, sentPhase] = [readVital(vitals, 'progressAt'), readVital(vitals, 'phase')];
    send([...vitals]);
  };
}

/** The latest vitals of each cluster worker or thread. */
export class Reports<Sender> {
  readonly latest = new Map<Sender, readonly number[]>();
  /** The totals of those that have exited, kept so that the counters never fall. */
  readonly #exitedTotals = { requests: 0, shed: 0 };

  forget(sender: Sender): void {
    for (const name of ['requests', 'shed'] as const)
      this.#exitedTotals[name] += readVital(this.latest.get(sender) ?? [], name);
    this.latest.delete(sender);
  }

  /** Combines them into `vitals`, and returns whether any sender is serving. */
  summarise(vitals: Vitals, ownFailingChecks: number): boolean {
    const reports = [...this.latest.values()];
    const all = (name: keyof typeof VITAL) => reports.map((report) => readVital(report, name));
    const sum = (name: keyof typeof VITAL) => all(name).reduce((total, value) => total + value, 0);
    const serving = reports.filter((report) => phaseOf(report) === 'serving');
    for (const name of ['inFlight', 'queued', 'limit'] as const) vitals[VITAL[name]] = sum(name);
    vitals[VITAL.failingChecks] = ownFailingChecks + sum('failingChecks');
    for (const name of ['requests', 'shed'] as const)
      vitals[VITAL[name]] = this.#exitedTotals[name] + sum(name);
    vitals[VITAL.loopDelayMs] = Math.max(0, ...all('loopDelayMs'));
    vitals[VITAL.loopUtilisation] = sum('loopUtilisation') / Math.max(1, reports.length);
    // One stuck worker holds a share of the connections, so it is enough to fail liveness.
    vitals[VITAL.progressAt] = Math.min(now(), ...all('progressAt'));
    vitals[VITAL.listeningAt] = Math.max(readVital(vitals, 'listeningAt'), ...all('listeningAt'));
    return serving.length > 0;
  }
}
