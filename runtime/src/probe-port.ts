import type { Lineage } from './lineage.ts';
import type { Log } from './log.ts';
import type { Settings } from './options.ts';
import type { Sentinel, SentinelReport } from './sentinel.ts';

/** Keeps the probe port open for as long as this is the main process. */
export class ProbePort {
  /** The port on which the sentinel last listened. */
  port: number | undefined;
  #ordered: number | false = false;
  #hasExplained = false;

  constructor(
    private readonly sentinel: Sentinel,
    private readonly lineage: Lineage,
    private readonly log: Log,
  ) {}

  update({ probePort, mainProcess }: Settings): void {
    const rival = this.lineage.rivalFor(probePort);
    const wanted = rival === 'serving' || (rival && !mainProcess) ? false : probePort;
    if (wanted !== this.#ordered) this.sentinel.send({ listenOn: (this.#ordered = wanted) });
    if (wanted === probePort || rival === 'unheard' || this.#hasExplained) return;
    this.#hasExplained = true;
    const help = 'if the parent is only a launcher, set SEATRIAL_MAIN_PROCESS=true';
    this.log({
      level: 'info',
      message: 'leaving the probes to a parent process',
      ...(rival === 'starting' && { help }),
    });
  }

  onReport(report: SentinelReport, { isProbePortChosen }: Settings): void {
    if ('port' in report) {
      this.port = report.port;
      return this.log({ level: 'info', message: 'answering probes', port: report.port });
    }
    // Two services on one laptop both try the default port, and neither needs it.
    const level = isProbePortChosen ? 'error' : 'warn';
    this.log({ level, message: 'cannot answer probes', error: report.error });
  }
}
