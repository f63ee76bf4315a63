/** A drill's figures vary from run to run, so more digits would only claim too much. */
export function roundToTenth(value: number): number {
  return Math.round(value * 10) / 10;
}
