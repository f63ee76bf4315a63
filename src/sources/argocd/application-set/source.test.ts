import { describe, expect, it } from 'vitest';
import { applicationSet, expanded, REPOSITORY } from '../../../../test/support/application-sets.ts';
import {
  blocked,
  BLOCKED,
  checked,
  project,
  sound,
  usePath,
} from '../../../../test/support/project.ts';

const list = (...elements: object[]) => ({ list: { elements } });
const git = (more: object) => ({ git: { repoURL: REPOSITORY, revision: 'HEAD', ...more } });
const matrix = (...generators: object[]) => ({ matrix: { generators } });
const merge = (key: string, ...generators: object[]) => ({
  merge: { mergeKeys: [key], generators },
});
const GO = { goTemplate: true };
const PROD = { selector: { matchLabels: { env: 'prod' } } };

const secret = (name: string, env: string) =>
  JSON.stringify({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name, labels: { 'argocd.argoproj.io/secret-type': 'cluster', env } },
    data: { name: btoa(name), server: btoa(`https://${name}.test`), config: btoa('hunter2') },
  });

const FILES = {
  'apps/api/a.txt': '',
  'apps/My_Web/deep/a.txt': '',
  'apps/old/a.txt': '',
  'apps/.hidden/a.txt': '',
  'config/eu/app.yaml': 'size: { pods: 2 }',
  'config/us/east/app.yaml': '[{ size: { pods: 3 } }, { size: { pods: 4 } }]',
};

describe('the generators of an ApplicationSet', () => {
  it.each<[string, object, string, string[], object?]>([
    [
      'a list, whose unknown tags stay',
      { list: { elements: [{ a: 'x', values: { b: 'y' } }], elementsYaml: '- a: z' } },
      '{{ a }} {{values.b}}',
      ['x y', 'z {{values.b}}'],
    ],
    [
      'folders, without hidden and excluded ones',
      git({
        directories: [{ path: 'apps/old', exclude: true }, { path: 'apps/*' }],
        values: { own: '{{path[0]}}' },
      }),
      '{{path}} {{path.basenameNormalized}} {{values.own}}',
      ['apps/My_Web my-web apps', 'apps/api api apps'],
    ],
    [
      'files, where a star takes slashes',
      git({ files: [{ path: 'config/*/app.yaml' }], pathParamPrefix: 'p' }),
      '{{p.path.basename}} {{size.pods}}',
      ['eu 2', 'east 3', 'east 4'],
    ],
    [
      'a matrix whose second generator uses the first',
      matrix(list({ region: 'eu' }), git({ files: [{ path: 'config/{{.region}}/*.yaml' }] })),
      '{{ .region }} {{- .size.pods }} {{ index .path.segments 1 }} {{/* }} */}}{{ .absent }}',
      ['eu2 eu <no value>'],
      GO,
    ],
    [
      'a merge, which drops what the base lacks',
      merge('a', list({ a: 1, v: { x: 1, y: 1 } }), list({ a: 1, v: { y: 2 } }, { a: 2 })),
      '{{.v.x}}{{.v.y}}',
      ['12'],
      GO,
    ],
    ['a selector', { ...list({ env: 'prod' }, { env: 'dev' }), ...PROD }, '{{env}}', ['prod']],
    [
      "a generator's own template",
      { list: { elements: [{ a: 'x' }], template: { metadata: { name: 'own-{{a}}' } } } },
      'shared',
      ['own-x'],
    ],
    [
      'a patch',
      list({ a: 'x' }),
      'shared',
      ['patched-x'],
      { ...GO, templatePatch: 'metadata: { name: patched-{{.a}} }' },
    ],
    [
      'the local cluster',
      { clusters: { values: { a: '{{name}}' } } },
      '{{values.a}}',
      ['in-cluster'],
    ],
  ])('expands %s', async (_, generator, name, names, more) => {
    expect((await expanded(generator, name, more, FILES)).names).toEqual(names);
  });

  it('places a value that is one parameter at its element', async () => {
    const { applications } = await expanded(list({ a: 'x' }), '{{a}}');
    const { file, range } = applications[0].field.get('metadata', 'name').locate();
    expect(file.text.slice(range?.start, range?.end)).toContain('"x"');
  });

  it('lists nothing outside the repository', async () => {
    const generator = git({ directories: [{ path: '../*' }] });
    expect((await expanded(generator, '{{path}}')).names).toEqual([]);
  });

  const many = (key: string) =>
    list(...Array.from({ length: 500 }, (_, at) => ({ [key]: `${at}` })));
  it.each<[string, object, object?]>([
    ['must be a text', list({ a: 1 })],
    ['exactly two', matrix(list({ a: 'x' }))],
    ['different values', matrix(list({ a: 'x' }), list({ a: 'y' }))],
    ['same mergeKeys', merge('a', list({ a: 'x' }, { a: 'x' }), list())],
    ['no parameter .a', list({ b: 'x' }), { ...GO, goTemplateOptions: ['missingkey=error'] }],
    ['limit of 10000', matrix(matrix(many('a'), many('b')), many('c'))],
  ])('refuses a set: %s', async (message, generator, more) => {
    await expect(expanded(generator, '{{.a}}', more)).rejects.toThrow(message);
  });
});

describe('check on an ApplicationSet', () => {
  const run = async (generator: object, path: string, files: object = {}, more = {}) => {
    const root = project({
      'set.json': applicationSet(
        generator,
        'goTemplate' in more ? 'web-a' : 'web-{{name}}',
        more,
        path,
      ),
      'web/base/all.yaml': sound(),
      'web/big/all.yaml': blocked(),
      ...files,
    });
    const outcome = await checked(root);
    expect(outcome.problems).toEqual([]);
    const deployed = outcome.result.workloads.filter(({ unit }) => unit.includes('(web-'));
    return { ...outcome, environments: deployed.map(({ environment }) => environment).toSorted() };
  };

  it('renders for each cluster Secret that the selector takes', async () => {
    const { environments, stdout } = await run({ clusters: PROD }, 'web/base', {
      'eu.json': secret('eu', 'prod'),
      'lab.json': secret('lab', 'dev'),
    });
    expect(environments).toEqual(['eu']);
    expect(stdout).not.toContain('hunter2');
  });

  it('renders for a stand-in, and for each named cluster whose folder is there', async () => {
    const generator = merge(
      'name',
      { clusters: { ...PROD, values: { folder: 'base' } } },
      list({ name: 'eu', 'values.folder': 'big' }, { name: 'us', 'values.folder': 'absent' }),
    );
    const { environments, found, unseen } = await run(generator, 'web/{{values.folder}}');
    expect(environments).toEqual(['eu', 'prod']);
    expect(found).toEqual([BLOCKED]);
    expect(unseen.filter((subject) => subject === 'ApplicationSet web')).toHaveLength(1);
  });

  it.each<[string, object, string, object?]>([
    ['a folder named after an unknown cluster', { clusters: PROD }, 'web/{{name}}'],
    ['a condition on an unknown cluster', { clusters: PROD }, 'web/{{if .name}}big{{end}}', GO],
    [
      'a value that an unknown cluster may override',
      merge(
        'server',
        { clusters: { ...PROD, values: { folder: 'base' } } },
        { clusters: { selector: { matchLabels: { size: 'big' } }, values: { folder: 'big' } } },
      ),
      'web/{{values.folder}}',
    ],
    ['a generator that asks a service', matrix(list({ a: 'x' }), { pullRequest: {} }), 'web/base'],
    ['functions without helm', list({ a: 'BASE' }), 'web/{{ lower .a }}', GO],
  ])('names as not seen %s', async (_, generator, path, more) => {
    usePath();
    const { environments, unseen } = await run(generator, path, {}, more);
    expect(environments).toEqual([]);
    expect(unseen).toContain('ApplicationSet web');
  });
});
