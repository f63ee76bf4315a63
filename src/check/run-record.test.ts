import { join } from 'node:path';
import { expect, it } from 'vitest';
import { project, write } from '../../test/support/project.ts';
import { type CheckOptions, configOf, settingsFor } from '../workspace/options.ts';
import { NO_SETTINGS } from '../workspace/settings/settings.ts';
import { chartDigestOf } from './chart-digest.ts';
import { runRecordOf } from './run-record.ts';

const flagsOf = (options: CheckOptions) => runRecordOf(configOf(options, NO_SETTINGS), []).flags;

it.each([
  'a=hunter2',
  'a=1,b=hunter2',
  'a=x,hunter2==',
  String.raw`a=x\,hunter2=`,
  'a={x,hunter2=}',
  'hunter2',
])('records no part of the value in --set %s', (set) =>
  expect(JSON.stringify(flagsOf({ set: [set] }))).not.toContain('hunter'),
);

it('tells --set apart by all its keys, and by nothing else', () => {
  expect(flagsOf({ set: ['a=1,b=2', 'c=1'] })).toEqual(flagsOf({ set: ['c=2', 'a=3,b={x,y=z}'] }));
  expect(flagsOf({ set: ['a=1,b=2'] })).not.toEqual(flagsOf({ set: ['a=1,c=2'] }));
});

it.each([
  ['web/templates/a.yaml', 'b', true],
  ['web/values.yaml', 'a: b', true],
  ['own.yaml', 'replicas: 2\npassword: one', true],
  ['own.yaml', 'replicas: 1\npassword: two', false],
  ['web/baseline.json', '{}', false],
])("a chart's digest, when %s becomes %j, changes: %s", (file, text, changes) => {
  const root = project({ 'web/templates/a.yaml': 'a', 'own.yaml': 'replicas: 1\npassword: one' });
  const digest = () => chartDigestOf(join(root, 'web'), [join(root, 'own.yaml')]);
  const before = digest();
  write(root, { [file]: text });
  expect(digest() !== before).toBe(changes);
});

it('is the same in two checkouts, and holds no absolute path', async () => {
  const outside = join(project({ 'own.yaml': '' }), 'own.yaml');
  const recordIn = async (top: string) => {
    write(top, {
      '.git/HEAD': '',
      'Chart.yaml': 'name: web',
      'seatrial.yaml': 'exclude: [old]\ncharts: [{ path: . }]',
      'prod.yaml': '',
      'k8s/nodes.yaml': '',
    });
    const options = {
      cwd: join(top, 'k8s'),
      values: ['../prod.yaml', outside],
      nodes: [join(top, 'k8s/nodes.yaml')],
    };
    return runRecordOf(configOf(options, await settingsFor(options)), []);
  };
  const record = await recordIn(project({}));
  expect(await recordIn(join(project({}), 'deeper'))).toEqual(record);
  expect(JSON.stringify(record)).not.toContain('seatrial-test-');
});

it('records --config only if it names other settings than those that would be found', () => {
  const root = project({
    '.git/HEAD': '',
    'seatrial.yaml': '',
    'a/a.yaml': '',
    'b/seatrial.yaml': '',
  });
  expect(flagsOf({ cwd: join(root, 'a'), config: '../seatrial.yaml' })).toEqual({});
  expect(flagsOf({ cwd: root, paths: ['b'], config: 'b/seatrial.yaml' })).toEqual({});
  expect(flagsOf({ cwd: root, paths: ['b'], config: 'seatrial.yaml' })).toEqual({
    config: 'seatrial.yaml',
  });
});
