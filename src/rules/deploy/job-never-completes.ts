import { setIfAbsent } from '../../base/change.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { isOn } from '../../kube/injection/injector.ts';
import { annotationOf } from '../../kube/objects/object.ts';
import { commandAndEnvOf, type Container } from '../../kube/pods/container.ts';
import { type Pod, sharesProcesses } from '../../kube/pods/pod.ts';
import { isGateOn } from '../../kube/versions/feature-gates.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { type EndlessHelper, endlessHelperOf } from '../../products/endless-helpers.ts';
import { defineRule, mark, type Report, type RuleContext } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { commandsWrittenIn } from '../written-commands.ts';
import { nativeSidecarFix } from './native-sidecar-fix.ts';

/** The endpoints, wrappers and flags by which a Job ends a helper, or a helper ends by itself. */
const ENDS_HELPER =
  /quitquitquit|[:\d]\/shutdown|v1(\.0)?\/(shutdown|quit)|linkerd-await.* (--shutdown|-S)|\b(scuttle|kubexit|envoy-preflight)\b|ISTIO_QUIT_API|\bkubectl (exec|delete)\b| shutdown(?![\w-])|--(once|version|help)\b/i;

export const jobNeverCompletes = defineRule({
  id: 'job-never-completes',
  operation: 'deploy',
  stake: 'operation',
  scope: 'all',
  needs: ['sidecars', 'image', 'annotations'],
  mightFire: (workload, { inventory }) =>
    workload.controller === 'job' &&
    (mainContainersOf(workload.pod).length > 1 ||
      inventory.sidecarsOf(workload).some(({ mayOutliveWork }) => mayOutliveWork) ||
      (inventory.meshOf(workload) !== undefined && !inventory.meshOf(workload)?.isNative)),
  severities: ['error', 'warning', 'advice'],
  what: "A Job or CronJob runs an endless helper as an ordinary container, and nothing in its commands stops it. The helpers are the proxies of Istio and Linkerd, the agents of Vault and OpenBao, Dapr, and well-known proxies, collectors and databases. It is an error for a Cloud SQL or AlloyDB proxy, which the work has no way to stop. It is advice if the mesh's version, which decides whether its proxy is a native sidecar, is not in the input.",
  why: 'A pod succeeds only when all of its ordinary containers have exited. The work ends, the helper stays, and the pod is NotReady for ever. A hook then holds up its release, and a CronJob piles up pods or never runs again.',
  example: `
  kind: Job
  spec:
    template:
      spec:
        containers:
          - name: web
+       initContainers:
          - name: database
            image: gcr.io/cloud-sql-connectors/cloud-sql-proxy:2.14.0
+           restartPolicy: Always`,
  fix: {
    safety: 'unsafe',
    note: "A native sidecar needs Kubernetes 1.29, and a mesh that knows its annotation. Vault's agent no longer renews secrets once it only fills them in.",
  },

  *check(context) {
    const { inventory, images } = context;
    for (const workload of inventory.workloads) {
      const { controller, object, pod } = workload;
      if (controller !== 'job' || object.field.get('status', 'completionTime').isSet) continue;
      const reports = [
        ...ownHelperReports(workload, context),
        ...meshProxyReports(workload, context),
        ...injectedHelperReports(workload, context),
      ];
      if (reports.length === 0 || sharesProcesses(pod)) continue;
      const texts = pod.containers.flatMap((each) => [
        commandAndEnvOf(each).join(' '),
        ...commandsWrittenIn(each, images).map(({ program, args }) => [program, ...args].join(' ')),
      ]);
      if (!texts.some((text) => ENDS_HELPER.test(text))) yield* reports;
    }
  },
});

function mainContainersOf({ containers }: Pod): Container[] {
  return containers.filter(({ role }) => role === 'main');
}

function helperIn({ field, image, name }: Container): EndlessHelper | undefined {
  const [command, args] = [field.get('command'), field.get('args')];
  const helper =
    name === 'linkerd-proxy'
      ? { isUnstoppable: false }
      : endlessHelperOf(image, command.isSet || args.isSet);
  // Any other command is a wrapper, such as a script that watches for the end of the work.
  const program = (command.texts()[0] ?? '').replace(/.*\//, '');
  return !command.isSet || helper?.program?.test(program) ? helper : undefined;
}

function* ownHelperReports(
  workload: Workload,
  { inventory, kubeVersion }: RuleContext,
): Iterable<Report> {
  const { object, pod } = workload;
  const main = mainContainersOf(pod);
  const work = main.length > 1 ? main.find((each) => !helperIn(each)) : undefined;
  if (!work) return;
  const hasSidecars = isGateOn('SidecarContainers', kubeVersion);
  for (const container of main) {
    const helper = helperIn(container);
    if (!helper) continue;
    // A flag that opens a way to stop it may be in a file or a variable, and a controller may kill it.
    const mayBeStopped =
      container.field.get('envFrom').isSet ||
      container.liveness !== undefined ||
      commandAndEnvOf(container).some((each) => /^--config-file|^\$\{/.test(each)) ||
      pod.field
        .get('metadata', 'annotations')
        .entries()
        .some(([key]) => /sidecars?$|terminator/.test(key));
    const isSure = helper.isUnstoppable && !mayBeStopped;
    yield {
      severity: isSure ? 'error' : 'warning',
      object,
      message: `${nameOf(workload)} ${isSure ? 'will' : 'may'} never complete, since ${container.name} goes on running after ${work.name} has finished.`,
      marks: [mark(container.field.get('image'), 'runs until it is stopped, and nothing stops it')],
      help: hasSidecars
        ? 'move it to initContainers with restartPolicy: Always, so that it stops with the work'
        : 'set shareProcessNamespace, and kill it when the work ends',
      fix: hasSidecars ? nativeSidecarFix(container, pod, inventory.meshOf(workload)) : undefined,
    };
  }
}

function* meshProxyReports(
  workload: Workload,
  { inventory, kubeVersion }: RuleContext,
): Iterable<Report> {
  const mesh = inventory.meshOf(workload);
  if (!mesh?.isCertain || mesh.container || mesh.isNative) return;
  const { makeNative, endWithJob } = mesh.remedies;
  const hasSidecars = isGateOn('SidecarContainers', kubeVersion);
  yield {
    severity: mesh.isNative === false ? 'warning' : 'advice',
    object: workload.object,
    message: `${nameOf(workload)} may never complete, since ${mesh.name}'s proxy goes on running after the work has finished.`,
    marks: [mark(mesh.field, `${mesh.name} adds a proxy, and nothing stops it`)],
    ...(mesh.isNative === undefined && {
      detail: `That holds unless ${mesh.name} injects native sidecars, which the input does not show.`,
    }),
    help: hasSidecars ? `${makeNative.summary}; or ${endWithJob}` : endWithJob,
    fix: hasSidecars ? makeNative : undefined,
  };
}

/** Reports the sidecars that surely outlive the work, of the injectors whose annotations decide that. */
function* injectedHelperReports(
  workload: Workload,
  { inventory, kubeVersion }: RuleContext,
): Iterable<Report> {
  for (const { kind, field: asked, isCertain, mayOutliveWork } of inventory.sidecarsOf(workload)) {
    const cure = kind.jobCure;
    if (!cure || !isCertain || !mayOutliveWork) continue;
    const cured = annotationOf(workload.pod.field, cure);
    const isOffered = cure !== kind.nativeAnnotation || isGateOn('SidecarContainers', kubeVersion);
    if (isOffered && isPlaceholder(cured.value)) continue;
    // An annotation that is on already has done nothing, since the sidecar still outlives the work.
    const canCure = isOffered && !isOn(cured.value);
    const name = `${kind.name}'s ${kind.noun}`;
    const summary = `annotate the pods with ${cure}: "true"`;
    yield {
      severity: 'warning',
      object: workload.object,
      message: `${nameOf(workload)} may never complete, since ${name} goes on running after the work has finished.`,
      marks: [mark(asked, `adds ${name}, and nothing stops it`)],
      help: canCure ? summary : (kind.endWithJob ?? summary),
      fix: canCure ? { summary, changes: setIfAbsent(cured, 'true') } : undefined,
    };
  }
}
