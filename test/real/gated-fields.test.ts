import { expect, it, onTestFinished } from 'vitest';
import { fieldOf } from '../../src/base/field.ts';
import { withoutGatedFields } from '../../src/kube/versions/dropped-fields.ts';
import { parseKubeVersion } from '../../src/kube/versions/version.ts';
import { startCluster } from '../support/cluster.ts';
import { GATED } from '../support/gated-cases.ts';
import { manifests } from '../support/manifests.ts';
import { objectsInText } from '../support/rule-case.ts';

it('drops exactly the gated fields that the API server drops', async () => {
  const cluster = await startCluster();
  onTestFinished(cluster.down);
  const { gitVersion } = JSON.parse(await cluster.kubectl(['get', '--raw=/version']));
  const version = parseKubeVersion(gitVersion);
  for (const [gate, fragment] of Object.entries(GATED)) {
    const yaml = manifests(fragment);
    const [object] = objectsInText(yaml);
    const [{ field }] = withoutGatedFields(object, 0).dropped;
    const stored = await cluster.kubectl(
      ['create', '--dry-run=server', '-o=json', '-f', '-'],
      yaml,
    );
    const isKept = fieldOf(JSON.parse(stored)).get(...field.path).isSet;
    expect({ gate, isKept }).toEqual({
      gate,
      isKept: withoutGatedFields(object, version) === object,
    });
  }
});
