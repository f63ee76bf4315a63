import type { InspectedContainers } from '../../inventory/containers.ts';
import type { Mesh } from '../../kube/meshes/mesh.ts';
import type { Container } from '../../kube/pods/container.ts';
import { DEFAULT_GRACE_SECONDS } from '../../kube/pods/termination.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { mark, type Mark, type Report } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { secondsStillListening } from './delay-settings.ts';

interface TimeNeeded {
  readonly seconds: number;
  readonly mark: Mark;
}

/** Reports an injected proxy that stops while the application is known to be still at work. */
export function injectedProxyExit(
  workload: Workload,
  mesh: Mesh,
  images: InspectedContainers,
): Report | undefined {
  const { lifetime, name } = mesh;
  if (mesh.container || mesh.isNative !== false || !lifetime) return undefined;
  const { containers, graceSeconds, spec } = workload.pod;
  const needs = containers
    .filter(({ role, image }) => role === 'main' && image !== 'auto')
    .flatMap((each) => timesNeededBy(each, lifetime.seconds, images));
  // Nobody lengthens the grace period for an application that stops at once.
  if (!lifetime.field && graceSeconds !== undefined && graceSeconds > DEFAULT_GRACE_SECONDS) {
    const label = `gives the application ${graceSeconds} s to stop`;
    const at = spec.get('terminationGracePeriodSeconds');
    needs.push({ seconds: graceSeconds, mark: mark(at, label) });
  }
  const [first] = needs;
  if (!first || lifetime.seconds >= (graceSeconds ?? Infinity)) return undefined;
  // The proxy uses up its whole time, so it should end before SIGKILL would.
  const longest = Math.max(...needs.map(({ seconds }) => seconds));
  const wanted = Math.min(longest + MARGIN_SECONDS, (graceSeconds ?? Infinity) - 1);
  const remedy = mesh.remedies.outlive(Math.ceil(Math.max(wanted, lifetime.seconds + 1)));
  const when = lifetime.seconds > 0 ? `after ${lifetime.seconds} s` : 'at once';
  return {
    severity: 'warning',
    object: workload.object,
    message: `When a pod of ${nameOf(workload)} stops, ${name}'s proxy stops ${when}, while the application still needs it.`,
    marks: [
      first.mark,
      lifetime.field
        ? mark(lifetime.field, `stops the proxy ${when}`)
        : mark(mesh.field, `${name} adds a proxy that stops ${when}, by default`),
    ],
    ...(!mesh.areSettingsSeen &&
      !lifetime.field && {
        detail: `${name}'s own settings are not in the input, so this goes by its defaults.`,
      }),
    help: remedy.summary,
    fix: { ...remedy, effect: 'Each pod then takes that long to stop.' },
  };
}

const MARGIN_SECONDS = 10;

function timesNeededBy(
  container: Container,
  lifetime: number,
  images: InspectedContainers,
): TimeNeeded[] {
  const { preStop, field } = container;
  const delay = secondsStillListening(container, images) ?? preStop?.sleepSeconds ?? 0;
  const deadlines = (images.of(container)?.programs ?? []).flatMap(({ facts }) => {
    const { deadlineSeconds: deadline, isDeadlineDefault, delaySeconds } = facts?.shutdown ?? {};
    if (!deadline || isDeadlineDefault) return [];
    const seconds = (preStop?.sleepSeconds ?? 0) + (delaySeconds?.value ?? 0) + deadline.value;
    const label = `lets its work go on until ${seconds} s after the pod is deleted`;
    return seconds > lifetime ? { seconds, mark: mark(deadline.at, label) } : [];
  });
  // The application only begins to finish its requests when its delay is over.
  if (delay === 0 || delay < lifetime) return deadlines;
  const serving = mark(preStop?.field ?? field, `keeps it serving for ${delay} s`);
  return [{ seconds: delay, mark: serving }, ...deadlines];
}
