/** The number of trials is chosen to simulate about `pods` pods in all, and is at most `most`. */
const TRIALS = { pods: 12_000, most: 24, mostIfLuckMatters: 240 };

/** Trouble always gets a second trial, in which the autoscalers that no input shows may act. */
export function trialCountFor(pods: number, hasTrouble: boolean): number {
  return Math.max(hasTrouble ? 2 : 1, Math.min(TRIALS.most, Math.floor(TRIALS.pods / (pods + 1))));
}

/**
 * Returns how many trials to run in all once the first have shown that luck matters. An ending that
 * one run in fifty has is missed by 24 trials more often than not, and by 240 once in a hundred.
 * @param objects The number of pods and nodes.
 */
export function widerTrialCountFor(objects: number): number {
  return Math.min(TRIALS.mostIfLuckMatters, Math.floor(TRIALS.pods / (objects + 1)));
}
