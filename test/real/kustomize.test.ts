import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join, resolve } from 'node:path';
import { beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import {
  blocked,
  BLOCKED,
  budget,
  checked,
  deployment,
  linesOf,
  project,
  seatrial,
  usePath,
  write,
} from '../support/project.ts';

const TOOLS = process.env.SEATRIAL_TOOLS ?? '.tools';
const COMPONENT = 'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n';
const ON_BASE = 'resources: [../base]\n';
const TO_ONE =
  'apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: 1\n';

const base = (minAvailable = 1) => ({
  'base/kustomization.yaml': 'resources: [web.yaml, budget.yaml]',
  'base/web.yaml': deployment(),
  'base/budget.yaml': budget(minAvailable),
});

async function serve(text: string) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.setHeader('connection', 'close').end(text);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/a.yaml`, requests };
}

// seatrial gives both programs an empty KUBECONFIG of its own.
describe.each(['kustomize', 'kubectl'])('with only %s on PATH', (program) => {
  beforeEach(() => {
    const bin = project({});
    symlinkSync(resolve(TOOLS, 'bin', program), join(bin, program));
    usePath(bin);
  });

  it('checks each overlay by itself, and not the base', async () => {
    const root = project({
      ...base(),
      'dev/kustomization.yaml': `${ON_BASE}namePrefix: dev-`,
      'prod/kustomization.yaml': `${ON_BASE}namePrefix: prod-`,
    });
    expect(await checked(root)).toMatchObject({
      code: 0,
      found: [],
      unseen: [],
      workloads: ['dev: Deployment/dev-web', 'prod: Deployment/prod-web'],
    });
    expect((await checked(root, ['base'])).workloads).toEqual(['base: Deployment/web']);
  });

  it("shows a base's finding once, at the base's lines", async () => {
    const root = project({
      ...base(2),
      'dev/kustomization.yaml': `${ON_BASE}namespace: dev`,
      'prod/kustomization.yml': `${ON_BASE}namespace: prod\nnameSuffix: -blue`,
    });
    const { findings } = await checked(root);
    expect(findings.map(({ units }) => units)).toEqual([['dev', 'prod']]);
    expect(linesOf(root, findings[0])).toEqual([
      'base/budget.yaml: minAvailable: 2',
      'base/web.yaml: replicas: 2',
    ]);
    expect((await seatrial(root, ['check'])).stdout).toContain('in: dev and prod');
  });

  it('ignores a finding in one overlay and keeps it in the other', async () => {
    const root = project({
      ...base(2),
      'dev/kustomization.yaml': ON_BASE,
      'prod/kustomization.yaml': ON_BASE,
      'seatrial.yaml': 'ignore: [{ path: dev, reason: never drained }]',
    });
    expect((await checked(root)).findings.map(({ units }) => units)).toEqual([['prod']]);
  });

  it.each([
    [
      'a patch',
      'patches: [{ path: one.yaml }]',
      { 'dev/one.yaml': TO_ONE },
      'dev/one.yaml: replicas: 1',
    ],
    [
      'an old-style patch',
      'patchesStrategicMerge: [one.yaml]',
      { 'dev/one.yaml': TO_ONE },
      'dev/one.yaml: replicas: 1',
    ],
    [
      'an inline patch',
      `patches:\n- patch: |\n${TO_ONE.replaceAll(/^/gm, '    ')}`,
      {},
      'dev/kustomization.yaml: replicas: 1',
    ],
    [
      'a JSON patch',
      'patches: [{ path: one.yaml, target: { kind: Deployment } }]',
      { 'dev/one.yaml': '- op: replace\n  path: /spec/replicas\n  value: 1' },
      'dev/one.yaml: value: 1',
    ],
    [
      'the replicas field',
      'replicas:\n- name: web\n  count: 1',
      {},
      'dev/kustomization.yaml: count: 1',
    ],
    [
      'a Component',
      'components: [../small]',
      {
        'small/kustomization.yaml': `${COMPONENT}patches: [{ path: one.yaml }]`,
        'small/one.yaml': TO_ONE,
      },
      'small/one.yaml: replicas: 1',
    ],
    [
      'the later of two patches',
      'patches: [{ path: five.yaml }, { path: one.yaml }]',
      { 'dev/five.yaml': TO_ONE.replace(': 1', ': 5'), 'dev/one.yaml': TO_ONE },
      'dev/one.yaml: replicas: 1',
    ],
    [
      'the overlay, and no line, when a transformer is',
      'transformers: [small.yaml]',
      {
        'dev/small.yaml':
          'apiVersion: builtin\nkind: PatchTransformer\nmetadata: { name: small }\npath: one.yaml',
        'dev/one.yaml': TO_ONE,
      },
      'dev/kustomization.yaml',
    ],
  ])('points at %s that set the field', async (_name, overlay, files, line) => {
    const root = project({ ...base(), 'dev/kustomization.yaml': `${ON_BASE}${overlay}`, ...files });
    const { findings, ...rest } = await checked(root);
    expect(rest).toMatchObject({ found: [BLOCKED], problems: [], unseen: [] });
    expect(linesOf(root, findings[0])).toEqual(['base/budget.yaml: minAvailable: 1', line]);
  });

  it('names a Component that no overlay uses, and does not judge its patches', async () => {
    const root = project({
      ...base(),
      'small/kustomization.yaml': `${COMPONENT}patches: [{ path: one.yaml }]`,
      'small/one.yaml': TO_ONE,
    });
    expect(await checked(root)).toMatchObject({ code: 0, found: [], unseen: ['small'] });
  });

  describe('what is remote', () => {
    const transformer = (url: string) =>
      `apiVersion: builtin\nkind: PatchTransformer\nmetadata: { name: a }\npath: ${url}\n`;

    it.each<[string, (url: string) => Record<string, string>]>([
      ['a resource', (url) => ({ 'dev/kustomization.yaml': `resources: [${url}]` })],
      [
        'a resource of a base',
        (url) => ({
          'dev/kustomization.yaml': ON_BASE,
          'base/kustomization.yaml': `resources: [${url}]`,
        }),
      ],
      [
        'a patch',
        (url) => ({ 'dev/kustomization.yaml': `${ON_BASE}patches: [{ path: "${url}" }]` }),
      ],
      [
        "a generator's file",
        (url) => ({
          'dev/kustomization.yaml': `configMapGenerator: [{ name: a, files: ["a=${url}"] }]`,
        }),
      ],
      [
        "a transformer's patch",
        (url) => ({
          'dev/kustomization.yaml': `${ON_BASE}transformers: [a.yaml]`,
          'dev/a.yaml': transformer(url),
        }),
      ],
      [
        "an inline transformer's patch",
        (url) => ({
          'dev/kustomization.yaml': `${ON_BASE}transformers: [${JSON.stringify(transformer(url))}]`,
        }),
      ],
    ])('is not fetched as %s', async (_name, filesFor) => {
      const { url, requests } = await serve(TO_ONE);
      const { problems, result } = await checked(project({ ...base(), ...filesFor(url) }), ['dev']);
      expect(requests).toEqual([]);
      expect(problems.filter((each) => !each.includes('nothing was checked'))).toEqual([]);
      expect(result.unseen).toContainEqual(
        expect.objectContaining({
          subject: expect.stringContaining(url),
          reason: expect.stringContaining('--allow-remote'),
        }),
      );
    });

    it('is fetched with --allow-remote, and has no line', async () => {
      const { url } = await serve(blocked());
      const root = project({ 'kustomization.yaml': `resources: [${url}]` });
      const { found, findings } = await checked(root, ['--allow-remote']);
      expect(found).toEqual([BLOCKED]);
      expect(findings[0].location).toEqual({ file: 'kustomization.yaml' });
    });
  });

  describe('an overlay that does not render', () => {
    it.each([
      ['resources:\n- gone.yaml', {}, ':2', 'dev/gone.yaml does not exist'],
      ['components: [../gone]', {}, ':1', 'gone does not exist'],
      [`${ON_BASE}patches: [{ path: gone.yaml }]`, {}, ':2', 'dev/gone.yaml does not exist'],
      [
        ON_BASE,
        { 'base/kustomization.yaml': 'resources: [web.yaml, budget.yaml, gone.yaml]' },
        '',
        'base/gone.yaml, which base/kustomization.yaml names, does not exist',
      ],
      [
        'resources: [../base, web.yaml]',
        { 'dev/web.yaml': deployment() },
        '',
        'may not add resource with an already registered id: Deployment.v1.apps/web.[noNs]',
      ],
      [
        ON_BASE,
        { 'base/web.yaml': 'a: "' },
        '',
        'in base, MalformedYAMLError: yaml: found unexpected end of stream in File: web.yaml',
      ],
      [
        'resources: [../base/web.yaml]',
        {},
        '',
        "security; file 'base/web.yaml' is not in or below 'dev'",
      ],
    ])('gives the root cause: %j', async (overlay, files, line, cause) => {
      const root = project({
        ...base(),
        'dev/kustomization.yaml': overlay,
        ...files,
        'api.yaml': blocked('api'),
      });
      expect(await checked(root)).toMatchObject({
        code: 2,
        found: [BLOCKED],
        problems: [
          `dev/kustomization.yaml${line}: This kustomization does not render: ${cause}. Correct it, or leave it out with exclude in seatrial.yaml.`,
        ],
      });
    });

    it("says a base's fault once for all its overlays", async () => {
      const root = project({
        'base/kustomization.yaml': 'resources: [gone.yaml]',
        'dev/kustomization.yaml': ON_BASE,
        'prod/kustomization.yaml': ON_BASE,
      });
      const { stderr } = await seatrial(root, ['check']);
      expect(stderr.match(/^problem.*/gm)).toEqual([
        'problem  dev/kustomization.yaml and prod/kustomization.yaml',
      ]);
    });

    it('says which flag lets it run plugins', async () => {
      const { problems } = await checked(
        project({
          'kustomization.yaml': 'generators: [own.yaml]',
          'own.yaml': 'apiVersion: example.com/v1\nkind: Own\nmetadata: { name: a }',
        }),
      );
      expect(problems).toEqual([expect.stringContaining('--allow-plugins')]);
    });
  });
});

it('builds an overlay behind a link that the user names', async () => {
  const top = project({
    'repo/.git/HEAD': '',
    'store/base/kustomization.yaml': 'resources: [all.yaml]',
    'store/base/all.yaml': blocked(),
    'store/prod/kustomization.yaml': ON_BASE,
  });
  symlinkSync('../store', join(top, 'repo/result'));
  expect(await checked(join(top, 'repo'), ['result/prod'])).toMatchObject({
    found: [BLOCKED],
    problems: [],
  });
});

it('takes a baseline entry in a base for fixed when its overlay was checked', async () => {
  const root = project({ ...base(2), 'prod/kustomization.yaml': ON_BASE });
  const args = ['prod', '--baseline', 'baseline.json'];
  await checked(root, [...args, '--update-baseline']);
  write(root, base(1));
  expect((await checked(root, args)).result.baseline?.fixed).toMatchObject([
    { file: 'base/budget.yaml' },
  ]);
});
