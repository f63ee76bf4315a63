import { posix } from 'node:path';
import { matchesShellPattern } from '../../base/wildcard.ts';
import { foldersUpFrom, pathBelow, resolvePath } from '../../container/files.ts';
import { argumentsOf, type Launch, programOf } from '../../container/launch.ts';
import { optionValues } from '../../container/options.ts';
import { isUtility } from '../../container/shell/children.ts';
import { isKnown, type Word } from '../../container/text.ts';
import type { InspectedContainer } from '../../inventory/containers.ts';
import { STALE_FILE_HANDLING, type StaleFileHandling } from '../../products/stale-files.ts';
import { subjectOf } from '../containers.ts';
import { defineRule, mark, type Report } from '../rule.ts';
import { launchesOf, textsAt } from './container-start.ts';
import { isPlainPath, mountHolding, type VolumeMount, volumeMountsOf } from './volume-mounts.ts';

/** A pid file or a socket that a program makes. */
interface Lock extends Word {
  /** What the program says when it finds the file, if it is known to write it and to refuse. */
  readonly refusal?: string | undefined;
  readonly isSocket?: boolean;
}

const PID_NAME = /pid[-_.]?(file|path)?$|lock[-_.]?file$/i;
const LISTEN_NAME = /listen|bind|socket/i;
const PID_VARIABLE = /(^|_)PID_?(FILE|PATH)$/;

export const staleLockOnVolume = defineRule({
  id: 'stale-lock-on-volume',
  operation: 'restart',
  stake: 'uptime',
  scope: 'long-running',
  needs: ['image', 'mounted-settings', 'volumes'],
  mightFire: (workload, { images }) =>
    workload.isLongRunning &&
    workload.pod.containers.some(
      (container) =>
        volumeMountsOf(container, workload).some(isWritable) &&
        images
          .of(container)
          ?.programs.some(({ chain }) => chain && staleFileHandlingOf(chain.end)?.refusal),
    ),
  severities: ['warning', 'advice'],
  what: "A program keeps its pid file or its socket on a volume, and the container's command does not remove the file first. It is a warning for programs that are known to refuse to start then: `rails server`, rackup, keepalived, and nginx with a Unix socket. Programs that are known to cope are not reported, and nor is a pid file in memory if the pod shares its process namespace.",
  why: 'A container that is killed cleans nothing up, and even an emptyDir outlives it. The new process has the same pid as the old one, takes itself for a running copy, and exits. Init containers do not run again, so the loop lasts until someone deletes the pod, or on a claim the file.',
  example: `
  kind: Deployment
  spec:
    template:
      spec:
        volumes:
          - {name: run, emptyDir: {}}
        containers:
          - name: web
-           command: [rackup, --pid, /run/app/server.pid]
+           command: [rackup]
            volumeMounts:
              - {name: run, mountPath: /run/app}`,
  fix: {
    note: 'Remove the file in the command that starts the program, or keep it off the volume.',
  },

  *check({ images }) {
    for (const inspected of images.all) {
      const { workload, container } = inspected;
      if (!workload?.isLongRunning || !container?.field.get('volumeMounts').isSet) continue;
      const mounts = volumeMountsOf(container, workload);
      const report = mounts.some(isWritable) && reportOn(inspected, mounts);
      if (report) yield report;
    }
  },
});

function isWritable({ lifetime, field }: VolumeMount): boolean {
  return lifetime !== 'settings' && !field.valueAt('readOnly');
}

function reportOn(
  inspected: InspectedContainer,
  mounts: readonly VolumeMount[],
): Report | undefined {
  const launches = launchesOf(inspected);
  // Pids that outlive the container are not handed out again until the node restarts, which empties memory.
  const keepsPids = inspected.workload?.pod.spec.valueAt('shareProcessNamespace') === true;
  const needsReboot = (lock: Lock, mount: VolumeMount) =>
    keepsPids && !lock.isSocket && mount.lifetime === 'pod';
  const stale = launches
    .filter((launch) => !isUtility(launch))
    .flatMap((launch) => locksOf(launch, mounts))
    .flatMap((lock) => {
      const mount = mountHolding(lock.value, mounts);
      const isLeft =
        mount && isWritable(mount) && !launches.some((each) => mayRemove(each, lock.value));
      const isInMemory = mount?.volume?.valueAt('emptyDir', 'medium') === 'Memory';
      if (isInMemory && needsReboot(lock, mount)) return [];
      // A socket on the node is as a rule another program's, which this one only calls.
      return isLeft && (lock.refusal || mount.lifetime !== 'outside') ? { lock, mount } : [];
    });
  const found = stale.find(({ lock }) => lock.refusal) ?? stale[0];
  if (!found) return undefined;
  const { lock, mount } = found;
  // An entrypoint that we did not read may remove the file.
  const isRefused = lock.refusal !== undefined && inspected.image.entrypoint !== undefined;
  return {
    severity: isRefused ? 'warning' : 'advice',
    object: inspected.object,
    message: `If ${needsReboot(lock, mount) ? `the node of ${subjectOf(inspected)} restarts` : `${subjectOf(inspected)} is killed`}, it finds its own ${posix.basename(lock.value)} on the volume ${mount.name}, and ${isRefused ? 'does' : 'may'} not start again.`,
    marks: [
      mark(lock.at, `makes ${lock.value}, which nothing removes`),
      mark(
        mount.field.get('mountPath'),
        `outlives the ${mount.lifetime === 'claim' ? 'pod' : 'container'}`,
      ),
    ],
    detail: lock.refusal && `It exits with "${lock.refusal}".`,
    help: `run \`rm -f ${lock.value}\` in the container's command before the program starts`,
  };
}

function staleFileHandlingOf(launch: Launch): StaleFileHandling | undefined {
  return STALE_FILE_HANDLING.find(({ program }) => program.test(programOf(launch)));
}

function locksOf(launch: Launch, mounts: readonly VolumeMount[]): Lock[] {
  const known = staleFileHandlingOf(launch);
  if (known && !known.refusal) return [];
  return (known ? knownLocks(launch, known, mounts) : namedLocks(launch))
    .filter(({ value }) => isPlainPath(value))
    .map((lock) => ({ ...lock, value: resolvePath(launch.folder, lock.value) }));
}

function knownLocks(
  launch: Launch,
  known: StaleFileHandling,
  mounts: readonly VolumeMount[],
): Lock[] {
  const { flags = [], byDefault, sockets, refusal, serves, defaultUntil } = known;
  if (serves && !argumentsOf(launch).some((arg) => serves.test(arg))) return [];
  const written = optionValues(launch.argv.slice(1), ...flags).slice(-1);
  const folders = [
    ...(known.settings ?? []),
    ...mounts.flatMap(({ lifetime, path }) => (lifetime === 'settings' ? path : [])),
  ];
  const listened = (sockets ? folders : [])
    .flatMap((path) => textsAt(launch.files, path))
    .flatMap((text) =>
      Array.from(
        sockets ? text.content.matchAll(sockets) : [],
        ({ 0: whole, 1: value = '', index }) => ({
          value,
          isSocket: true,
          at: text.at(index + whole.length - value.length, index + whole.length),
        }),
      ),
    );
  const locks = [...written, ...listened].map((word) => ({ ...word, refusal }));
  if (written.length > 0 || !byDefault) return locks;
  const versions = defaultUntil && launch.files.read(resolvePath(launch.folder, defaultUntil.file));
  const mayHaveDropped = versions && defaultUntil.droppedIn.test(versions.content);
  return [
    ...locks,
    { value: byDefault, at: launch.at, refusal: mayHaveDropped ? undefined : refusal },
  ];
}

/** Finds the files that the flags and variables of an unknown program name as its pid file or socket. */
function namedLocks({ argv, environment }: Launch): Lock[] {
  const flagged = argv.flatMap(({ value: word, at }, index) => {
    const [, name = '', value = argv[index + 1]?.value ?? ''] =
      /^(--?[\w.-]+)(?:=(.*))?$/.exec(word) ?? [];
    const path = value.replace(/^unix:(\/\/)?/, '');
    const isLock = PID_NAME.test(name) || (LISTEN_NAME.test(name) && /\.sock(et)?$/.test(path));
    return isLock && path.includes('/') ? { value: path, at, isSocket: !PID_NAME.test(name) } : [];
  });
  return [
    ...flagged,
    ...environment.entries().flatMap(([name, word]) => (PID_VARIABLE.test(name) ? word : [])),
  ];
}

/** Whether a command may remove a file, by its name, by a pattern or with a folder above it. */
function mayRemove(launch: Launch, path: string): boolean {
  if (!/^(rm|unlink|find)$/.test(programOf(launch))) return false;
  return argumentsOf(launch).some((arg) => {
    if (!isKnown(arg)) return true;
    const target = resolvePath(launch.folder, arg);
    return (
      pathBelow(path, target) !== undefined ||
      foldersUpFrom(path).some((each) => matchesShellPattern(each, target))
    );
  });
}
