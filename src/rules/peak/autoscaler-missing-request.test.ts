import { running } from '../../../test/support/placed.ts';
import { testRule } from '../../../test/support/rule-tester.ts';
import { autoscalerMissingRequest } from './autoscaler-missing-request.ts';

const unit = (...objects: string[]) => objects.join('\n---\n');
const pod = (spec: string, kind = 'Deployment') =>
  `{kind: ${kind}, spec: {template: {spec: {${spec}}}}}`;
const hpa = (spec: string) => `{kind: HorizontalPodAutoscaler, spec: {${spec}}}`;
const keda = (spec: string) => `{kind: ScaledObject, spec: {${spec}}}`;

const ON_CPU = hpa('');
const CPU = 'resources: {requests: {cpu: 100m}}';
const web = (fields: string, others = '') => `containers: [{name: web, ${fields}}, ${others}]`;
const WITH_BARE_PROXY = pod(web(CPU, '{name: proxy}'));
const usageOf = (resource: string, target = 'type: Utilization, averageUtilization: 70') =>
  `{type: Resource, resource: {name: "${resource}", target: {${target}}}}`;
const cpuOf = (name: string) =>
  hpa(
    `metrics: [{type: ContainerResource, containerResource: {name: cpu, container: ${name}, target: {type: Utilization, averageUtilization: 70}}}]`,
  );
const limitRange = (namespace: string) =>
  `{kind: LimitRange, metadata: {namespace: ${namespace}}, spec: {limits: [{type: Container, default: {cpu: 1}}]}}`;

testRule(autoscalerMissingRequest, {
  fires: {
    'a sidecar that was injected into the running pods': {
      yaml: unit(...running(['node-1'], '', { admitted: web(CPU, '{name: proxy}') }), ON_CPU),
      severity: 'error',
      says: 'on container proxy',
    },
    'a live namespace whose LimitRanges were forbidden': {
      yaml: unit(
        '{kind: Deployment, metadata: {uid: a}}',
        ON_CPU,
        '{apiVersion: seatrial.dev/v1, kind: Snapshot, spec: {unseen: [{resource: limitranges}]}}',
      ),
      severity: 'warning',
    },
    'a live namespace whose LimitRanges were read': {
      yaml: `
        {kind: Deployment, metadata: {uid: a}}
        ---
        kind: HorizontalPodAutoscaler
        ---
        {apiVersion: seatrial.dev/v1, kind: Snapshot}`,
      severity: 'error',
    },
    'the default metric, and a LimitRange only elsewhere': {
      yaml: unit('kind: Deployment', ON_CPU, limitRange('shop')),
      severity: 'warning',
      says: 'will not scale on cpu: there is no request for cpu on container web',
      affects: ['Deployment/web'],
    },
    'a second container': {
      yaml: unit(WITH_BARE_PROXY, ON_CPU),
      severity: 'warning',
      says: 'on container proxy',
    },
    'a native sidecar': {
      yaml: unit(
        pod(`${web(CPU)}, initContainers: [{name: proxy, restartPolicy: Always}]`),
        ON_CPU,
      ),
      severity: 'warning',
    },
    'a different gap in each container': {
      yaml: unit(
        pod(web(CPU, '{name: proxy, resources: {requests: {memory: 1Gi}}}')),
        hpa(`metrics: [${usageOf('cpu')}, ${usageOf('memory')}]`),
      ),
      severity: 'warning',
      says: 'cpu on container proxy, or memory on container web',
    },
    'the one container that is measured': {
      yaml: unit(WITH_BARE_PROXY, cpuOf('proxy')),
      severity: 'warning',
    },
    'a KEDA trigger': {
      yaml: unit(
        pod(web(CPU)),
        keda('triggers: [{type: memory, metricType: Utilization, metadata: {value: "70"}}]'),
      ),
      severity: 'warning',
      says: 'ScaledObject web',
    },
  },
  passes: {
    'a request that admission gave the running pods': unit(
      ...running(['node-1'], '', { admitted: web(CPU) }),
      ON_CPU,
    ),
    'a request': unit(pod(web(CPU)), ON_CPU),
    'a limit, which is copied': unit(pod(web('resources: {limits: {cpu: 1}}')), ON_CPU),
    'a LimitRange': unit('kind: Deployment', ON_CPU, limitRange('default')),
    'a request for the whole pod': unit(pod(CPU), ON_CPU),
    'an ordinary init container': unit(pod(`${web(CPU)}, initContainers: [{name: setup}]`), ON_CPU),
    'a container that is not measured': unit(WITH_BARE_PROXY, cpuOf('web')),
    'an average value': unit(
      'kind: Deployment',
      hpa(`metrics: [${usageOf('cpu', 'type: AverageValue, averageValue: 500m')}]`),
    ),
    'a queue': unit('kind: Deployment', keda('triggers: [{type: rabbitmq}]')),
    'a placeholder for the amount': unit(
      pod(web('resources: {requests: {cpu: "${CPU}"}}')),
      ON_CPU,
    ),
    'a placeholder for the requests': unit(
      pod(web('resources: {requests: "${REQUESTS}"}')),
      ON_CPU,
    ),
    'a placeholder for the resource': unit(
      pod(web(CPU)),
      hpa(`metrics: [${usageOf('${RESOURCE}')}]`),
    ),
  },
});
