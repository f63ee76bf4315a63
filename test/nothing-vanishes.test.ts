import { describe, expect, it } from 'vitest';
import { blocked, BLOCKED, checked, deployment, project, sound } from './support/project.ts';

const DOCKERFILE = 'FROM debian:12\nCMD ["sleep", "infinity"]';
const tagged = (tag: string) =>
  blocked('api').replace(/(example\.com\/\w+):1/, (_all, image) => `${image}:${tag}`);
const custom = (spec: string, apiVersion = 'example.com/v1') =>
  `apiVersion: ${apiVersion}\nkind: Herd\nmetadata: { name: goats }\nspec: ${spec}`;
const beside = (files: Record<string, string>) =>
  checked(project({ 'web.yaml': sound(), ...files }));

describe('a template that parses is checked', () => {
  it.each([
    ['live.tmpl', '__TAG__'],
    ['api.yaml.j2', 'v{{ tag }}'],
    ['api.yaml.in', '@TAG@'],
    ['api.anything', '${TAG}'],
    ['api.tpl', 'TAG'],
  ])('%s', async (name, tag) => {
    expect(await beside({ [name]: tagged(tag) })).toMatchObject({ found: [BLOCKED], unseen: [] });
  });
});

describe('what may hold a workload is named', () => {
  const cases: Record<string, string> = {
    'api.yaml.j2': `{% if api %}\n${deployment('api')}{% endif %}`,
    'api.tmpl': deployment('api').replace('replicas: 2', 'replicas: REPLICAS'),
    'api.txt': deployment('api'),
    'deploy.sh': `kubectl apply -f - <<EOF\n${deployment('api')}EOF`,
    'play.yml': `- k8s:\n    definition:\n${deployment('api').replaceAll(/^/gm, '      ')}`,
    'main.tf': 'resource "helm_release" "ingress" {\n}',
    'apps.tf': 'resource kubernetes_deployment_v1 api {\n}',
    'main.tf.json': '{"resource": {"kubectl_manifest": {"api": {}}}}',
    'main.jsonnet': "local k = import 'k.libsonnet';",
    'api.cue': 'apiVersion: "apps/v1"',
    'Pulumi.yaml': 'resources:\n  api:\n    type: kubernetes:apps/v1:Deployment',
    'cdk8s.yaml': 'app: node main.js',
    'skaffold.yaml': 'deploy:\n  helm:\n    releases:\n      - remoteChart: api',
  };
  it.each(Object.entries(cases))('%s', async (name, text) => {
    expect(await beside({ [name]: text })).toMatchObject({ code: 0, unseen: [name] });
    const alone = await checked(project({ [name]: text, Dockerfile: DOCKERFILE }));
    expect(alone.code).toBe(2);
  });

  it('a Pulumi project, by what it depends on', async () => {
    const files = { 'Pulumi.yaml': 'runtime: python', 'requirements.txt': 'pulumi-kubernetes' };
    expect((await beside(files)).unseen).toEqual(['Pulumi.yaml']);
  });

  it('a template beside its output, which is no second workload', async () => {
    const { workloads, unseen } = await beside({ 'web.yaml.tmpl': sound() });
    expect([workloads, unseen]).toEqual([['.: Deployment/web'], ['web.yaml.tmpl']]);
  });

  it.each([
    custom('{ flock: [{ member: { spec: { containers: [{ name: a, image: a }] } } }] }'),
    custom('{ steps: [{ container: { image: a } }] }'),
    custom('{ image: a, replicas: 3 }'),
    custom('{ template: { spec: { containers: [{ image: a }] } } }', 'v1'),
  ])('an unknown kind: %s', async (text) => {
    expect((await beside({ 'herd.yaml': text })).unseen).toEqual(['Herd goats']);
  });
});

it.each(
  Object.entries({
    'README.md': deployment('api'),
    'api_test.go': `const api = \`\n${deployment('api')}\``,
    'nginx.conf.tmpl': 'listen ${PORT};',
    'network.tf': 'resource "aws_vpc" "main" {}\n# resource "helm_release" "old" {}',
    'dashboard.jsonnet': '{ title: "Latency" }',
    'cue.mod/gen/k8s.io/types.cue': 'containers: [...]',
    'Pulumi.yaml': 'runtime: nodejs',
    'policy.yaml': custom('{ pattern: { containers: [{ name: "*", image: "*:*" }] } }'),
  }),
)('%s, which deploys no workload, is passed over', async (name, text) => {
  expect(await beside({ [name]: text })).toMatchObject({ code: 0, unseen: [] });
});

describe('a misspelt key', () => {
  it.each([
    ['containers:', 'container:'],
    ['template:', 'templates:'],
    [/^spec:/m, 'Spec:'],
    [/apiVersion:([^]*?)kind:|kind:([^]*?)apiVersion:/, 'apiversion: apps/v1\nKind: Deployment\n#'],
  ])('%s is a problem', async (right, wrong) => {
    const { code, problems } = await beside({
      'api.yaml': deployment('api').replace(right, wrong),
    });
    expect([code, problems]).toEqual([2, [expect.stringMatching(/^api\.yaml:\d+.*refuse/)]]);
  });

  it('may be a patch below a kustomization that was not given', async () => {
    const root = project({
      'web.yaml': sound(),
      'prod/kustomization.yaml': '',
      'prod/parts/api.yaml': deployment('api').replace('containers:', 'initContainers:'),
    });
    expect(await checked(root, ['web.yaml', 'prod/parts'])).toMatchObject({
      problems: [],
      unseen: ['prod/parts/api.yaml'],
    });
  });
});
