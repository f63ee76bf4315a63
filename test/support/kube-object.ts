import { SourceFile } from '../../src/base/source-file.ts';
import { readWorkload } from '../../src/kube/kinds/registry.ts';
import { readObject } from '../../src/kube/objects/object.ts';
import { parseSingleDocument } from '../../src/yaml/split-documents.ts';
import { objectsOf } from './manifests.ts';

export function fieldOf(yaml: string) {
  return parseSingleDocument(new SourceFile('case.yaml', yaml));
}

/** Reads a whole object, or a fragment as `objectsOf` completes it. */
export function kubeObject(given: string | object) {
  const object = typeof given === 'string' ? objectsOf(given)[0] : given;
  return readObject(fieldOf(JSON.stringify(object)), object, 'default');
}

export function workloadOf(fragment: string | object) {
  return readWorkload(kubeObject(fragment));
}

/** A pod with these fields in its spec, and a container `web` unless they give others. */
export function podOf(fields: string) {
  return workloadOf(`kind: Pod\nspec: {${fields}}`).pod;
}
