// Documents that no one wrote, such as the budget that an operator makes from a custom resource.
import { childOf, Field, isMapping, type Key, type Origin } from './field.ts';
import type { Place } from './source-file.ts';

class Decided {
  constructor(
    readonly by: Field,
    readonly recipe: unknown,
  ) {}
}

/** Marks a part of a recipe as decided by a written field. Findings about that part point there, unless it holds a nearer field. */
export function decidedBy(field: Field, recipe: unknown): unknown {
  return new Decided(field, recipe);
}

/** Stands in a recipe for a written field, or for the default where that is absent. */
export function withDefault(field: Field, byDefault: unknown): unknown {
  return field.isSet ? field : decidedBy(field, byDefault);
}

/**
 * Builds a document from a recipe: plain values, in which a `Field` stands for its value. What is
 * undefined is left out.
 * @param nearest The written field at which values are located that no other field decides.
 */
export function made(recipe: unknown, nearest: Field): Field {
  return new Field(valueOf(recipe), new MadeOrigin(recipe, nearest));
}

export function isMade({ origin }: Field): boolean {
  return origin instanceof MadeOrigin;
}

/** Returns the written field that decides a made one. Any other field is returned as it is. */
export function writtenFieldOf(field: Field): Field {
  return field.origin instanceof MadeOrigin ? field.origin.fieldBehind(field.path) : field;
}

class MadeOrigin implements Origin {
  constructor(
    private readonly recipe: unknown,
    private readonly nearest: Field,
  ) {}

  locate(path: readonly Key[]): Place {
    return this.fieldBehind(path).locate();
  }

  fieldBehind(path: readonly Key[]): Field {
    let { recipe, nearest } = this;
    for (let depth = 0; ; depth++) {
      while (recipe instanceof Decided) ({ by: nearest, recipe } = recipe);
      if (recipe instanceof Field) return writtenFieldOf(recipe.get(...path.slice(depth)));
      const key = path[depth];
      if (key === undefined) return writtenFieldOf(nearest);
      recipe = childOf(Array.isArray(recipe) ? recipe.filter(isPresent) : recipe, key);
    }
  }
}

function isPresent(recipe: unknown): boolean {
  if (recipe instanceof Decided) return isPresent(recipe.recipe);
  return recipe instanceof Field ? recipe.isSet : recipe !== undefined;
}

function valueOf(recipe: unknown): unknown {
  if (recipe instanceof Decided) return valueOf(recipe.recipe);
  if (recipe instanceof Field) return recipe.value;
  if (Array.isArray(recipe)) return recipe.filter(isPresent).map(valueOf);
  if (!isMapping(recipe)) return recipe;
  const present = Object.entries(recipe).filter(([, child]) => isPresent(child));
  return Object.fromEntries(present.map(([key, child]) => [key, valueOf(child)]));
}
