import { describe, expect, it } from 'vitest';
import { imageOf } from '../../test/support/images.ts';
import { manifests } from '../../test/support/manifests.ts';
import { SourceFile } from '../base/source-file.ts';
import { Inventory } from '../inventory/inventory.ts';
import { objectsIn } from '../sources/objects.ts';
import { splitDocuments } from '../yaml/split-documents.ts';
import { overlay } from './overlay.ts';
import { UNKNOWN } from './text.ts';

const IMAGE = imageOf({
  Dockerfile: `FROM alpine\nENV OWN=image\nUSER app\nCOPY old.conf /conf/\nENTRYPOINT ["entry"]\nCMD ["default"]`,
  'old.conf': 'old',
});
const VOLUMES = `volumes: [
  {name: map, configMap: {name: settings}},
  {name: some, configMap: {name: settings, items: [{key: A, path: sub/a.conf}]}},
  {name: projected, projected: {sources: [{configMap: {name: settings}}, {secret: {name: s}}]}},
  {name: elsewhere, configMap: {name: other}}]`.replaceAll('\n', '');

function running(container: string, pod = '') {
  const text = manifests(`
    kind: Pod
    spec: {containers: [{name: web, ${container}}], ${VOLUMES}, ${pod}}
    ---
    kind: ConfigMap
    metadata: {name: settings}
    data: {A: one, B: two}`);
  const objects = splitDocuments(new SourceFile('case.yaml', text)).flatMap((document) =>
    objectsIn(document.parse(), 'default', (error) => expect.unreachable(error.message)),
  );
  const inventory = new Inventory({ name: 'case', objects, previous: new Map() });
  const [workload] = inventory.workloads;
  return overlay(IMAGE, workload.pod.containers[0], workload.pod, (name) =>
    inventory.find('ConfigMap', 'default', name)?.field.get('data'),
  );
}

it.each([
  ['', 'entry default'],
  ['command: [], args: []', 'entry default'],
  ['args: [a, 1]', 'entry a 1'],
  ['command: [c]', 'c'],
  ['command: [c], args: [a]', 'c a'],
  ['command: [c, $(V), $$(V), $(OTHER)], env: [{name: V, value: x}]', 'c x $(V) $(OTHER)'],
  ['command: [c, $(OWN)]', 'c $(OWN)'],
  ['command: [c, $(V)], envFrom: [{secretRef: {name: s}}]', `c ${UNKNOWN}`],
])('with {%s} the command is %s', (container, expected) => {
  const { entrypoint = [], command = [] } = running(container);
  expect([...entrypoint, ...command].map(({ value }) => value).join(' ')).toBe(expected);
});

it.each([
  ['', 'OWN', 'image'],
  ['', 'V', undefined],
  ['env: [{name: OWN}]', 'OWN', ''],
  ['env: [{name: A, value: x}, {name: V, value: $(A)y}]', 'V', 'xy'],
  ['env: [{name: V, value: "${FILLED_IN_BY_CI}"}]', 'V', UNKNOWN],
  ['env: [{name: V, valueFrom: {configMapKeyRef: {name: settings, key: B}}}]', 'V', 'two'],
  ['env: [{name: V, valueFrom: {configMapKeyRef: {name: other, key: B}}}]', 'V', UNKNOWN],
  ['env: [{name: V, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]', 'V', UNKNOWN],
  ['envFrom: [{prefix: X_, configMapRef: {name: settings}}]', 'X_A', 'one'],
  ['envFrom: [{configMapRef: {name: settings}}], env: [{name: A, value: own}]', 'A', 'own'],
  ['envFrom: [{secretRef: {name: s}}]', 'V', UNKNOWN],
])('with {%s}, %s is %s', (container, name, value) => {
  expect(running(container).environment.read(name)).toBe(value);
});

it("takes the container's user, then the pod's, then the image's", () => {
  const [one, two] = [1, 2].map((id) => `securityContext: {runAsUser: ${id}}`);
  const images = [running(one, two), running('', two), running('')];
  expect(images.map(({ user }) => user?.value)).toEqual(['1', '2', 'app']);
});

it('takes its folder and stop signal', () => {
  const { folder, stopSignal } = running('workingDir: /srv, lifecycle: {stopSignal: SIGQUIT}');
  expect([folder, stopSignal?.value]).toEqual(['/srv', 'QUIT']);
});

describe('mounts', () => {
  it.each([
    ['name: map, mountPath: /conf', '/conf/A', 'one'],
    ['name: map, mountPath: /conf', '/conf/old.conf', 'absent'],
    ['name: map, mountPath: /conf/new.conf, subPath: B', '/conf/new.conf', 'two'],
    ['name: map, mountPath: /conf/new.conf, subPath: B', '/conf/old.conf', 'old'],
    ['name: map, mountPath: /conf/old.conf, subPathExpr: $(V)', '/conf/old.conf', 'opaque'],
    ['name: some, mountPath: /conf', '/conf/sub/a.conf', 'one'],
    ['name: some, mountPath: /conf', '/conf/B', 'absent'],
    ['name: projected, mountPath: /conf', '/conf/A', 'one'],
    ['name: projected, mountPath: /conf', '/conf/old.conf', 'opaque'],
    ['name: elsewhere, mountPath: /conf', '/conf/old.conf', 'opaque'],
  ])('with {%s}, %s is %s', (mount, path, expected) => {
    const entry = running(`volumeMounts: [{${mount}}]`).files.lookUp(path);
    expect(typeof entry === 'object' ? entry.content : entry).toBe(expected);
  });
});
