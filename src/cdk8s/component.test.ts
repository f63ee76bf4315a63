import { ApiObject, App, Chart, type ChartProps, JsonPatch, Lazy } from 'cdk8s';
import { describe, expect, test } from 'vitest';
import { check, type CheckOptions } from '../index.ts';
import { Component, type ComponentProps } from './index.ts';

const container = {
  image: 'example/shop:1.4.2',
  resources: { requests: { cpu: '250m', memory: '256Mi' }, limits: { memory: '256Mi' } },
  readinessProbe: { httpGet: { path: '/ready', port: 'http' } },
};
const web = { app: 'shop', component: 'web', container, service: { containerPort: 8080 } };
const worker = { app: 'shop', component: 'worker', container: { image: container.image } };
const job = { ...worker, component: 'migrate', kind: 'Job' } as const;
const SELECTOR = {
  'app.kubernetes.io/name': 'shop',
  'app.kubernetes.io/instance': 'shop',
  'app.kubernetes.io/component': 'web',
};

function chartOf(components: readonly object[], props?: ChartProps) {
  const app = new App();
  const chart = new Chart(app, 'shop', props);
  const made = components.map((each, n) => new Component(chart, `c${n}`, each as ComponentProps));
  return { app, chart, made };
}

function objectsOf(component: object, props?: ChartProps): Record<string, any> {
  const objects = chartOf([component], props).chart.toJson();
  return Object.fromEntries(objects.map((object) => [object.kind, object]));
}

async function findingsOf(components: readonly object[], options?: CheckOptions) {
  const stdin = chartOf(components).app.synthYaml();
  const result = await check({ paths: ['-'], stdin, config: false, ...options });
  expect(result.problems).toEqual([]);
  expect(result.workloads).toHaveLength(components.length);
  return result.findings;
}

describe('under check', () => {
  test.each<[string, object[]]>([
    ['a server, a worker and a Job', [web, worker, job]],
    ['an autoscaled server', [{ ...web, autoscaler: { maxReplicas: 10 } }]],
    ['a floor of one', [{ ...web, autoscaler: { minReplicas: 1, maxReplicas: 3 } }]],
    ['one replica', [{ ...web, replicas: 1 }]],
    ['a budget of 1%', [{ ...web, budget: { maxUnavailable: '1%' } }]],
    ['a load balancer', [{ ...web, service: { containerPort: 8080, type: 'LoadBalancer' } }]],
    ['two instances', [web, job, { ...web, instance: 'canary' }, { ...job, instance: 'canary' }]],
    ['a version label', [{ ...web, labels: { 'app.kubernetes.io/version': '1.4.2' } }, job]],
  ])('%s has no error or warning', async (_, components) => {
    for (const kubeVersion of ['1.30', undefined]) {
      const findings = await findingsOf(components, { kubeVersion });
      expect(findings.filter(({ severity }) => severity !== 'advice')).toEqual([]);
    }
  });

  test.each(['1.20', '1.26', '1.29'])(
    'it writes only what Kubernetes %s has',
    async (kubeVersion) => {
      const component = { ...web, kubeVersion, autoscaler: { maxReplicas: 10 } };
      expect(await findingsOf([component], { kubeVersion })).toEqual([]);
    },
  );

  test('the defaults draw no advice either', async () => {
    expect(await findingsOf([web])).toEqual([]);
  });

  test('a server that gives up its budget is warned', async () => {
    const findings = await findingsOf([{ ...web, budget: false }]);
    expect(findings.map(({ rule }) => rule)).toEqual(['no-budget']);
  });
});

describe('objects', () => {
  test('share a name, a namespace and labels, and select by identity alone', () => {
    const labels = { 'app.kubernetes.io/version': '1.4.2' };
    const objects = objectsOf(
      { ...web, labels, autoscaler: { maxReplicas: 4 } },
      { namespace: 'prod', labels: { team: 'a', 'app.kubernetes.io/name': 'other' } },
    );
    const { Deployment, Service, PodDisruptionBudget, HorizontalPodAutoscaler } = objects;
    for (const { metadata } of [
      Deployment,
      Service,
      PodDisruptionBudget,
      HorizontalPodAutoscaler,
    ]) {
      expect(metadata).toEqual({
        name: 'shop-web',
        namespace: 'prod',
        labels: { ...SELECTOR, ...labels, team: 'a' },
      });
    }
    expect(Deployment.spec.template.metadata.labels).toEqual({ ...SELECTOR, ...labels });
    expect(Deployment.spec.selector).toEqual({ matchLabels: SELECTOR });
    expect(PodDisruptionBudget.spec.selector).toEqual({ matchLabels: SELECTOR });
    expect(Service.spec.selector).toEqual(SELECTOR);
    expect(HorizontalPodAutoscaler.spec.scaleTargetRef.name).toBe('shop-web');
    expect(Deployment.spec).not.toHaveProperty('replicas');
  });

  test('an instance leads the name', () => {
    expect(objectsOf({ ...web, instance: 'eu' }).Service.metadata.name).toBe('eu-shop-web');
  });

  test('the Service finds its port by name, and other ports are kept', () => {
    const metrics = { name: 'metrics', containerPort: 9090 };
    const { Deployment, Service } = objectsOf({
      ...web,
      container: { ...container, ports: [metrics] },
      service: { containerPort: 9000, portName: 'grpc', port: 443 },
    });
    expect(Service.spec.ports).toEqual([{ name: 'grpc', port: 443, targetPort: 'grpc' }]);
    expect(Deployment.spec.template.spec.containers[0].ports).toEqual([
      { name: 'grpc', containerPort: 9000 },
      metrics,
    ]);
  });

  const ownHook = { exec: { command: ['sleep', '9'] } };
  test.each([
    [web, { sleep: { seconds: 5 } }, 35],
    [{ ...web, drainDelaySeconds: 40, shutdownSeconds: 20 }, { sleep: { seconds: 40 } }, 60],
    [{ ...web, drainDelaySeconds: 0 }, undefined, 30],
    [{ ...web, container: { ...container, lifecycle: { preStop: ownHook } } }, ownHook, 30],
    [{ ...web, pod: { terminationGracePeriodSeconds: undefined } }, { sleep: { seconds: 5 } }, 35],
    [worker, undefined, 30],
  ])('the grace period covers the delay and the shutdown: %#', (props, preStop, grace) => {
    const { spec } = objectsOf(props).Deployment.spec.template;
    expect(spec.containers[0].lifecycle?.preStop).toEqual(preStop);
    expect(spec.terminationGracePeriodSeconds).toBe(grace);
  });

  test('a Job stands alone', () => {
    const objects = objectsOf({ ...job, backoffLimit: 0, pod: { serviceAccountName: 'db' } });
    expect(Object.keys(objects)).toEqual(['Job']);
    expect(objects.Job.spec).toMatchObject({
      backoffLimit: 0,
      template: { spec: { restartPolicy: 'Never', serviceAccountName: 'db' } },
    });
  });

  test('take the unions of cdk8s import, and lazy values', () => {
    class Quantity {
      constructor(readonly value: string) {}
    }
    const { Deployment } = objectsOf({
      ...worker,
      container: {
        ...worker.container,
        resources: { requests: { cpu: new Quantity('250m') } },
        env: [{ name: 'MODE', value: Lazy.any({ produce: () => 'late' }) }],
      },
    });
    expect(Deployment.spec.template.spec.containers[0]).toMatchObject({
      resources: { requests: { cpu: '250m' } },
      env: [{ name: 'MODE', value: 'late' }],
    });
  });

  test('can be patched', () => {
    const { chart, made } = chartOf([web]);
    ApiObject.of(made[0]).addJsonPatch(JsonPatch.add('/spec/minReadySeconds', 5));
    made[0].service?.metadata.addAnnotation('example.com/owner', 'shop');
    expect(chart.toJson()).toMatchObject([
      { kind: 'Deployment', spec: { minReadySeconds: 5 } },
      { kind: 'Service', metadata: { annotations: { 'example.com/owner': 'shop' } } },
      { kind: 'PodDisruptionBudget' },
    ]);
  });
});

describe('refuses', () => {
  test.each<[object, string]>([
    [{ ...web, component: undefined }, 'component: A name is required.'],
    [{ ...web, component: 'Web_1' }, 'component: A name may hold lower-case letters'],
    [{ ...web, app: 'a'.repeat(60) }, 'has more than 63 characters'],
    [{ ...web, app: '1shop' }, 'must begin with a letter'],
    [{ ...web, kind: 'StatefulSet' }, 'The kind is "Deployment" or "Job".'],
    [{ ...web, replica: 3 }, 'There is no option replica. Did you mean replicas?'],
    [{ ...web, pod: { restartPolicy: 'Never' } }, 'A Deployment takes only Always.'],
    [{ ...job, pod: { restartPolicy: 'Always' } }, 'A Job takes only Never or OnFailure.'],
    [{ ...web, replicas: 1.5 }, 'replicas: '],
    [{ ...web, labels: { 'app.kubernetes.io/component': 'x' } }, 'with the option component'],
    [{ ...web, labels: { version: '1.0+build' } }, 'labels: version is not valid'],
    [{ ...web, replicas: 3, autoscaler: { maxReplicas: 5 } }, 'would undo the autoscaler'],
    [{ ...web, autoscaler: { maxReplicas: 1 } }, 'maxReplicas, 1, is below minReplicas, 2'],
    [{ ...worker, autoscaler: { maxReplicas: 5 } }, 'container.resources.requests.cpu'],
    [{ ...web, budget: { maxUnavailable: 0 } }, 'no drain could finish'],
    [{ ...web, budget: { maxUnavailable: '0%' } }, 'no drain could finish'],
    [{ ...web, budget: { minAvailable: 2 } }, 'budget: There is no option minAvailable.'],
    [{ ...web, container: worker.container }, 'Without container.readinessProbe'],
    [{ ...web, service: { containerPort: 80, portName: '80' } }, 'service.portName: A port name'],
    [{ ...web, container: { ...container, ports: [{ containerPort: 8080 }] } }, 'only the others'],
    [{ ...web, pod: { containers: [] } }, 'pod.containers: The Component sets this.'],
    [
      { ...web, drainDelaySeconds: 5, container: { ...container, lifecycle: { preStop: {} } } },
      'has its own preStop hook',
    ],
    [{ ...job, budget: {} }, 'budget: This is for a Deployment'],
    [{ ...job, service: web.service }, 'service: This is for a Deployment'],
  ])('options %#', (props, message) => {
    expect(() => chartOf([props])).toThrow('Component shop/c0 is not valid:');
    expect(() => chartOf([props])).toThrow(message);
  });

  test("a Job under the server's component name, unless it is in another namespace", () => {
    const twin = { ...job, component: 'web' };
    expect(() => chartOf([web, twin])).toThrow('shop/c0 is named shop-web too');
    expect(chartOf([web, { ...twin, namespace: 'jobs' }]).made).toHaveLength(2);
  });
});
