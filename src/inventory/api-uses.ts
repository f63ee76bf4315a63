import type { Field } from '../base/field.ts';
import { list } from '../base/words.ts';
import { controllerOf, type KubeObject } from '../kube/objects/object.ts';
import { type ApiLife, lifeOf, successorOf } from '../kube/versions/api-versions.ts';
import type { KubeVersion } from '../kube/versions/version.ts';
import type { Inventory } from './inventory.ts';
import { appliedVersionOf, STORED_RELEASE_TYPE } from './snapshot.ts';

/** The lifecycle of an API version whose removal is past or planned. */
export interface EndingLife extends ApiLife {
  readonly deprecated: KubeVersion;
  readonly removed: KubeVersion;
}

export interface ApiUse {
  readonly object: KubeObject;
  readonly life: EndingLife;
  /** The annotation that shows the version, where the object's own `apiVersion` does not. */
  readonly lastApplied: Field | undefined;
}

/** Yields the objects that are applied in an API version whose removal is past or planned. */
export function* apiUsesIn(inventory: Inventory, kubeVersion: KubeVersion): Iterable<ApiUse> {
  for (const object of inventory.objects) {
    const applied = appliedVersionOf(object);
    const life = endingLifeOf(applied?.apiVersion ?? object.apiVersion, object.kind);
    if (!life || (!applied && object.isLive && mayBeConvertedOnRead(object, life, kubeVersion)))
      continue;
    yield { object, life, lastApplied: applied?.at };
  }
}

/** A cluster returns objects in any served version, so a live `apiVersion` may prove nothing. */
function mayBeConvertedOnRead(
  object: KubeObject,
  life: EndingLife,
  kubeVersion: KubeVersion,
): boolean {
  if (controllerOf(object)) return true;
  const successor = successorOf(life, kubeVersion);
  return kubeVersion < life.removed && successor !== undefined && successor.since <= kubeVersion;
}

interface ReleaseUse {
  readonly object: KubeObject;
  /** Lists the stored objects, in phrases such as "Ingress web as extensions/v1beta1". */
  readonly stored: string;
  /** The first release of Kubernetes that no longer serves one of the stored objects. */
  readonly removed: KubeVersion;
}

/** Yields the Helm releases that have stored objects in the API versions of interest. */
export function* releasesStoring(
  inventory: Inventory,
  isOfInterest: (life: EndingLife) => boolean,
): Iterable<ReleaseUse> {
  for (const release of inventory.ofType(STORED_RELEASE_TYPE)) {
    const found = release.field
      .get('spec', 'objects')
      .items()
      .flatMap(storedObjectAt)
      .filter(({ life }) => isOfInterest(life));
    if (found.length === 0) continue;
    const titles = found.map(({ title }) => title);
    yield {
      object: { ...release, kind: 'HelmRelease' },
      stored: list(titles, 3),
      removed: Math.min(...found.map(({ life }) => life.removed)),
    };
  }
}

function storedObjectAt(item: Field): { life: EndingLife; title: string }[] {
  const life = endingLifeOf(item.get('apiVersion').text() ?? '', item.get('kind').text() ?? '');
  if (!life) return [];
  const name = item.get('name').text();
  return [{ life, title: `${life.kind}${name ? ` ${name}` : ''} as ${life.apiVersion}` }];
}

function endingLifeOf(apiVersion: string, kind: string): EndingLife | undefined {
  const life = lifeOf({ apiVersion, kind });
  return life && isEnding(life) ? life : undefined;
}

function isEnding(life: ApiLife): life is EndingLife {
  return life.deprecated !== undefined && life.removed !== undefined;
}
