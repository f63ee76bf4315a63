import { describe, expect, it } from 'vitest';
import { helmSecret } from '../../../test/support/helm-secret.ts';
import { storedReleaseIn } from './stored-release.ts';

const BUDGET = { apiVersion: 'policy/v1beta1', kind: 'PodDisruptionBudget', name: 'web' };
const HEAD = 'apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\n';
const AS_JSON = JSON.stringify({ ...BUDGET, metadata: { name: 'web' } });

describe('storedReleaseIn', () => {
  it.each([true, false])('keeps only types and names (zipped: %s)', (isZipped) => {
    const manifest = `---\n# Source: a\n${HEAD}metadata:\n  name: web\nspec: hush\n---\n# Source: b\n`;
    expect(storedReleaseIn(helmSecret(manifest, { version: 3, isZipped }))).toEqual({
      apiVersion: 'seatrial.dev/v1',
      kind: 'StoredRelease',
      metadata: { namespace: 'shop', name: 'web' },
      spec: { revision: 3, objects: [BUDGET] },
    });
  });

  it.each(
    Object.entries({
      'a label called name': `${HEAD}metadata:\n  labels:\n    name: other\n  name: web\n`,
      JSON: `---\n# Source: a\n${AS_JSON}\n`,
      'a list': `apiVersion: v1\nkind: List\nitems:\n  - ${AS_JSON}\n`,
      'an indented template': `${HEAD}metadata: {name: "web"} # note\n`.replaceAll(/^/gm, '  '),
    }),
  )('reads %s', (_name, manifest) => {
    expect(storedReleaseIn(helmSecret(manifest))).toMatchObject({ spec: { objects: [BUDGET] } });
  });

  it('still finds the type of a document that does not parse', () => {
    expect(storedReleaseIn(helmSecret(`${HEAD}metadata: [`))).toMatchObject({
      spec: { objects: [{ ...BUDGET, name: undefined }] },
    });
  });

  it('takes a release that rendered nothing', () => {
    expect(storedReleaseIn(helmSecret(undefined))).toMatchObject({ spec: { objects: [] } });
  });

  it.each(
    Object.entries({
      'a superseded revision': helmSecret(HEAD, { status: 'superseded' }),
      'another type of Secret': { ...helmSecret(HEAD), type: 'Opaque' },
      'damaged data': { ...helmSecret(HEAD), data: { release: btoa('H4sIAAAA') } },
    }),
  )('gives nothing for %s', (_name, secret) => {
    expect(storedReleaseIn(secret)).toBeUndefined();
  });
});
