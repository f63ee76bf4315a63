import { describe, expect, it } from 'vitest';
import { manifests } from './support/manifests.ts';
import { checked, project, seatrial } from './support/project.ts';
import { HANDLES_SIGTERM, READY, rowOf, serving, SLEEP } from './support/verdict-row.ts';

function job(container: string) {
  return manifests(
    `{ kind: Job, spec: { template: { spec: { containers: [{ name: web, ${container} }] } } } }`,
  );
}

describe('a tick', () => {
  it('is given where every rule could look', async () => {
    const { signs, result } = await rowOf(serving(), HANDLES_SIGTERM);
    expect(signs).toBe('✓✓✓✓✓');
    expect(result.coverage.containers).toEqual({ read: 1, total: 1 });
  });

  it.each([
    ['no image', serving(), {}, '????✓', 'The image was not read'],
    [
      'only a command',
      serving({ container: `${READY}, ${SLEEP}, command: [server]` }),
      {},
      '????✓',
      'The image was not read',
    ],
    [
      'a program that is not read',
      serving(),
      { Dockerfile: 'FROM debian\nCMD ["/server"]\n' },
      '??✓?✓',
      'The source of the program',
    ],
    [
      'a placeholder',
      serving({ spec: 'replicas: "${COUNT}"' }),
      HANDLES_SIGTERM,
      '??✓?✓',
      '${COUNT}',
    ],
    [
      'an injected proxy',
      serving({ metadata: 'annotations: { linkerd.io/inject: enabled }' }),
      HANDLES_SIGTERM,
      '??✓?✓',
      'Linkerd',
    ],
    [
      'a constraint and no nodes',
      serving({ pod: 'nodeSelector: { disk: ssd }' }),
      HANDLES_SIGTERM,
      '?????',
      'nodeSelector',
    ],
  ])('is withheld with %s', async (_name, yaml, files, expected, reason) => {
    const { signs, notes } = await rowOf(yaml, files);
    expect(signs).toBe(expected);
    expect(notes).toContain(reason);
  });

  it.each([
    [
      'is built for one architecture',
      'image: example.com/web',
      '--platform=linux/amd64 debian',
      '!!!!·',
      '????·',
    ],
    [
      'lacks what its hook runs',
      'image: example.com/web, lifecycle: { preStop: { exec: { command: [sleep, "5"] } } }',
      'scratch',
      '!✓✓✓·',
      '????·',
    ],
  ])(
    'is not won by hiding that the image of a Job %s',
    async (_name, container, base, seen, hidden) => {
      const yaml = job(container);
      expect((await rowOf(yaml, { Dockerfile: `FROM ${base}\nCMD ["/work"]\n` })).signs).toBe(seen);
      expect((await rowOf(yaml)).signs).toBe(hidden);
    },
  );

  it("is withheld from a Job of a vendor's image only if a hook runs in it", async () => {
    const hook = 'lifecycle: { preStop: { exec: { command: [sleep, "5"] } } }';
    expect((await rowOf(job('image: postgres'))).signs).toBe('✓✓✓✓·');
    expect((await rowOf(job(`image: postgres, ${hook}`))).signs).toBe('?✓✓✓·');
  });

  it('is withheld from an upgrade to a version that is not known', async () => {
    expect((await rowOf(serving(), HANDLES_SIGTERM, ['--target-version', '1.60'])).signs).toMatch(
      /^.{3}\?/,
    );
  });

  it('is not withheld for a rule that is off', async () => {
    const yaml = serving({ metadata: 'annotations: { linkerd.io/inject: enabled }' });
    const settings = { 'seatrial.yaml': 'rules: { sidecar-exits-first: off }' };
    expect((await rowOf(yaml, { ...HANDLES_SIGTERM, ...settings })).signs).toBe('✓✓✓✓✓');
  });
});

describe('the other verdicts', () => {
  it.each([
    ['one replica', serving({ spec: 'replicas: 1' }), '✓▽✓▽✓'],
    ['no drain delay', serving({ container: READY }), '!!✓!✓'],
    [
      'a pod that cannot start',
      serving({
        pod: 'initContainers: [{ name: proxy, image: x, restartPolicy: Always }]',
        container: READY,
      }),
      '✗✗✗✗✓',
      ['--kube-version', '1.28'],
    ],
    [
      'one replica that is recreated',
      manifests('{ kind: Deployment, spec: { strategy: { type: Recreate } } }'),
      '▽▽✓▽✓',
    ],
    ['a Job', manifests('kind: Job'), '✓✓✓✓·'],
    ['a DaemonSet', manifests('kind: DaemonSet'), '✓·✓✓✓'],
  ])('for %s', async (_name, yaml, expected, flags = []) => {
    expect((await rowOf(yaml, HANDLES_SIGTERM, flags)).signs).toBe(expected);
  });

  it('count a missing drain delay as no warning, and name its workloads in one line', async () => {
    const root = project({ 'web.yaml': serving({ container: READY }), ...HANDLES_SIGTERM });
    const { code, stdout } = await seatrial(root, ['check', '--fail-on', 'warning']);
    expect(code).toBe(0);
    expect(stdout).toMatch(/The drain delay is missing.*Deployment web.*0 errors and 0 warnings/s);
  });
});

describe('what was not seen', () => {
  it('is said even where a worse verdict covers it', async () => {
    const root = project({
      'web.yaml': serving({ container: READY }),
      Dockerfile: 'FROM debian\nCMD ["/server"]\n',
    });
    const { stdout } = await seatrial(root, ['check']);
    expect(stdout).toMatch(/Deployment web +! +! +✓ +! +✓/);
    expect(stdout).toContain('The source of the program was not read');
  });

  it.each(['text', 'markdown', 'github', 'sarif', 'junit'])(
    'is in %s, with the coverage',
    async (format) => {
      const { stdout } = await seatrial(project({ 'web.yaml': serving() }), [
        'check',
        '--format',
        format,
      ]);
      expect(stdout).toContain('The image was not read');
      expect(stdout).toContain('0 of 1 container read');
    },
  );

  it.each([
    [{}, [], 0],
    [{}, ['--fail-on-unseen'], 1],
    [{}, ['--fail-on-unseen', '--fail-on', 'never'], 1],
    [HANDLES_SIGTERM, ['--fail-on-unseen'], 0],
  ])('with %j and %j gives exit code %i', async (files, flags, code) => {
    expect((await checked(project({ 'web.yaml': serving(), ...files }), flags)).code).toBe(code);
  });

  it('includes the API versions of add-ons, when a target version is given', async () => {
    const pool = 'apiVersion: karpenter.sh/v1alpha5\nkind: Provisioner\nmetadata: { name: all }\n';
    const { result } = await rowOf(serving(), { 'pool.yaml': pool }, ['--target-version', '1.34']);
    expect(result.unseen).toContainEqual(
      expect.objectContaining({ subject: 'karpenter.sh/v1alpha5' }),
    );
  });
});

it("leaves Helm's test pods out of the table", async () => {
  const test = manifests(
    '{ kind: Pod, metadata: { name: probe, annotations: { helm.sh/hook: test } } }',
  );
  const { result } = await rowOf(serving(), { 'test.yaml': test });
  expect(result.workloads.map(({ name }) => name)).toEqual(['web']);
});

describe('a workload that Dapr injects', () => {
  const ENABLED = 'dapr.io/enabled: "true"';
  const NATIVE = `${ENABLED}, dapr.io/enable-native-sidecar: "true"`;
  const annotated = (annotations: string) =>
    serving({ metadata: `annotations: { ${annotations} }` });
  const withoutService = (annotations: string) =>
    manifests(`
      kind: Deployment
      spec: { replicas: 2, template: { metadata: { annotations: { ${annotations} } }, spec: { containers: [{ name: web, image: example.com/web, ${READY}, ${SLEEP} }] } } }`);

  it.each([
    [ENABLED, '?', 'The sidecar that Dapr injects'],
    ['dapr.io/enabled: "${DAPR}"', '?', 'The sidecar that Dapr injects'],
    [`${ENABLED}, dapr.io/graceful-shutdown-seconds: "60"`, '?', 'block-shutdown-duration'],
    [`${ENABLED}, dapr.io/block-shutdown-duration: 5s`, '?', 'The sidecar that Dapr injects'],
    [`${NATIVE}, dapr.io/app-port: "80"`, '?', "The Service that Dapr's operator makes"],
    [`${ENABLED}, dapr.io/block-shutdown-duration: 1m`, '✓', ''],
    [NATIVE, '✓', ''],
    ['dapr.io/enabled: "false", dapr.io/app-port: "80"', '✓', ''],
  ])('with %s and no Service has %s for deploy', async (annotations, sign, reason) => {
    const { signs, notes } = await rowOf(withoutService(annotations), HANDLES_SIGTERM);
    expect(signs[0]).toBe(sign);
    expect(notes).toContain(reason);
  });

  it.each([
    [ENABLED, '??✓?✓'],
    [`${NATIVE}, dapr.io/app-port: "80"`, '✓✓✓✓✓'],
  ])('with %s and a Service has %s', async (annotations, expected) => {
    expect((await rowOf(annotated(annotations), HANDLES_SIGTERM)).signs).toBe(expected);
  });
});

it.each([
  ['out=$(wget -q web:80 2>&1); if [ $? -ne 0 ]; then echo "$out"; exit 1; fi', false],
  ['curl -f web || exit 1; echo done', false],
  ['out=$(/report); echo "$out"', true],
  ['echo "at $(date): $(echo `/report`)"', true],
  ['cat <(/report)', true],
  ['cat <<END\n$(/report)\nEND', true],
  ['/report | tee log', true],
  ['if /report; then echo done; fi', true],
])('knows whether the script %s runs a program that was not read', async (script, isUnread) => {
  const command = JSON.stringify(['/bin/sh', '-c', script]);
  const { notes } = await rowOf(job(`image: example.com/web, command: ${command}`), {
    Dockerfile: 'FROM alpine',
  });
  expect(/not read|not be followed/.test(notes)).toBe(isUnread);
});
