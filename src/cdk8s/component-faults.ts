import { z } from 'zod';
import { labelKeyFault, labelValueFault } from '../kube/objects/labels.ts';
import { parsePortion } from '../kube/objects/portion.ts';
import { parseKubeVersion } from '../kube/versions/version.ts';
import {
  type CommonProps,
  type ComponentProps,
  DEFAULTS,
  type DeploymentComponentProps,
} from './component-props.ts';
import { faultsOf, knownKeys } from './faults.ts';
import { IDENTITY_LABELS, nameOf } from './identity.ts';

/** The limit on the name of a Service, and of a Job, whose name becomes a label of its pods. */
const LONGEST_NAME = 63;

const name = z
  .string('A name is required.')
  .regex(
    /^[a-z\d]([-a-z\d]*[a-z\d])?$/,
    'A name may hold lower-case letters, digits and "-", with a letter or digit at each end.',
  );
const portName = z
  .string()
  .regex(
    /^(?=.{1,15}$)(?=.*[a-z])[a-z\d]+(-[a-z\d]+)*$/,
    'A port name has at most 15 lower-case letters, digits and single inner hyphens, and at least one letter.',
  );
const port = z.int().min(1).max(65_535);
const atLeast = (least: number) => z.int32().min(least).optional();
const setBy = (option: string) => z.never(`The Component sets this. Use ${option}.`).optional();
const podOf = (kind: string, restartPolicies: readonly string[]) =>
  z
    .looseObject({
      containers: setBy('container, and initContainers for a sidecar'),
      terminationGracePeriodSeconds: setBy('shutdownSeconds'),
      restartPolicy: z
        .enum(restartPolicies, `A ${kind} takes only ${restartPolicies.join(' or ')}.`)
        .optional(),
    })
    .optional();

const COMMON = {
  app: name,
  component: name,
  instance: name.optional(),
  namespace: name.max(LONGEST_NAME).optional(),
  labels: z.record(z.string(), z.string()).optional(),
  container: z.looseObject({ image: z.string().min(1), name: name.optional() }),
  shutdownSeconds: atLeast(1),
  kubeVersion: z
    .string()
    .refine((text) => parseKubeVersion(text) !== undefined, 'Write it as in "1.33".')
    .optional(),
};

const DEPLOYMENT = knownKeys({
  ...COMMON,
  kind: z.literal('Deployment', 'The kind is "Deployment" or "Job".').optional(),
  pod: podOf('Deployment', ['Always']),
  replicas: atLeast(0),
  autoscaler: knownKeys({
    minReplicas: atLeast(1),
    maxReplicas: z.int32().min(1),
    cpuPercent: atLeast(1),
  }).optional(),
  service: knownKeys({
    containerPort: port,
    portName: portName.optional(),
    port: port.optional(),
    type: z.enum(['ClusterIP', 'NodePort', 'LoadBalancer']).optional(),
  }).optional(),
  budget: z.preprocess(
    (budget) => (budget === false ? undefined : budget),
    knownKeys({
      maxUnavailable: z
        .custom(allowsEviction, 'Give 1 or more, or "1%" to "100%". With 0, no drain could finish.')
        .optional(),
    }).optional(),
  ),
  drainDelaySeconds: atLeast(0),
});

const notForJobs = z.never('This is for a Deployment, and the kind is Job.').optional();

const JOB = knownKeys({
  ...COMMON,
  kind: z.literal('Job'),
  pod: podOf('Job', ['Never', 'OnFailure']),
  backoffLimit: atLeast(0),
  activeDeadlineSeconds: atLeast(1),
  ttlSecondsAfterFinished: atLeast(0),
  replicas: notForJobs,
  autoscaler: notForJobs,
  service: notForJobs,
  budget: notForJobs,
  drainDelaySeconds: notForJobs,
});

/** Lists what is wrong with the options, including their types, since many apps are JavaScript. */
export function faultsOfComponent(props: ComponentProps): string[] {
  const malformed = faultsOf(props.kind === 'Job' ? JOB : DEPLOYMENT, props);
  if (malformed.length > 0) return malformed;
  return [
    ...identityFaults(props),
    ...(props.kind === 'Job' ? [] : [...scalingFaults(props), ...servingFaults(props)]),
  ];
}

function allowsEviction(maxUnavailable: unknown): boolean {
  const portion = parsePortion(maxUnavailable);
  return !!portion && portion.amount > 0 && !(portion.isPercent && portion.amount > 100);
}

function* identityFaults(props: CommonProps) {
  if (nameOf(props).length > LONGEST_NAME)
    yield `The name ${nameOf(props)} has more than ${LONGEST_NAME} characters. Shorten app, instance or component.`;
  for (const [option, key] of Object.entries(IDENTITY_LABELS)) {
    if (props.labels?.[key] !== undefined) yield `labels: Set ${key} with the option ${option}.`;
  }
  for (const [key, value] of Object.entries(props.labels ?? {})) {
    const fault = labelKeyFault(key) ?? labelValueFault(value);
    if (fault) yield `labels: ${key} is not valid: ${fault}.`;
  }
}

function* scalingFaults({ autoscaler, replicas, container }: DeploymentComponentProps) {
  if (!autoscaler) return;
  const { minReplicas = DEFAULTS.replicas, maxReplicas } = autoscaler;
  if (replicas !== undefined)
    yield 'replicas: Each apply would undo the autoscaler. Use autoscaler.minReplicas.';
  if (maxReplicas < minReplicas)
    yield `autoscaler: maxReplicas, ${maxReplicas}, is below minReplicas, ${minReplicas}.`;
  // Kubernetes defaults a missing request to the limit.
  if ((container.resources?.requests?.cpu ?? container.resources?.limits?.cpu) === undefined)
    yield 'autoscaler: It measures against container.resources.requests.cpu, which is not set.';
}

function* servingFaults(props: DeploymentComponentProps) {
  const { service, container, drainDelaySeconds } = props;
  if (drainDelaySeconds !== undefined && container.lifecycle?.preStop)
    yield 'drainDelaySeconds: The container has its own preStop hook, and can have only one.';
  if (!service) return;
  if (!container.readinessProbe)
    yield 'service: Without container.readinessProbe, a new pod gets traffic before it can answer.';
  if (/^\d/.test(nameOf(props)))
    yield `service: Its name, ${nameOf(props)}, must begin with a letter.`;
  const servedName = service.portName ?? DEFAULTS.portName;
  const isRepeated = container.ports?.some(
    (each) =>
      each.name === servedName ||
      (each.containerPort === service.containerPort && (each.protocol ?? 'TCP') === 'TCP'),
  );
  if (isRepeated)
    yield `container.ports: The service adds port ${service.containerPort} as "${servedName}". List only the others.`;
}
