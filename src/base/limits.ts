/** Bounds on input, far above real use, so that a hostile file is refused instead of run out on. */
export const LIMITS = {
  fileBytes: 256 * 2 ** 20,
  nestingDepth: 256,
  /** Values that one document may gain by expanding aliases. */
  aliasedValues: 500_000,
  /** For what one server's settings, script, chart or overlay includes, however far down. */
  includeDepth: 32,
  includedFiles: 1000,
  includedBytes: 2 * 2 ** 20,
  programSeconds: 120,
} as const;

export const TOO_LARGE = `it is larger than the limit of ${LIMITS.fileBytes / 2 ** 20} MiB`;

/** Whether a value is nested so deeply that walking it could overflow the stack. */
export function isTooDeep(value: unknown, levelsLeft: number = LIMITS.nestingDepth): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levelsLeft === 0 || Object.values(value).some((child) => isTooDeep(child, levelsLeft - 1));
}
