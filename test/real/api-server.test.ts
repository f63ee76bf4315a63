import { beforeAll, describe, expect, it } from 'vitest';
import { parseQuantity } from '../../src/kube/objects/quantity.ts';
import { immutableChanges } from '../../src/kube/validation/immutable.ts';
import { rejectionsOf } from '../../src/kube/validation/validation.ts';
import {
  kindMeantBy,
  servedApis,
  unservedApis,
  versionMeantBy,
} from '../../src/kube/versions/api-versions.ts';
import { parseKubeVersion } from '../../src/kube/versions/version.ts';
import { BOUND_CLASS, CREATIONS, QUANTITIES, UPDATES } from '../support/api-cases.ts';
import { type Cluster, startCluster } from '../support/cluster.ts';
import { generatedObjects } from '../support/generated-objects.ts';
import { kubeObject } from '../support/kube-object.ts';
import { objectsOf } from '../support/manifests.ts';

// The tests beside validation.ts and immutable.ts expect the same answers of our model.

let cluster: Cluster;

beforeAll(async () => {
  cluster = await startCluster();
  return cluster.down;
});

/** Completes a fragment under a name of its own, so that one run of kubectl can take them all. */
function named(fragment: string, name: string) {
  const [object] = objectsOf(fragment);
  return { ...object, metadata: { ...object.metadata, name } };
}

const stream = (objects: object[]) => objects.map((each) => JSON.stringify(each)).join('\n');
const apply = (objects: object[]) => cluster.kubectl(['apply', '--filename=-'], stream(objects));

/** The names of the objects that the server would take. kubectl goes on after each refusal. */
async function accepted(objects: object[]) {
  const command = ['kubectl', 'apply', '--dry-run=server', '--output=name', '--filename=-'];
  const { stdout, stderr } = await cluster.exec(command, stream(objects));
  // Only a verdict on the object counts as a refusal, and never a server that is busy or away.
  expect(stderr).not.toMatch(
    /\((Conflict|InternalError|ServiceUnavailable|Timeout|TooManyRequests)\)|Unable to connect|was refused/,
  );
  return new Set(stdout.match(/(?<=\/).+/g));
}

describe('creating', () => {
  const cases = CREATIONS.map((each, at) => ({ ...each, id: `create-${at}` }));
  let taken: Set<string>;

  beforeAll(async () => {
    taken = await accepted(cases.map(({ yaml, id }) => named(yaml, id)));
  });

  it.each(cases)('$name: rejected is $isRejected', ({ id, isRejected }) => {
    expect(!taken.has(id)).toBe(isRejected);
  });
});

// SEEDS=20 runs the first 20 seeds, and SEEDS=31-40 those ten.
const [lastSeed, firstSeed = 1] = (process.env.SEEDS ?? '1').split('-').map(Number).toReversed();
const seeds = Array.from({ length: lastSeed - firstSeed + 1 }, (_, at) => firstSeed + at);

it.each(seeds)('refuses just the generated objects that we refuse, with seed %i', async (seed) => {
  const objects = generatedObjects(seed, 400);
  const taken = await accepted(objects);
  const wrongly = (isTaken: boolean) =>
    objects
      .filter((object) => taken.has(object.metadata.name) === isTaken)
      .filter((object) => rejectionsOf(kubeObject(object)).length > 0 === isTaken)
      .map(({ kind, spec }) => `${kind} ${JSON.stringify(spec)}`);
  expect({ falseErrors: wrongly(true), misses: wrongly(false) }).toEqual({
    falseErrors: [],
    misses: [],
  });
  // Agreement would prove little if nearly all objects fell on one side.
  expect(Math.abs(taken.size / objects.length - 0.5)).toBeLessThan(0.25);
});

it('refuses the kinds and versions that we take for slips', async () => {
  const types = [
    { apiVersion: 'apps/v1', kind: 'Deployment' },
    { apiVersion: 'apps/v1', kind: 'deployment' },
    { apiVersion: 'apps/v1', kind: 'Deployments' },
    { apiVersion: 'apps/v1', kind: 'Deploy' },
    { apiVersion: 'v1', kind: 'Deployment' },
    { apiVersion: 'app/v1', kind: 'Deployment' },
    { apiVersion: 'apps/v2', kind: 'Deployment' },
  ];
  const taken = await accepted(
    types.map((type, at) => ({ ...named('kind: Deployment', `type-${at}`), ...type })),
  );
  expect(types.map((_, at) => taken.has(`type-${at}`))).toEqual(
    types.map((type) => !kindMeantBy(type.apiVersion, type.kind) && !versionMeantBy(type)),
  );
});

describe('updating', () => {
  const cases = UPDATES.map((each, at) => ({ ...each, id: `update-${at}` }));
  let taken: Set<string>;
  let live: Map<string, object>;

  beforeAll(async () => {
    const earlier = cases.map(({ before, id }) => named(before, id));
    const claims = earlier.filter(({ spec }) => spec?.storageClassName === BOUND_CLASS);
    await apply([
      named(
        `{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: a.io/b, allowVolumeExpansion: true}`,
        BOUND_CLASS,
      ),
      ...claims.map(({ metadata: { name }, spec }) => ({
        ...named('kind: PersistentVolume', name),
        spec: {
          storageClassName: BOUND_CLASS,
          accessModes: spec.accessModes,
          capacity: spec.resources.requests,
          claimRef: { namespace: 'default', name },
          hostPath: { path: '/unused' },
        },
      })),
      ...earlier,
    ]);
    await cluster.kubectl(
      ['wait', '--for=jsonpath={.status.phase}=Bound', '--timeout=90s', '--filename=-'],
      stream(claims),
    );
    const { items } = JSON.parse(
      await cluster.kubectl(['get', '--output=json', '--filename=-'], stream(earlier)),
    );
    live = new Map(items.map((item) => [item.metadata.name, item]));
    taken = await accepted(cases.map(({ after, id }) => named(after, id)));
  });

  it.each(cases)('$name: rejected is $isRejected', ({ id, isRejected }) => {
    expect(!taken.has(id)).toBe(isRejected);
  });

  it('takes none of the defaults in a live object for a change', () => {
    const falseAlarms = cases.filter(
      ({ id, after }) =>
        taken.has(id) && immutableChanges(kubeObject(live.get(id)), kubeObject(after)).length > 0,
    );
    expect(falseAlarms.map(({ name }) => name)).toEqual([]);
  });
});

it('reads quantities to the same amounts', async () => {
  const hard = Object.fromEntries(QUANTITIES.map(([written], at) => [`a.io/r${at}`, written]));
  const limits = {
    ...named('kind: LimitRange', 'amounts'),
    spec: { limits: [{ type: 'Pod', max: hard }] },
  };
  const stored = JSON.parse(
    await cluster.kubectl(
      ['create', '--dry-run=server', '--output=json', '--filename=-'],
      stream([limits]),
    ),
  ).spec.limits[0].max;
  expect(Object.keys(hard).map((key) => parseQuantity(stored[key]))).toEqual(
    QUANTITIES.map(([, amount]) => amount),
  );
});

it('serves the APIs that we say its release serves, and none of the others', async () => {
  const version = parseKubeVersion(
    JSON.parse(await cluster.kubectl(['get', '--raw=/version'])).gitVersion,
  );
  const apis = (await cluster.kubectl(['api-versions'])).trim().split('\n');
  const kinds = await Promise.all(
    apis.map(async (api) => {
      const { resources } = JSON.parse(
        await cluster.kubectl(['get', `--raw=/${api === 'v1' ? 'api' : 'apis'}/${api}`]),
      );
      return resources.map(({ kind }) => `${api}/${kind}`);
    }),
  );
  const served = new Set([...apis, ...kinds.flat()]);
  expect(servedApis(version).filter((api) => !served.has(api))).toEqual([]);
  expect(unservedApis(version).filter((api) => served.has(api))).toEqual([]);
  expect(servedApis(version)).toEqual(expect.arrayContaining(apis));
});
