/** A container, spelt as in a manifest. Values may be a `Quantity` or `IntOrString` of `cdk8s import`. */
export interface ContainerProps {
  readonly image: string;
  /** Default: the component's name. */
  readonly name?: string;
  readonly imagePullPolicy?: string;
  readonly command?: readonly string[];
  readonly args?: readonly string[];
  readonly workingDir?: string;
  readonly env?: readonly object[];
  readonly envFrom?: readonly object[];
  /** Ports other than the Service's, which is added. */
  readonly ports?: readonly {
    readonly containerPort: number;
    readonly name?: string;
    readonly protocol?: string;
  }[];
  readonly resources?: {
    readonly requests?: Readonly<Record<string, unknown>>;
    readonly limits?: Readonly<Record<string, unknown>>;
  };
  /** Required with a `service`. */
  readonly readinessProbe?: object;
  readonly livenessProbe?: object;
  readonly startupProbe?: object;
  /** A `preStop` hook here takes the place of the drain delay. */
  readonly lifecycle?: { readonly postStart?: object; readonly preStop?: object };
  readonly securityContext?: object;
  readonly volumeMounts?: readonly object[];
}

export interface ServiceProps {
  /** The port that the container listens on. */
  readonly containerPort: number;
  /** Names both ports. The Service and probes use it to find the container's. Default: "http". */
  readonly portName?: string;
  /** The port that clients connect to. Default: 80. */
  readonly port?: number;
  /** Default: "ClusterIP". */
  readonly type?: 'ClusterIP' | 'NodePort' | 'LoadBalancer';
}

export interface AutoscalerProps {
  /** Default: 2. */
  readonly minReplicas?: number;
  readonly maxReplicas: number;
  /** The average use to aim for, as a share of the CPU request. Default: 70. */
  readonly cpuPercent?: number;
}

export interface BudgetProps {
  /** How many pods a drain may take at once. Default: 1. */
  readonly maxUnavailable?: number | `${number}%`;
}

export interface CommonProps {
  /** The application, such as "shop": the label `app.kubernetes.io/name`. */
  readonly app: string;
  /** The part of the application, such as "web": the label `app.kubernetes.io/component`. */
  readonly component: string;
  /** The instance, such as "staging": the label `app.kubernetes.io/instance`. Default: `app`. */
  readonly instance?: string;
  /** Default: the chart's. */
  readonly namespace?: string;
  /** For every object and the pods. No selector uses them, so they may change. Default: none. */
  readonly labels?: Readonly<Record<string, string>>;
  readonly container: ContainerProps;
  /** Other fields of the pod's spec, such as `volumes` or `serviceAccountName`. Default: none. */
  readonly pod?: object;
  /** How long the process has between the stop signal and SIGKILL. Default: 30. */
  readonly shutdownSeconds?: number;
  /** The Kubernetes version in use, such as "1.29". Default: the newest that seatrial knows. */
  readonly kubeVersion?: string;
}

export interface DeploymentComponentProps extends CommonProps {
  /** Default: "Deployment". */
  readonly kind?: 'Deployment';
  /** Cannot be combined with `autoscaler`. Default: 2. */
  readonly replicas?: number;
  /** Needs a CPU request on the container. Default: none. */
  readonly autoscaler?: AutoscalerProps;
  /** Default: none, as for a queue worker. */
  readonly service?: ServiceProps;
  /** The PodDisruptionBudget, or false for none. Default: one pod at a time. */
  readonly budget?: BudgetProps | false;
  /**
   * How long a pod that is being deleted goes on serving while proxies stop sending to it. This is
   * a `preStop` sleep, native where `kubeVersion` has it. Default: 5 with a `service`, else 0.
   */
  readonly drainDelaySeconds?: number;
}

export interface JobComponentProps extends CommonProps {
  readonly kind: 'Job';
  /** How many times a failed pod is retried. Default: Kubernetes' own, 6. */
  readonly backoffLimit?: number;
  /** Default: no deadline. */
  readonly activeDeadlineSeconds?: number;
  /** Default: the finished Job is kept, so that applying it again does not run it again. */
  readonly ttlSecondsAfterFinished?: number;
}

export type ComponentProps = DeploymentComponentProps | JobComponentProps;

export const DEFAULTS = {
  replicas: 2,
  cpuPercent: 70,
  maxUnavailable: 1,
  portName: 'http',
  servicePort: 80,
  drainDelaySeconds: 5,
  shutdownSeconds: 30,
} as const;
