import { LIMITS } from './limits.ts';

/** Limits what one file includes. A few files that each include the next twice make millions. */
export class Inclusions {
  #files = 0;
  #bytes = 0;
  /** Describes the first limit that was passed, as a phrase to follow the outermost file's name. */
  excess: string | undefined;

  /** Counts one more file, `depth` levels below the outermost. Returns whether it may be read. */
  admits(depth: number, bytes = 0, name?: string): boolean {
    if (this.excess !== undefined) return false;
    this.#files++;
    this.#bytes += bytes;
    if (depth > LIMITS.includeDepth)
      this.excess = `includes others more deeply than the limit of ${LIMITS.includeDepth} levels`;
    else if (this.#files > LIMITS.includedFiles)
      this.excess = `includes more than the limit of ${LIMITS.includedFiles} others`;
    else if (this.#bytes > LIMITS.includedBytes)
      this.excess = `includes more than the limit of ${LIMITS.includedBytes / 2 ** 20} MiB`;
    if (this.excess !== undefined && name !== undefined) this.excess += `, at ${name}`;
    return this.excess === undefined;
  }
}
