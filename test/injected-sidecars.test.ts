import { describe, expect, it } from 'vitest';
import { isReadVariable } from '../src/base/redaction/read-arguments.ts';
import { INJECTORS, SIDECAR_KINDS } from '../src/kube/injection/injectors.ts';
import { READ_ANNOTATION } from '../src/kube/objects/read-fields.ts';
import { manifests } from './support/manifests.ts';
import { HANDLES_SIGTERM, rowOf, serving } from './support/verdict-row.ts';

const CLEAR = '✓✓✓✓✓';
const START_AND_STOP = '????✓';
const STOP = '??✓?✓';

const CONSUL = 'consul.hashicorp.com/connect-inject: "true"';
const CONSUL_NATIVE = `${CONSUL}, consul.hashicorp.com/enable-consul-dataplane-as-sidecar: "true"`;
const KUMA = 'labels: { app: web, kuma.io/sidecar-injection: enabled }';
const KUMA_WAITS = 'kuma.io/wait-for-dataplane-ready: "true"';
const APP_MESH = 'appmesh.k8s.aws/sidecarInjectorWebhook';
const OSM = 'openservicemesh.io/sidecar-injection';
const OTEL = 'sidecar.opentelemetry.io/inject';
const vault = (...more: string[]) =>
  ['inject: "true"', ...more].map((each) => `vault.hashicorp.com/agent-${each}`).join(', ');

const annotated = (annotations: string) => serving({ metadata: `annotations: { ${annotations} }` });
const and = (yaml: string) => `\n---\n${manifests(yaml)}`;
const namespace = (metadata: string) =>
  and(`{ kind: Namespace, metadata: { name: default, ${metadata} } }`);
const installed = (image: string, env = '') =>
  and(
    `{ kind: Deployment, metadata: { name: zone }, spec: { replicas: 0, template: { spec: { containers: [{ name: zone, image: "${image}", env: [${env}] }] } } } }`,
  );
const sqlProxy = (selector: string) =>
  and(
    `{ apiVersion: cloudsql.cloud.google.com/v1, kind: AuthProxyWorkload, spec: { workloadSelector: { ${selector} } } }`,
  );
const agentSettings = (text: string) =>
  and(`{ kind: ConfigMap, metadata: { name: agent }, data: { config.hcl: '${text}' } }`);

const signsOf = async (yaml: string) => (await rowOf(yaml, HANDLES_SIGTERM)).signs;

describe('a serving workload', () => {
  it.each([
    ['Consul', START_AND_STOP, annotated(CONSUL)],
    ['Consul, perhaps', START_AND_STOP, annotated(CONSUL.replace('true', '${MESH}'))],
    ['Consul turned off', CLEAR, annotated(CONSUL.replace('true', 'false'))],
    ["Consul's native sidecar", CLEAR, annotated(CONSUL_NATIVE)],
    ['Kuma', START_AND_STOP, serving({ metadata: KUMA })],
    [
      "Kuma's Namespace",
      START_AND_STOP,
      serving() + namespace('labels: { kuma.io/sidecar-injection: enabled }'),
    ],
    [
      "Kuma's Namespace, and the pod opts out",
      CLEAR,
      serving({ metadata: KUMA.replace('enabled', 'disabled') }) +
        namespace('labels: { kuma.io/sidecar-injection: enabled }'),
    ],
    ["Kuma's label as an annotation", CLEAR, annotated('kuma.io/sidecar-injection: enabled')],
    ['Kuma, waited for', STOP, serving({ metadata: `${KUMA}, annotations: { ${KUMA_WAITS} }` })],
    [
      'Kuma, waited for and slow to stop',
      CLEAR,
      serving({
        metadata: `${KUMA}, annotations: { ${KUMA_WAITS}, kuma.io/sidecar-drain-time: 30s }`,
      }),
    ],
    ['App Mesh', START_AND_STOP, annotated(`${APP_MESH}: enabled`)],
    [
      'App Mesh, for the pods that ask',
      START_AND_STOP,
      annotated(`${APP_MESH}: enabled`) + namespace(`labels: { ${APP_MESH}: disabled }`),
    ],
    ['App Mesh in another Namespace', CLEAR, annotated(`${APP_MESH}: enabled`) + namespace('')],
    ['OSM', START_AND_STOP, serving() + namespace(`annotations: { ${OSM}: enabled }`)],
    ["Vault's files", CLEAR, annotated(vault())],
    ["Vault's cache", STOP, annotated(vault('cache-enable: "true"'))],
    [
      "OpenBao's cache",
      STOP,
      annotated(vault('cache-enable: "true"').replaceAll('vault.hashicorp.com', 'openbao.org')),
    ],
    [
      "Vault's init container alone",
      CLEAR,
      annotated(vault('cache-enable: "true"', 'pre-populate-only: "true"')),
    ],
    ['a token that is revoked early', STOP, annotated(vault('revoke-on-shutdown: "true"'))],
    [
      'a token that is revoked late',
      CLEAR,
      annotated(vault('revoke-on-shutdown: "true"', 'revoke-grace: "30"')),
    ],
    ["an agent's unseen settings", STOP, annotated(vault('configmap: agent'))],
    [
      'an agent that listens',
      STOP,
      annotated(vault('configmap: agent')) + agentSettings('listener "tcp" {}'),
    ],
    [
      'an agent that renders',
      CLEAR,
      annotated(vault('configmap: agent')) + agentSettings('template {}'),
    ],
    ['a collector', CLEAR, annotated(`${OTEL}: "true"`)],
    ['a bucket', CLEAR, annotated('gke-gcsfuse/volumes: "true"')],
    ['Cloud SQL by name', STOP, serving() + sqlProxy('kind: Deployment, name: web')],
    [
      "Cloud SQL by the pods' labels",
      STOP,
      serving() + sqlProxy('kind: Pod, selector: { matchLabels: { app: web } }'),
    ],
    ['Cloud SQL for another name', CLEAR, serving() + sqlProxy('kind: Deployment, name: api')],
    ['Cloud SQL for another kind', CLEAR, serving() + sqlProxy('kind: StatefulSet, name: web')],
  ])('with %s has %s', async (_, signs, yaml) => {
    expect(await signsOf(yaml)).toBe(signs);
  });

  const inKuma = serving({ metadata: KUMA });
  const NO_NATIVE = '{ name: KUMA_EXPERIMENTAL_SIDECAR_CONTAINERS, value: "false" }';

  it.each([
    ['kumahq/kuma-cp:2.14.0', '', false, inKuma],
    ['kumahq/kuma-cp:3.0.0', '', false, inKuma],
    ['kumahq/kuma-cp:2.9.1', '', true, inKuma],
    ['kumahq/kuma-cp:latest', '', true, inKuma],
    ['kumahq/kuma-cp:2.14.0', NO_NATIVE, true, inKuma],
    ['sql/cloud-sql-proxy-operator:1.8.1', '', false, serving() + sqlProxy('kind: Deployment')],
    ['sql/cloud-sql-proxy-operator:1.4.2', '', true, serving() + sqlProxy('kind: Deployment')],
  ])('beside %s %s lacks its sidecar: %s', async (image, env, isLacking, yaml) => {
    const { notes } = await rowOf(yaml + installed(image, env), HANDLES_SIGTERM);
    expect(notes.includes('injects was not seen')).toBe(isLacking);
  });

  it('has no native sidecar before Kubernetes 1.29', async () => {
    const yaml = serving({
      metadata: `annotations: { ${CONSUL_NATIVE} }`,
      container: 'readinessProbe: { tcpSocket: { port: 80 } }',
    });
    const { notes } = await rowOf(yaml, HANDLES_SIGTERM, ['--kube-version', '1.28']);
    expect(notes).toContain('The proxy that Consul injects');
  });
});

const job = (annotations: string) =>
  manifests(
    `{ kind: Job, spec: { template: { metadata: { annotations: { ${annotations} } }, spec: { containers: [{ name: web, image: example.com/web }] } } } }`,
  );

describe('a Job', () => {
  it.each([
    ['nothing', '✓✓✓✓·', job('')],
    ['Consul', '????·', job(CONSUL)],
    ['a collector', '?✓✓✓·', job(`${OTEL}: traces`)],
    ['no collector', '✓✓✓✓·', job(`${OTEL}: "false"`) + namespace(`annotations: { ${OTEL}: a }`)],
    [
      'a native collector',
      '✓✓✓✓·',
      job(`${OTEL}: "true"`) + installed('ghcr.io/otel/opentelemetry-operator:0.158.0'),
    ],
    ['Cloud SQL', '?✓✓✓·', job('') + sqlProxy('kind: Job, name: web')],
    ['a bucket', '✓✓✓✓·', job('gke-gcsfuse/volumes: "true"')],
    ["Vault's agent", '!✓✓✓·', job(vault())],
  ])('with %s has %s', async (_, signs, yaml) => {
    expect(await signsOf(yaml)).toBe(signs);
  });
});

describe('a Job that Dapr injects', () => {
  const DAPR = 'dapr.io/enabled: "true"';
  const native = (value: string) => `${DAPR}, dapr.io/enable-native-sidecar: "${value}"`;
  const injector = (value: string) =>
    installed(
      'ghcr.io/dapr/injector:1.18.0',
      `{ name: NATIVE_SIDECAR_ENABLED, value: "${value}" }`,
    );
  const findingOf = async (yaml: string, flags = []) =>
    (await rowOf(yaml, HANDLES_SIGTERM, flags)).result.findings.find(
      ({ rule }) => rule === 'job-never-completes',
    );

  it.each([DAPR, native('true')])(
    'is told to end the sidecar before Kubernetes 1.29, with %s',
    async (annotations) => {
      const finding = await findingOf(job(annotations), ['--kube-version', '1.28']);
      expect(finding.help).toContain('/v1.0/shutdown');
      expect(finding.fix).toBeUndefined();
    },
  );

  it.each([
    [DAPR, 'true', false],
    [DAPR, 'false', true],
    [native('false'), 'true', true],
    [native('true'), 'false', false],
  ])("with %s and the injector's default %s hangs: %s", async (annotations, value, hangs) => {
    expect((await findingOf(job(annotations) + injector(value))) !== undefined).toBe(hangs);
  });
});

describe('a workload in a cluster', () => {
  const ISTIO = 'sidecar.istio.io/inject: "true"';
  const LINKERD = 'linkerd.io/inject: enabled';
  const WEB = '{ name: web }';
  const native = (name: string) =>
    `containers: [${WEB}], initContainers: [{ name: ${name}, image: proxy, restartPolicy: Always }]`;
  const ordinary = (name: string) => `containers: [${WEB}, { name: ${name} }]`;
  const awaited = (name: string) =>
    `containers: [{ name: ${name}, lifecycle: { postStart: { exec: { command: [wait] } } } }, ${WEB}]`;
  const pods = (annotations: string, ...specs: string[]) =>
    specs
      .map((spec, index) =>
        and(
          `{ kind: Pod, metadata: { name: web-a-${index}, uid: p${index}, labels: { app: web }, annotations: { ${annotations} }, ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: web-a, controller: true }] }, spec: { ${spec} } }`,
        ),
      )
      .join('');
  const live = (annotations: string) =>
    annotated(annotations).replace('metadata:\n', '$&  uid: d\n');
  const running = (annotations: string, ...specs: string[]) =>
    live(annotations) + pods(annotations, ...specs);
  const PROXY = 'consul-dataplane';

  it.each([
    ["Consul's native proxy", CLEAR, running(CONSUL, native(PROXY), native(PROXY))],
    ["Istio's native proxy", CLEAR, running(ISTIO, native('istio-proxy'))],
    ["Linkerd's native proxy", CLEAR, running(LINKERD, native('linkerd-proxy'))],
    ['a proxy that is waited for', STOP, running(CONSUL, awaited(PROXY))],
    ['both kinds of proxy', START_AND_STOP, running(CONSUL, native(PROXY), ordinary(PROXY))],
    ['no proxy in one', START_AND_STOP, running(CONSUL, native(PROXY), `containers: [${WEB}]`)],
    ['an annotation that did nothing', START_AND_STOP, running(CONSUL_NATIVE, ordinary(PROXY))],
    [
      'annotations older than the template',
      START_AND_STOP,
      live(CONSUL_NATIVE.replace(/true"$/, 'false"')) + pods(CONSUL, native(PROXY)),
    ],
    [
      'a template that is not yet applied',
      START_AND_STOP,
      annotated(CONSUL) + pods(CONSUL, native(PROXY)),
    ],
  ])('whose pods have %s has %s', async (_, signs, yaml) => {
    expect(await signsOf(yaml)).toBe(signs);
  });

  it.each([
    [CONSUL, PROXY],
    [ISTIO, 'istio-proxy'],
  ])('with %s does not call unseen what its pods show', async (annotation, proxy) => {
    const { notes } = await rowOf(running(annotation, ordinary(proxy)), HANDLES_SIGTERM);
    expect(notes).toContain('injects runs as an ordinary container');
  });

  it.each([
    [ordinary('istio-proxy'), true],
    [awaited('istio-proxy'), false],
  ])('with %s starts before its proxy: %s', async (spec, isEarly) => {
    const { result } = await rowOf(running(ISTIO, spec), HANDLES_SIGTERM, ['--advice']);
    expect(result.findings.some(({ rule }) => rule === 'app-starts-before-proxy')).toBe(isEarly);
  });
});

it('keeps in a snapshot each annotation that the table names', () => {
  const keys = [
    ...INJECTORS.flatMap(({ switches }) =>
      switches.flatMap(([, part, key]) => (part === 'annotations' ? key : [])),
    ),
    ...SIDECAR_KINDS.flatMap((kind) => [
      kind.nativeAnnotation,
      kind.holdAnnotation,
      kind.delay?.annotation,
      kind.delay?.onlyWith,
      kind.jobCure,
      kind.service?.annotation,
    ]),
  ];
  expect(keys.filter((key) => key !== undefined && !READ_ANNOTATION.test(key))).toEqual([]);
});

it('keeps in a snapshot each variable that the table names', () => {
  const names = SIDECAR_KINDS.flatMap(({ nativeRelease }) => nativeRelease?.variable ?? []);
  expect(names.filter((name) => !isReadVariable(name, 'true'))).toEqual([]);
});
