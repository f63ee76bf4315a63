import { posix } from 'node:path';
import { type Change, set } from '../../base/change.ts';
import { groupBy } from '../../base/collections.ts';
import { Field } from '../../base/field.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { replaceAt } from '../../container/edits/replace.ts';
import { pathBelow, resolvePath } from '../../container/files.ts';
import type { InspectedContainers } from '../../inventory/containers.ts';
import type { Container } from '../../kube/pods/container.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { oneOffOf } from '../../products/one-off-commands.ts';
import { defineRule, mark, type Report } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { commandsWrittenIn, takesScript, type WrittenCommand } from '../written-commands.ts';
import { isPlainPath, mountHolding, type VolumeMount, volumeMountsOf } from './volume-mounts.ts';

const REMOVER = /^(rm|rmdir|unlink|mv|find)$/;

export const startNotRepeatable = defineRule({
  id: 'start-not-repeatable',
  operation: 'restart',
  stake: 'uptime',
  scope: 'long-running',
  needs: ['volumes', 'template', 'values'],
  breaks: 'pod-starts',
  mightFire: (workload, { images }) =>
    workload.isLongRunning &&
    mountingContainersOf(workload).some((container) =>
      commandsWrittenIn(container, images).some(
        ({ program, args }) =>
          oneOffOf(program, args) ??
          (isPlaceholder(program) || (takesScript(program) && isPlaceholder(args[0]))),
      ),
    ),
  severities: ['warning'],
  what: 'A container or an init container starts with a step that fails if it has run before, on a volume that keeps its result. The steps are `git clone`, `mkdir` without `-p`, `ln` without `-f`, and `mkfifo`. A step is exempt if a condition comes before it, if the script survives its failure, or if the pod removes the path.',
  why: 'The first start works, so the fault ships. A later one finds the files and exits, and the pod crash-loops until someone clears the volume. A claim outlives the pod, and even an emptyDir outlives a container that restarts.',
  example: `
  kind: StatefulSet
  spec:
    volumeClaimTemplates:
      - metadata: {name: data}
    template:
      spec:
        initContainers:
          - name: prepare
            image: busybox:1.37.0
-           command: [mkdir, /data/uploads]
+           command: [mkdir, -p, /data/uploads]
            volumeMounts:
              - {name: data, mountPath: /data}`,
  fix: {
    safety: 'unsafe',
    note: 'Only `mkdir` is fixed for you, and the steps after it then run at each start. Of the other steps, only you know whether a later start should keep the files or renew them.',
  },

  *check({ inventory, images }) {
    for (const workload of inventory.workloads) {
      if (!workload.isLongRunning || !mayKeepFiles(workload)) continue;
      for (const container of mountingContainersOf(workload)) {
        const report = reportOn(container, workload, images);
        if (report && inventory.hasPods(workload)) yield report;
      }
    }
  },
});

function mayKeepFiles({ pod, controller }: Workload): boolean {
  return controller === 'stateful' || pod.spec.valueAt('volumes') !== undefined;
}

function mountingContainersOf({ pod }: Workload): Container[] {
  return [...pod.initContainers, ...pod.containers].filter(({ field }) =>
    field.valueAt('volumeMounts'),
  );
}

function reportOn(
  container: Container,
  workload: Workload,
  images: InspectedContainers,
): Report | undefined {
  const mounts = volumeMountsOf(container, workload);
  const isInit = workload.pod.initContainers.includes(container);
  const isKept = ({ lifetime, field }: VolumeMount) =>
    !field.get('subPathExpr').isSet &&
    (surelyOutlivesPod(lifetime) || (lifetime !== 'settings' && !isInit));
  if (!mounts.some(isKept)) return undefined;
  let folder = container.field.get('workingDir').text();
  const commands = commandsWrittenIn(container, images);
  for (const { program, args, at, isConditional, isFatal } of commands) {
    if (isConditional || isPlaceholder(program)) return undefined;
    if (program === 'cd' || program === 'pushd') folder = absolutePathOf(args[0] ?? '', folder);
    const oneOff = isFatal ? oneOffOf(program, args) : undefined;
    for (const path of oneOff?.paths.flatMap((each) => absolutePathOf(each, folder) ?? []) ?? []) {
      const mount = mountHolding(path, mounts);
      if (!oneOff || !mount || !isKept(mount) || mayBeCleared(mount, workload, images)) continue;

      const outlived = surelyOutlivesPod(mount.lifetime) ? 'pod' : 'container';
      return {
        severity: 'warning',
        object: workload.object,
        message: `After a restart, container ${container.name} of ${nameOf(workload)} fails at ${oneOff.name}, because the volume ${mount.name} still has what an earlier start made.`,
        marks: [
          mark(at, `${oneOff.name} ${oneOff.refusal}`),
          mark(mount.field.get('mountPath'), `outlives the ${outlived}`),
        ],
        ...(outlived === 'container' && { breaks: ['restart'] }),
        help: oneOff.help,
        fix: oneOff.keepsWith
          ? { summary: oneOff.help, changes: withOption(commands, oneOff.name, oneOff.keepsWith) }
          : undefined,
      };
    }
  }
  return undefined;
}

/** Mends every step of the kind, since a start that gets past one would fail at the next. */
function withOption(commands: readonly WrittenCommand[], name: string, option: string): Change[] {
  const steps = commands.filter(
    ({ program, args, isFatal, isConditional }) =>
      isFatal && !isConditional && oneOffOf(program, args)?.name === name,
  );
  const afterName = new RegExp(`(?<=\\b${name})(?=\\s)`);
  // A step is placed in its script, or else at the whole script or at its first word in a manifest.
  return [...groupBy(steps, ({ at }) => at)].map(([at, own]) => {
    if (!(at instanceof Field)) return replaceAt(at, afterName, ` ${option}`);
    const text = at.text() ?? '';
    if (at.parent && at.key === 0 && posix.basename(text) === name)
      return set(at.parent, at.parent.texts().toSpliced(1, 0, option));
    const isStep = (rest: string) =>
      own.some(({ args }) => rest.replaceAll(/["']/g, '').trim().startsWith(args.join(' ')));
    const parts = text.split(afterName).map((rest) => (isStep(rest) ? ` ${option}${rest}` : rest));
    return set(at, parts.join(''));
  });
}

function surelyOutlivesPod(lifetime: VolumeMount['lifetime']): boolean {
  return lifetime === 'claim' || lifetime === 'outside';
}

function absolutePathOf(path: string, folder: string | undefined): string | undefined {
  if (!isPlainPath(path)) return undefined;
  return path.startsWith('/') || folder ? resolvePath(folder ?? '/', path) : undefined;
}

/** Whether any container of the pod may remove files from a volume, wherever it mounts that. */
function mayBeCleared(
  { field }: VolumeMount,
  workload: Workload,
  images: InspectedContainers,
): boolean {
  return mountingContainersOf(workload).some((container) => {
    const paths = volumeMountsOf(container, workload)
      .filter((each) => each.field.valueAt('name') === field.valueAt('name'))
      .map(({ path }) => path);
    const mayRemove = ({ program, args }: WrittenCommand) =>
      REMOVER.test(program) &&
      args.some(
        (arg) =>
          !arg.startsWith('-') &&
          (!arg.startsWith('/') || paths.some((path) => pathBelow(arg, path) !== undefined)),
      );
    return paths.length > 0 && commandsWrittenIn(container, images).some(mayRemove);
  });
}
