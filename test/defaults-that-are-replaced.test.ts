// Some values in a repository are replaced before they take effect. Those prove nothing, and need no filling in.
import { describe, expect, it } from 'vitest';
import { manifests } from './support/manifests.ts';
import { checked, project } from './support/project.ts';

const web = (container: string) =>
  manifests(`
    kind: Deployment
    metadata: {labels: {helm.sh/chart: web-0.1.0}}
    spec: {template: {spec: {containers: [{name: web, readinessProbe: {httpGet: {port: 80}}, ${container}}]}}}
    ---
    kind: Service`);
const run = (files: Record<string, string>) => checked(project({ '.git/HEAD': '', ...files }));
const APPLICATION = {
  Dockerfile: 'FROM node:22-slim\nCOPY . .\nCMD node server.js\n',
  'server.js': "require('http').createServer().listen(8080);",
};

describe('the image that `helm create` writes', () => {
  it.each(['nginx:1.16.0', 'nginx:stable'])('%s is guessed to be the Dockerfile', async (image) => {
    const { found, result } = await run({ ...APPLICATION, 'web.yaml': web(`image: ${image}`) });
    expect(found).toContain('warning signal-not-delivered');
    expect(found).not.toContain('warning wrong-stop-signal');
    expect(result.images).toMatchObject([{ dockerfile: 'Dockerfile', guess: true }]);
    expect(result.workloads[0].verdicts.restart).toBe('unseen');
  });

  it.each(['ports: [{containerPort: 3000}]', 'command: [bundle, exec, sidekiq]'])(
    'is not seen with %s',
    async (more) => {
      const { found, result, stdout } = await run({
        'web.yaml': web(`image: nginx:1.16.0, ${more}`),
      });
      expect(found).toEqual([]);
      expect(result.workloads[0].verdicts.restart).toBe('unseen');
      expect(stdout).toContain('`helm create`');
    },
  );

  it('is nginx if nothing says otherwise', async () => {
    const { found } = await run({
      'web.yaml': web('image: nginx:1.16.0, ports: [{containerPort: 80}]'),
    });
    expect(found).toContain('warning wrong-stop-signal');
  });

  it("is nginx if it mounts nginx's files", async () => {
    const mount = 'volumeMounts: [{name: site, mountPath: /usr/share/nginx/html}]';
    const { result } = await run({
      ...APPLICATION,
      'web.yaml': web(`image: nginx:stable, ${mount}`),
    });
    expect(result.images.filter(({ image }) => image)).toEqual([]);
  });
});

it.each([
  ['PLATFORM := linux/amd64', '$(PLATFORM)', true],
  ['PLATFORM ?= linux/amd64', '$(PLATFORM)', false],
  ['ARCH ?= amd64', 'linux/$(ARCH)', false],
  ['TAG ?= 1', 'linux/amd64', true],
])('knows whether `%s` with --platform %s is one architecture', async (line, platform, isOne) => {
  const { found } = await run({
    ...APPLICATION,
    Makefile: `${line}\nimage:\n\tdocker build --platform ${platform} -t example.com/web .\n`,
    'web.yaml': web('image: example.com/web:1'),
  });
  expect(found.includes('warning architecture-unpinned')).toBe(isOne);
});

it.each([
  ['{fieldRef: {fieldPath: status.podIP}}', false],
  ['{secretKeyRef: {name: web, key: host}}', true],
])('knows whether an argument from %s is open', async (source, isOpen) => {
  const { stdout } = await run({
    'web.yaml': web(
      `image: example.com/web:1, args: ["--host=$(HOST)"], env: [{name: HOST, valueFrom: ${source}}], resources: {limits: {memory: 1Gi}}`,
    ),
  });
  expect(stdout.includes('$(HOST)')).toBe(isOpen);
});
