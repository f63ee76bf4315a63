import { titleOf } from '../cel/object.ts';
import { amountOf } from '../cel/portion.ts';
import { all, any, indented, not, sentence } from '../cel/syntax.ts';
import { isHook, isSelectedBy, podSpecOf, type WorkloadRole } from '../cel/workload.ts';
import type { Guard } from '../guard.ts';

const DAEMON: WorkloadRole = { name: 'daemon', kinds: ['DaemonSet'] };
const pod = podSpecOf(DAEMON);

const surges = all(
  `daemon.spec.updateStrategy.type == 'RollingUpdate'`,
  `${amountOf('daemon.spec.updateStrategy.?rollingUpdate.maxSurge.orValue(0)')} > 0`,
);

const sidecars = `${pod}.?initContainers.orValue([]).filter(each, each.?restartPolicy.orValue('') == 'Always')`;
const takesHostPort = `(${pod}.containers + ${sidecars}).exists(container,
  container.?ports.orValue([]).exists(port, port.?hostPort.orValue(0) > 0 || ${pod}.?hostNetwork.orValue(false)))`;

// A term that is narrowed by label keys or by namespace labels may well not match the old pod.
const isAboutItself = all(
  '!has(apart.matchLabelKeys) && !has(apart.mismatchLabelKeys)',
  any(
    'daemon.metadata.namespace in apart.?namespaces.orValue([])',
    '(has(apart.namespaceSelector) ? size(apart.namespaceSelector) == 0 : !has(apart.namespaces))',
  ),
  isSelectedBy(DAEMON, 'apart.labelSelector'),
);
const repelsItself = `${pod}.?affinity.?podAntiAffinity.?requiredDuringSchedulingIgnoredDuringExecution.orValue([]).exists(apart,
${indented(isAboutItself)})`;

export const rolloutStalls: readonly Guard[] = [
  {
    rule: 'rollout-stalls',
    subject: DAEMON,
    fault: all(surges, not(isHook(DAEMON)), any(takesHostPort, repelsItself)),
    message: sentence`A rollout of ${titleOf('daemon')} will never finish: maxSurge starts the new pod beside the old one, and a host port or anti-affinity keeps them apart. Set maxSurge: 0 and maxUnavailable: 1.`,
  },
];
