import { BEAT_MS } from './heartbeat.ts';
import { now, phaseOf, PHASES, readVital, type Vitals } from './vitals.ts';

export interface Sample {
  readonly labels: Readonly<Record<string, string>>;
  readonly value: number;
}

export interface Metric {
  readonly name: string;
  readonly type: 'gauge' | 'counter';
  readonly help: string;
  readonly samples: readonly Sample[];
}

export function metricsOf(vitals: Vitals): Metric[] {
  const single = (type: Metric['type'], name: string, help: string, value: number) => ({
    name: `seatrial_${name}`,
    type,
    help,
    samples: [{ labels: {}, value }],
  });
  const [inFlight, queued, limit] = [
    readVital(vitals, 'inFlight'),
    readVital(vitals, 'queued'),
    readVital(vitals, 'limit'),
  ];
  // A loop that is blocked right now has not yet had the chance to measure that.
  const delayMs = Math.max(
    readVital(vitals, 'loopDelayMs'),
    now() - readVital(vitals, 'progressAt') - BEAT_MS,
  );
  return [
    single('gauge', 'requests_in_flight', 'Requests that are being handled.', inFlight),
    single('gauge', 'requests_queued', 'Requests that wait for a free slot.', queued),
    single(
      'counter',
      'requests_total',
      'Requests that have arrived, without probes.',
      readVital(vitals, 'requests'),
    ),
    single(
      'counter',
      'requests_shed_total',
      'Requests that were refused with 503 under overload.',
      readVital(vitals, 'shed'),
    ),
    single(
      'gauge',
      'concurrency_limit',
      'Requests that may be handled at once; 0 for any number.',
      limit,
    ),
    single(
      'gauge',
      'utilisation_ratio',
      "Requests in flight and queued over the limit; with no limit, the event loop's busy share.",
      limit > 0 ? (inFlight + queued) / limit : readVital(vitals, 'loopUtilisation'),
    ),
    single(
      'gauge',
      'event_loop_delay_seconds',
      'The longest that a timer was late in the last 10 seconds.',
      delayMs / 1000,
    ),
    {
      name: 'seatrial_phase',
      type: 'gauge',
      help: '1 for the phase that the process is in.',
      samples: PHASES.map((phase) => ({
        labels: { phase },
        value: Number(phase === phaseOf(vitals)),
      })),
    },
  ];
}

export const METRICS_TYPE = 'text/plain; version=0.0.4; charset=utf-8';

export function formatMetrics(metrics: readonly Metric[]): string {
  const lines = metrics.flatMap(({ name, type, help, samples }) => [
    `# HELP ${name} ${help}`,
    `# TYPE ${name} ${type}`,
    ...samples.map(({ labels, value }) => {
      const pairs = Object.entries(labels).map(([key, text]) => `${key}="${text}"`);
      return `${name}${pairs.length > 0 ? `{${pairs.join()}}` : ''} ${value}`;
    }),
  ]);
  return `${lines.join('\n')}\n`;
}

interface Collected {
  reset(): void;
  inc(labels: Sample['labels'], value: number): void;
}

type Constructor<Registry> = new (settings: {
  name: string;
  help: string;
  labelNames: string[];
  registers?: Registry[];
  collect(this: Collected): void;
}) => unknown;

/** The part of prom-client that is needed, so that it need not be a dependency. */
export interface PromClient<Registry> {
  readonly Gauge: Constructor<Registry>;
  readonly Counter: Constructor<Registry>;
}

export function registerMetrics<Registry>(
  measure: () => Metric[],
  client: PromClient<Registry>,
  registry: Registry | undefined,
): unknown[] {
  return measure().map(({ name, type, help, samples }, index) => {
    const Collector = type === 'gauge' ? client.Gauge : client.Counter;
    return new Collector({
      name,
      help,
      labelNames: Object.keys(samples[0]?.labels ?? {}),
      ...(registry && { registers: [registry] }),
      collect() {
        this.reset();
        for (const { labels, value } of measure()[index]?.samples ?? []) this.inc(labels, value);
      },
    });
  });
}
