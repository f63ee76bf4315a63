import { expect, it } from 'vitest';
import { kubeObject } from '../../test/support/kube-object.ts';
import { bindClaims } from './volume-bindings.ts';

const claim = (spec: string, name = 'data') =>
  `{kind: PersistentVolumeClaim, metadata: {name: ${name}}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}, ${spec}}}`;
const volume = (name: string, spec = 'nfs: {}', size = '2Gi', mode = 'ReadWriteOnce') =>
  `{kind: PersistentVolume, metadata: {name: ${name}, labels: {holds: ${name}}}, spec: {accessModes: [${mode}], capacity: {storage: ${size}}, ${spec}}}`;
const NO_CLASS = claim('storageClassName: ""');
const reservedFor = (name: string) => `nfs: {}, claimRef: {namespace: default, name: ${name}}`;
const DEFAULT_CLASS =
  '{kind: StorageClass, metadata: {annotations: {storageclass.kubernetes.io/is-default-class: "true"}}}';

it.each([
  ['a name', [claim('volumeName: b'), volume('a'), volume('b', 'csi: {}')], 'b', false],
  ['a reservation', [claim(''), volume('a'), volume('b', reservedFor('data'))], 'b', true],
  [
    'a selector',
    [claim('selector: {matchLabels: {holds: b}}'), volume('a'), volume('b')],
    'b',
    true,
  ],
  [
    'a class',
    [claim('storageClassName: x'), volume('a'), volume('b', 'storageClassName: x')],
    'b',
    false,
  ],
  ['two alike', [NO_CLASS, volume('a'), volume('b')], undefined, true],
  ['two unlike', [NO_CLASS, volume('a'), volume('b', 'csi: {}')], undefined, false],
  ['a rival', [NO_CLASS, claim('storageClassName: ""', 'rival'), volume('a')], undefined, true],
  ['too small a volume', [NO_CLASS, volume('a', 'nfs: {}', '1Gi')], undefined, false],
  ['another mode', [NO_CLASS, volume('a', 'nfs: {}', '2Gi', 'ReadOnlyMany')], undefined, false],
  ["another's volume", [NO_CLASS, volume('a', reservedFor('other'))], undefined, false],
  ['a default class', [claim(''), volume('a'), DEFAULT_CLASS], undefined, false],
  ['an unknown default class', [claim(''), volume('a')], undefined, true],
])('binds a claim given %s', (_name, fragments, bound, needsNoAttach) => {
  const objects = fragments.map((each) => kubeObject(each));
  const binding = bindClaims({
    ofType: (type) => objects.filter(({ kind }) => kind === type),
    find: (type, _namespace, name) =>
      objects.find((each) => each.kind === type && each.name === name),
  })(objects[0]);
  expect([binding.volume?.name, binding.needsNoAttach]).toEqual([bound, needsNoAttach]);
});
