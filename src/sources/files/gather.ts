import { getOrCreate } from '../../base/collections.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import type { Link, LinkedObject } from './links.ts';
import { differ, rolesOf } from './rivals.ts';
import type { ManifestFile, SetUp } from './set-ups.ts';

/**
 * Returns some objects of a set-up, with the objects of other set-ups that they are linked to. Where
 * rivals compete for a role, the one whose path is most like the set-up's is taken.
 */
export function objectsLinkedTo(seeds: readonly LinkedObject[], setUp: SetUp): Set<LinkedObject> {
  const members = new Set(seeds);
  const isSeed = new Set(seeds);
  const hasWorkload = seeds.some(({ isWorkload }) => isWorkload);
  const files = new CompatibleFiles(setUp.files);
  const words = new Set(wordsIn(setUp.path));
  const likeness = ({ file }: LinkedObject) =>
    wordsIn(file.path).filter((word) => words.has(word)).length;
  /** The members that were only taken because they point at another. */
  const attached = new Set<LinkedObject>();

  function mayJoin(other: LinkedObject, { isAcross }: Link): boolean {
    if (other.setUp === setUp || setUp.above.includes(other.setUp)) return true;
    if (other.setUp.above.includes(setUp)) return false;
    if (other.isWorkload) return isAcross && !hasWorkload;
    return isAcross || (other.setUp.isFile && !other.setUp.hasRivalWorkload);
  }

  for (const member of members) {
    // An Ingress that routes to one member does not bring in all its other backends, and neither does
    // a ConfigMap that one member uses bring in all its other users.
    const links = [
      ...member.outgoing.filter(({ isBySelector }) => isBySelector || !attached.has(member)),
      ...member.incoming.filter(
        ({ from }) => !from.isWorkload || member.isWorkload || isSeed.has(member),
      ),
    ];
    const candidates = links
      .map((link) => ({ link, other: link.from === member ? link.to : link.from }))
      .filter(({ link, other }) => !members.has(other) && mayJoin(other, link))
      .map((each) => ({ ...each, likeness: likeness(each.other) }))
      .toSorted((a, b) => b.likeness - a.likeness);
    for (const { link, other } of candidates) {
      if (members.has(other)) continue;
      if (!setUp.above.includes(other.setUp) && !files.admit(other.file)) continue;
      members.add(other);
      if (link.from === other && !other.isWorkload) attached.add(other);
    }
  }
  return members;
}

function wordsIn(path: string): string[] {
  return path.split(/[^\p{L}\p{N}]+/u);
}

/** A growing set of files that can be applied together. */
class CompatibleFiles {
  readonly #byRole = new Map<string, KubeObject>();
  readonly #answers = new Map<ManifestFile, boolean>();

  constructor(files: readonly ManifestFile[]) {
    for (const file of files) this.admit(file);
  }

  admit(file: ManifestFile): boolean {
    return getOrCreate(this.#answers, file, () => {
      const claims = file.objects.flatMap((object) =>
        rolesOf(object).map((role) => ({ role, object })),
      );
      if (claims.some(({ role, object }) => differ(this.#byRole.get(role) ?? object, object)))
        return false;
      for (const { role, object } of claims) this.#byRole.set(role, object);
      return true;
    });
  }
}
