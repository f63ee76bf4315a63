import type { Locatable } from '../base/source-file.ts';
import type { Container } from '../kube/pods/container.ts';
import type { Probe } from '../kube/pods/probe.ts';
import type { Cause, Health, HealthCheck } from './health.ts';
import { longWorkAmong } from './health/long-work.ts';
import { callsOf } from './probe-calls.ts';
import type { ContainerContents } from './program.ts';

/** What a container's own code makes its probes wait for. It holds no syntax tree, so it can be kept. */
export interface ProbeCauses {
  readonly livenessCheck?: HealthCheck | undefined;
  /** Whether the routes of an application were read, whether or not the probes ask one of them. */
  readonly areRoutesRead?: boolean;
  /** The line that keeps every pod but the leader from being ready. */
  readonly standbyUnreadyAt?: Locatable | undefined;
  readonly workBeforeListening?: Cause | undefined;
}

export async function probeCausesOf(
  container: Container,
  contents: ContainerContents,
): Promise<ProbeCauses> {
  const programs = contents.programs.filter(({ chain }) => !chain?.isIncidental);
  // A proxy may answer a probe itself, whatever the application behind it does.
  const hasProxy = programs.some(({ reader }) => reader?.role === 'proxy');
  const inScripts = () => longWorkAmong(programs.flatMap(({ chain }) => chain?.earlier ?? []));
  try {
    const healths: Health[] = [];
    for (const { reader, chain } of hasProxy ? [] : programs) {
      const health = chain && (await reader?.readHealth?.(chain.end, contents.image));
      if (health) healths.push(health);
    }
    const first = <Value>(read: (health: Health) => Value | undefined) =>
      healths.map(read).find(Boolean);
    const requestsOf = (probe: Probe | undefined) =>
      probe
        ? callsOf(probe, contents).flatMap((call) => (call.type === 'http' ? call.request : []))
        : [];
    const checkOf = (probe: Probe | undefined) =>
      (healths.length > 0 ? requestsOf(probe) : [])
        .map((request) => first((health) => health.checkAt(request)))
        .find(Boolean);
    const needsPort = (probe: Probe | undefined) =>
      probe?.handler !== undefined &&
      (probe.handler.type !== 'exec' || requestsOf(probe).length > 0);
    const { liveness, readiness, startup } = container;
    const election =
      readiness && first((health) => health.electionBeforeListening?.(needsPort(readiness)));
    return {
      livenessCheck: checkOf(liveness),
      areRoutesRead: healths.length > 0,
      standbyUnreadyAt: checkOf(readiness)?.failsStandbyAt ?? election,
      workBeforeListening: needsPort(startup ?? liveness)
        ? (inScripts() ?? first((health) => health.workBeforeListening()))
        : undefined,
    };
  } catch (error) {
    // The reader of the same source has reported that it is nested too deeply.
    if (error instanceof RangeError) return {};
    throw error;
  }
}
