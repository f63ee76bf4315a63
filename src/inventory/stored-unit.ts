import type { KubeObject } from '../kube/objects/object.ts';
import { withoutGatedFields } from '../kube/versions/dropped-fields.ts';
import type { KubeVersion } from '../kube/versions/version.ts';
import type { Unit } from './unit.ts';

/** Returns the unit as the API server stores it, which is the unit itself if it loses no field. */
export function storedUnit(unit: Unit, version: KubeVersion): Unit {
  const changed = new Map<KubeObject, KubeObject>();
  for (const objects of [unit.objects, unit.previous?.values() ?? []]) {
    for (const object of objects) {
      const stored = withoutGatedFields(object, version);
      if (stored !== object) changed.set(object, stored);
    }
  }
  if (changed.size === 0) return unit;
  const storedOf = (object: KubeObject) => changed.get(object) ?? object;
  const pairs = [...(unit.previous ?? [])].map(
    ([current, earlier]) => [storedOf(current), storedOf(earlier)] as const,
  );
  return {
    ...unit,
    objects: unit.objects.map(storedOf),
    ...(unit.previous && { previous: new Map(pairs) }),
  };
}
