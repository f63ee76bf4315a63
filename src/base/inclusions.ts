import { LIMITS } from './limits.ts';

/** Counts what one file pulls in. A few files that each include the next twice are millions of readings. */
export class Inclusions {
  #files = 0;
  #bytes = 0;
  /** The first limit that was passed, in words that follow the name of the outermost file. */
  excess: string | undefined;

  /** Whether one more may be read, so many levels below the outermost. */
  admits(depth: number, bytes = 0, name?: string): boolean {
    if (this.excess !== undefined) return false;
    this.#files++;
    this.#bytes += bytes;
    if (depth > LIMITS.includeDepth)
      this.excess ??= `includes others more deeply than the limit of ${LIMITS.includeDepth} levels`;
    if (this.#files > LIMITS.includedFiles)
      this.excess ??= `includes more than the limit of ${LIMITS.includedFiles} others`;
    if (this.#bytes > LIMITS.includedBytes)
      this.excess ??= `includes more than the limit of ${LIMITS.includedBytes / 2 ** 20} MiB`;
    if (this.excess !== undefined && name !== undefined) this.excess += `, at ${name}`;
    return this.excess === undefined;
  }
}
