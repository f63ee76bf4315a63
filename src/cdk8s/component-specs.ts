import { isGateOn } from '../kube/versions/feature-gates.ts';
import {
  givenKubeVersion,
  type KubeVersion,
  NEWEST_KNOWN_VERSION,
} from '../kube/versions/version.ts';
import {
  type AutoscalerProps,
  type BudgetProps,
  type CommonProps,
  type ContainerProps,
  DEFAULTS,
  type DeploymentComponentProps,
  type JobComponentProps,
  type ServiceProps,
} from './component-props.ts';
import { labelsOf, nameOf, selectorOf } from './identity.ts';

export function kubeVersionOf({ kubeVersion }: CommonProps): KubeVersion {
  return givenKubeVersion(kubeVersion) ?? NEWEST_KNOWN_VERSION;
}

export function deploymentSpec(props: DeploymentComponentProps) {
  const { container, service, autoscaler, replicas = DEFAULTS.replicas } = props;
  const wantsDelay = service && !container.lifecycle?.preStop;
  const delaySeconds = props.drainDelaySeconds ?? (wantsDelay ? DEFAULTS.drainDelaySeconds : 0);
  return {
    replicas: autoscaler ? undefined : replicas,
    selector: { matchLabels: selectorOf(props) },
    strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: '25%', maxUnavailable: 0 } },
    template: podTemplate(
      props,
      withDelay(withPort(container, service), delaySeconds, kubeVersionOf(props)),
      {
        // The grace period starts before the preStop hook does.
        terminationGracePeriodSeconds: delaySeconds + shutdownSecondsOf(props),
      },
    ),
  };
}

/** Sets no selector, since the API server gives a Job one that matches only its own pods. */
export function jobSpec(props: JobComponentProps) {
  const { backoffLimit, activeDeadlineSeconds, ttlSecondsAfterFinished } = props;
  return {
    backoffLimit,
    activeDeadlineSeconds,
    ttlSecondsAfterFinished,
    template: podTemplate(props, props.container, {
      restartPolicy: 'Never',
      terminationGracePeriodSeconds: shutdownSecondsOf(props),
    }),
  };
}

export function serviceSpec(
  props: CommonProps,
  { portName = DEFAULTS.portName, port = DEFAULTS.servicePort, type }: ServiceProps,
) {
  return {
    type,
    selector: selectorOf(props),
    ports: [{ name: portName, port, targetPort: portName }],
  };
}

/** Unlike `minAvailable`, `maxUnavailable` allows an eviction at every size, even one pod. */
export function budgetSpec(
  props: CommonProps,
  { maxUnavailable = DEFAULTS.maxUnavailable }: BudgetProps = {},
) {
  return {
    selector: { matchLabels: selectorOf(props) },
    maxUnavailable,
    unhealthyPodEvictionPolicy: isGateOn('PDBUnhealthyPodEvictionPolicy', kubeVersionOf(props))
      ? 'AlwaysAllow'
      : undefined,
  };
}

export function autoscalerSpec(props: CommonProps, autoscaler: AutoscalerProps) {
  const { minReplicas = DEFAULTS.replicas, maxReplicas } = autoscaler;
  const averageUtilization = autoscaler.cpuPercent ?? DEFAULTS.cpuPercent;
  return {
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: nameOf(props) },
    minReplicas,
    maxReplicas,
    metrics: [
      {
        type: 'Resource',
        resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization } },
      },
    ],
  };
}

function podTemplate(props: CommonProps, container: ContainerProps, defaults: object) {
  // A key that is set to undefined must not override a default.
  const given = Object.entries(props.pod ?? {}).filter(([, value]) => value !== undefined);
  return {
    metadata: { labels: labelsOf(props) },
    spec: {
      ...defaults,
      ...Object.fromEntries(given),
      containers: [{ ...container, name: container.name ?? props.component }],
    },
  };
}

function shutdownSecondsOf({ shutdownSeconds = DEFAULTS.shutdownSeconds }: CommonProps): number {
  return shutdownSeconds;
}

function withPort(container: ContainerProps, service: ServiceProps | undefined): ContainerProps {
  if (!service) return container;
  const { containerPort, portName: name = DEFAULTS.portName } = service;
  return { ...container, ports: [{ name, containerPort }, ...(container.ports ?? [])] };
}

function withDelay(
  container: ContainerProps,
  seconds: number,
  version: KubeVersion,
): ContainerProps {
  if (seconds === 0) return container;
  const preStop = isGateOn('PodLifecycleSleepAction', version)
    ? { sleep: { seconds } }
    : { exec: { command: ['sleep', String(seconds)] } };
  return { ...container, lifecycle: { ...container.lifecycle, preStop } };
}
