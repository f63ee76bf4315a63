import { LIMITS } from './limits.ts';

/** Limits what one file includes. A few files that each include the next twice make millions. */
export class Inclusions {
  #files = 0;
  #bytes = 0;
  /** Describes the first limit that was passed, as a phrase to follow the outermost file's name. */
  exceededLimit: string | undefined;

  /** Counts one more file, `depth` levels below the outermost. Returns whether it may be read. */
  admits(depth: number, bytes = 0, name?: string): boolean {
    if (this.exceededLimit !== undefined) return false;
    this.#files++;
    this.#bytes += bytes;
    if (depth > LIMITS.includeDepth)
      this.exceededLimit = `includes others more deeply than the limit of ${LIMITS.includeDepth} levels`;
    else if (this.#files > LIMITS.includedFiles)
      this.exceededLimit = `includes more than the limit of ${LIMITS.includedFiles} others`;
    else if (this.#bytes > LIMITS.includedBytes)
      this.exceededLimit = `includes more than the limit of ${LIMITS.includedBytes / 2 ** 20} MiB`;
    if (this.exceededLimit !== undefined && name !== undefined)
      this.exceededLimit += `, at ${name}`;
    return this.exceededLimit === undefined;
  }
}
