import { describe, expect, it } from 'vitest';
import { checked, project, seatrial } from '../../../test/support/project.ts';
import { fieldOf, type Key } from '../../base/field.ts';
import { mark } from '../../rules/rule.ts';
import { entriesOf } from './entries.ts';

const container = {
  name: 'web',
  command: ['node', 'server.js', '--token=canary'],
  env: [{ name: 'PASSWORD', value: 'canary' }],
  resources: { requests: { memory: '1Gi' } },
  livenessProbe: {
    httpGet: { path: '/up?key=canary', httpHeaders: [{ name: 'Authorization', value: 'canary' }] },
  },
  lifecycle: { preStop: { httpGet: { path: '/canary' } } },
};
const many = Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`key${at}`, `v${at}`]));
const pod = fieldOf({
  kind: 'Pod',
  metadata: { labels: { ...many, app: 'web' }, annotations: { note: 'canary' } },
  spec: {
    nodeSelector: { pool: 'edge', zone: 'a' },
    tolerations: [{ key: 'edge', operator: 'Exists' }],
    volumes: [{ name: 'code', gitRepo: { repository: 'canary', name: 'canary' } }],
    containers: [container],
  },
});
const shown = (line: string, ...path: Key[]) => entriesOf(pod.get(...path), line, []);

describe('the entries of an excerpt', () => {
  it('are those of a mapping or a list that its line does not show', () => {
    expect(shown('nodeSelector:', 'spec', 'nodeSelector')).toEqual(['pool: edge', 'zone: a']);
    expect(shown('nodeSelector: {pool: edge, zone: a}', 'spec', 'nodeSelector')).toEqual([]);
    expect(shown('tolerations:', 'spec', 'tolerations')).toEqual([
      '- key: edge',
      '  operator: Exists',
    ]);
    expect(shown('- key: edge', 'spec', 'tolerations', 0)).toEqual(['operator: Exists']);
  });

  it('lead down to the field, where a template has only a key further up', () => {
    expect(shown('nodeSelector:', 'spec', 'nodeSelector', 'zone')).toEqual(['zone: a']);
    expect(shown('resources:', 'spec', 'containers', 0, 'resources', 'requests')).toEqual([
      'requests: {memory: 1Gi}',
    ]);
  });

  it('are the neighbours of a missing field, but no whole pod or container', () => {
    expect(shown('requests:', 'spec', 'containers', 0, 'resources', 'requests', 'cpu')).toEqual([
      'memory: 1Gi',
    ]);
    expect(shown('spec:', 'spec', 'terminationGracePeriodSeconds')).toEqual([]);
    expect(shown('- name: web', 'spec', 'containers', 0)).toEqual([]);
  });

  it('include, among many, those that the other marks name', () => {
    const labels = pod.get('metadata', 'labels');
    const marks = [mark(fieldOf({ s: { app: 'web' } }).get('s'), 'selects'), mark(labels, 'has')];
    expect(entriesOf(labels, 'labels:', marks).slice(-2)).toEqual(['app: web', '… 13 more lines']);
  });

  it('quote no value that is not read, wherever the mark is', () => {
    const secret = fieldOf({ kind: 'Secret', stringData: { name: 'canary' } });
    const values = fieldOf({ auth: { secret: { key: 'canary' } } });
    const lines = [pod, secret, values]
      .flatMap((root) => [...root.descendants()])
      .flatMap((field) => ['spec:', `${field.key}:`].flatMap((line) => entriesOf(field, line, [])));
    expect(lines.length).toBeGreaterThan(50);
    expect(lines.filter((line) => line.includes('canary'))).toEqual([]);
  });

  it('are in text, Markdown and a saved result', async () => {
    const { stdout } = await checked('examples/drain-hangs/broken');
    const root = project({ 'saved.json': stdout });
    for (const format of ['text', 'markdown']) {
      const report = await seatrial(root, ['report', 'saved.json', '--format', format]);
      expect(report.stdout).toMatch(
        /matchLabels:\n.*\n *┆ +app: web\n[^]*labels:\n.*\n *┆ +app: web\n/,
      );
    }
  });
});
