/** Bounds on input, far above real use, so that a hostile file is refused instead of run out on. */
export const LIMITS = {
  fileBytes: 256 * 2 ** 20,
  nestingDepth: 256,
  /** Values that one document may gain by expanding aliases. */
  aliasedValues: 500_000,
  programSeconds: 120,
} as const;
