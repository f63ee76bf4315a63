import type { Cel } from './syntax.ts';

export function isPercent(portion: Cel): Cel {
  return `type(${portion}) == string`;
}

/** Returns the number in a portion such as `3` or `"25%"`. */
export function amountOf(portion: Cel): Cel {
  return `int(string(${portion}).replace('%', ''))`;
}

/**
 * Mirrors `resolvePortion` in kube/objects/portion.ts. The total is cast because Kyverno's CLI
 * reads it as a double, which CEL will not multiply by an int.
 */
export function resolved(portion: Cel, total: Cel, rounding: 'up' | 'down'): Cel {
  const share = `(${amountOf(portion)} * int(${total})${rounding === 'up' ? ' + 99' : ''}) / 100`;
  return `(${isPercent(portion)} ? ${share} : ${portion})`;
}
