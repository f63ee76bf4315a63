import { posix } from 'node:path';
import { remove, set } from '../../base/change.ts';
import { pathsOfProgram } from '../../container/shell/paths.ts';
import type { InspectedContainer } from '../../inventory/containers.ts';
import type { PreStop } from '../../kube/pods/termination.ts';
import { isGateOn } from '../../kube/versions/feature-gates.ts';
import { subjectOf } from '../containers.ts';
import { defineRule, type Fix, mark } from '../rule.ts';
import { missingForHook } from './hook-programs.ts';
import { cautionOnLongerStop } from './longer-stop.ts';

/** Programs that hooks often run, and that an image without a shell does not have. */
const SHELL_TOOL =
  /^(sh|bash|ash|dash|sleep|busybox|env|curl|wget|kill|killall|pkill|touch|rm|echo|cat)$|\.sh$/;

export const prestopBinaryMissing = defineRule({
  id: 'prestop-binary-missing',
  operation: 'deploy',
  stake: 'requests',
  scope: 'built',
  needs: ['image', 'termination'],
  breaks: 'pod-stops',
  mightFire: ({ pod }) => pod.containers.some(({ preStop }) => preStop?.field.get('exec').isSet),
  severities: ['warning'],
  what: 'An exec preStop hook needs a program that the image lacks: a shell or `sleep` in scratch or distroless, or bash in Alpine. In an image that was pulled or is in an archive, any program counts.',
  why: 'The hook fails at once, which shows only as an event, and the stop signal follows with no delay. The manifest looks as if it were protected against the endpoint race, and is not.',
  example: `
  kind: Deployment
  spec:
    template:
      spec:
        containers:
          - name: web
            lifecycle:
              preStop:
-               exec: {command: [sleep, "5"]}
+               sleep: {seconds: 5}
  # Dockerfile
  FROM gcr.io/distroless/static
  COPY shop /shop
  ENTRYPOINT ["/shop"]`,
  fix: {
    safety: 'safe',
    note: 'The native sleep is run by the kubelet, and needs Kubernetes 1.30. The fix is unsafe where the workload is down while a pod stops.',
  },

  *check({ images, inventory, kubeVersion }) {
    for (const inspected of images.all) {
      const { workload, container, image } = inspected;
      const preStop = container?.preStop;
      const program = image.isReal ? missingForHook(inspected) : predictedMissing(inspected);
      if (!workload || !container || !preStop || program === undefined) continue;
      const { shell } = image.system;
      const canSleep = isGateOn('PodLifecycleSleepAction', kubeVersion) && preStop.sleepSeconds > 0;
      const fix = fixOf(preStop, canSleep, shell?.value);
      yield {
        severity: 'warning',
        object: inspected.object,
        message: `The preStop hook of ${subjectOf(inspected)} will fail, and the stop signal will come with no delay.`,
        marks: [
          mark(preStop.field.get('exec', 'command'), `needs ${program}`),
          mark(shell?.at ?? container.field.get('image'), `has no ${posix.basename(program)}`),
        ],
        help: canSleep
          ? `use sleep: {seconds: ${Math.ceil(preStop.sleepSeconds)}}, which needs nothing in the image`
          : `copy ${posix.basename(program)} into the image, or let the server delay its own shutdown`,
        fix: fix && { ...fix, ...cautionOnLongerStop(workload, inventory) },
      };
    }
  },
});

/** Fixes only a hook that does nothing but wait. */
function fixOf(
  { field, command, sleepSeconds, mayTakeLonger }: PreStop,
  canSleep: boolean,
  shell: string | undefined,
): Fix | undefined {
  if (mayTakeLonger) return undefined;
  const [exec, seconds] = [field.get('exec'), Math.ceil(sleepSeconds)];
  if (canSleep)
    return {
      summary: `let the kubelet sleep the ${seconds} s`,
      changes: [set(field.get('sleep'), { seconds }), ...remove(exec)],
    };
  return shell === 'ash' && posix.basename(command?.[0] ?? '') === 'bash'
    ? { summary: 'run the hook with sh', changes: [set(exec.get('command', 0), '/bin/sh')] }
    : undefined;
}

function predictedMissing(inspected: InspectedContainer): string | undefined {
  const [program] = inspected.container?.preStop?.command ?? [];
  return program !== undefined && imageLacks(inspected, program) ? program : undefined;
}

function imageLacks({ image }: InspectedContainer, program: string): boolean {
  const { system, files } = image;
  const name = posix.basename(program);
  // A file that a COPY from another stage may have brought counts as present.
  const isMissing = (wanted: string) =>
    pathsOfProgram(wanted, image).every((path) => !files.has(path) && !files.mayHaveBuilt(path));
  if (system.shell?.value === 'ash') {
    const isComplete = system.isKnown && !system.hasUnseenPackages;
    return isComplete && name === 'bash' && isMissing(program) && isMissing(name);
  }
  if (system.shell?.value !== 'none' || !SHELL_TOOL.test(name)) return false;
  // A script needs the shell.
  return name.endsWith('.sh') ? isMissing('sh') && isMissing('bash') : isMissing(program);
}
