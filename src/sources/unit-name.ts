// A unit's name is all that results, baselines and histories store of it, so its parts are read back from it.

/** The label is the last pair of brackets, which may hold a pair of its own, as `values (1).yaml` does. */
const LABELLED = /^(.*) \(((?:[^()]|\([^()]*\))*)\)$/;

/** Names one of the several units that a path can give, as in "charts/web (values-prod.yaml)". */
export function unitNameOf(path: string, label: string | undefined): string {
  return label === undefined ? path : `${path} (${label})`;
}

/** Undoes `unitNameOf`. A folder whose own name ends in brackets reads as labelled too. */
export function parseUnitName(name: string): { path: string; label: string | undefined } {
  const [, path = name, label] = LABELLED.exec(name) ?? [];
  return { path, label };
}
