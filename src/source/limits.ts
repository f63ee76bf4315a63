/** Bounds on input, far above real use, so that a hostile file is refused instead of run out on. */
export const LIMITS = {
  fileBytes: 256 * 2 ** 20,
  nestingDepth: 256,
  /** Values that one document may gain by expanding aliases. */
  aliasedValues: 500_000,
  programSeconds: 120,
} as const;

/** Whether a value is nested so deeply that walking it could overflow the stack. */
export function isTooDeep(value: unknown, levelsLeft: number = LIMITS.nestingDepth): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levelsLeft === 0 || Object.values(value).some((child) => isTooDeep(child, levelsLeft - 1));
}
