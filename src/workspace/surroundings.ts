import { isDeepStrictEqual } from 'node:util';
import { append, getOrCreate } from '../base/collections.ts';
import type { Unit } from '../inventory/unit.ts';
import { identity, identityOf, type KubeObject, typeOf } from '../kube/objects/object.ts';
import {
  environmentAt,
  environmentSuggestedFor,
  isPartOfEnvironment,
} from '../sources/environment-name.ts';
import type { Surroundings } from '../sources/source.ts';

interface Placed {
  readonly object: KubeObject;
  readonly unit: Unit;
}

/** The objects that have been rendered so far. It indexes a type only when that is asked for. */
export class Rendered {
  readonly #byType = new Map<string, Placed[]>();
  readonly #byIdentity = new Map<unknown, Placed[]>();

  constructor(private readonly units: readonly Unit[]) {}

  named(type: string, namespace: string, name: string): readonly Placed[] {
    this.ofType(type);
    return this.#byIdentity.get(identity(type, namespace, name)) ?? [];
  }

  ofType(type: string): readonly Placed[] {
    return getOrCreate(this.#byType, type, () => {
      const placed = this.units.flatMap((unit) =>
        unit.objects
          .filter((object) => typeOf(object) === type)
          .map((object) => ({ object, unit })),
      );
      for (const each of placed) append(this.#byIdentity, identityOf(each.object), each);
      return placed;
    });
  }
}

/** Answers what a source asks about one object's surroundings, and remembers the questions. */
export class RecordedSurroundings implements Surroundings {
  readonly #answers: {
    ask: (rendered: Rendered) => readonly KubeObject[];
    answer: readonly KubeObject[];
  }[] = [];
  #environment: string | undefined;
  /** The namespaces in which an object was looked for in vain. */
  readonly searchedInVain = new Set<string>();

  constructor(
    private readonly object: KubeObject,
    readonly unit: Unit,
    private readonly rendered: Rendered,
  ) {}

  get environment(): string {
    return (this.#environment ??= environmentAt(this.object, this.unit));
  }

  find(type: string, namespace: string, name: string): KubeObject | undefined {
    const [found] = this.#record((all) => this.#nearest(all.named(type, namespace, name)));
    if (!found) this.searchedInVain.add(namespace);
    return found;
  }

  /** Every object that was in an answer. */
  get found(): KubeObject[] {
    return this.#answers.flatMap(({ answer }) => answer);
  }

  ofType(type: string, isWanted?: (object: KubeObject) => boolean): readonly KubeObject[] {
    return this.#record((rendered) =>
      this.#nearest(rendered.ofType(type).filter(({ object }) => isWanted?.(object) ?? true)),
    );
  }

  /** Whether some question would have another answer now. */
  isOutdatedBy(rendered: Rendered): boolean {
    return this.#answers.some(({ ask, answer }) => {
      const now = ask(rendered);
      // The same object turns up again once its file is deployed, which is no reason to render anew.
      return (
        now.length !== answer.length ||
        now.some(({ field }, at) => !isDeepStrictEqual(field.value, answer[at]?.field.value))
      );
    });
  }

  #record(ask: (rendered: Rendered) => readonly KubeObject[]): readonly KubeObject[] {
    const answer = ask(this.rendered);
    this.#answers.push({ ask, answer });
    return answer;
  }

  #nearest(candidates: readonly Placed[]): KubeObject[] {
    const nearest = new Map<unknown, { object: KubeObject; distance: number }>();
    for (const candidate of candidates) {
      const distance = this.#distanceTo(candidate);
      const key = identityOf(candidate.object);
      if (distance < (nearest.get(key)?.distance ?? Infinity))
        nearest.set(key, { object: candidate.object, distance });
    }
    return [...nearest.values()].map(({ object }) => object);
  }

  #distanceTo({ object, unit }: Placed): number {
    // The loose files of several clusters can be one unit, so the environment counts first.
    const isSameEnvironment = environmentAt(object, unit) === this.environment;
    if (isSameEnvironment) return unit === this.unit ? 0 : 1;
    if (unit.environment !== undefined) return Infinity;
    const suggested = environmentSuggestedFor(object, unit);
    if (suggested !== undefined && !isPartOfEnvironment(this.environment, suggested))
      return Infinity;
    return unit === this.unit ? 2 : 3;
  }
}
