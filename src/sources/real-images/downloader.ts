import { spawn } from 'node:child_process';
import { closeSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { sum } from '../../base/collections.ts';
import { statOf } from '../../base/paths.ts';
import { systemCodeOf } from '../../base/problem.ts';
import { withCacheWorkFolder } from '../repositories/cache.ts';
import { secondsAllowed } from '../repositories/downloads.ts';
import { causeOf } from '../repositories/failures.ts';
import { ImageFailure, pastLimit } from './failures.ts';

export class MissingProgram extends ImageFailure {}

export interface Download {
  readonly program: string;
  readonly args: readonly string[];
  readonly registry: string;
  /** How much the program may print and write. Without it, a manifest or the like is expected. */
  readonly bytes?: number;
}

const MOST_AT_ONCE = 4;
const DOCUMENT_BYTES = 4 * 2 ** 20;
/** A layer gets this many times as long as a manifest. */
const LAYER_PATIENCE = 10;
const WATCH_MILLISECONDS = 200;
const OUTPUT = 'output';

const REASONS = {
  refused: 'the registry refused access; log in with the program that pulls',
  unreachable: 'the registry could not be reached',
  absent: 'the registry has no such image',
};

/** Runs the user's programs against registries. What they say is never quoted, since it may hold a token. */
export class Downloader {
  readonly #limit = pLimit(MOST_AT_ONCE);
  readonly #silent = new Map<string, ImageFailure>();

  /** @throws ImageFailure */
  document(download: Download): Promise<Buffer> {
    return this.run(download, async (output) => readFileSync(output));
  }

  /**
   * @param use Gets the file with the program's output, and the folder that it ran in. Both are then removed.
   * @throws ImageFailure
   */
  run<Result>(
    download: Download,
    use: (output: string, folder: string) => Promise<Result>,
  ): Promise<Result> {
    return this.#limit(() =>
      withCacheWorkFolder(async (folder) => {
        const failure = this.#silent.get(download.registry) ?? (await this.#run(download, folder));
        if (failure) throw failure;
        return use(join(folder, OUTPUT), folder);
      }),
    );
  }

  #run({ program, args, registry, bytes }: Download, cwd: string) {
    const seconds = secondsAllowed() * (bytes === undefined ? 1 : LAYER_PATIENCE);
    const most = bytes ?? DOCUMENT_BYTES;
    const excess = () =>
      bytesIn(cwd) > most ? pastLimit('the registry sent', Math.ceil(most)) : undefined;
    const output = openSync(join(cwd, OUTPUT), 'w');
    const child = spawn(program, args, { cwd, stdio: ['ignore', output, 'pipe'] });
    closeSync(output);
    let complaint = '';
    child.stderr?.on('data', (chunk) => (complaint = `${complaint}${chunk}`.slice(-8192)));
    return new Promise<ImageFailure | undefined>((resolve) => {
      let stopped: ImageFailure | undefined;
      const stop = (failure: ImageFailure | undefined) => {
        if (!(stopped ??= failure)) return;
        child.kill('SIGKILL');
        // A credential helper that the program started may keep the pipe open.
        child.stderr?.destroy();
      };
      const watch = setInterval(() => stop(excess()), WATCH_MILLISECONDS);
      const deadline = setTimeout(() => {
        const failure = new ImageFailure(
          `the registry did not answer within the limit of ${seconds} s (SEATRIAL_FETCH_SECONDS)`,
        );
        if (bytes === undefined) this.#silent.set(registry, failure);
        stop(failure);
      }, seconds * 1000);
      const end = (failure: ImageFailure | undefined) => {
        clearInterval(watch);
        clearTimeout(deadline);
        resolve(failure);
      };
      child.on('error', (error) =>
        end(
          systemCodeOf(error) === 'ENOENT'
            ? new MissingProgram(`${program} is not on PATH`)
            : new ImageFailure(`${program} could not be started`),
        ),
      );
      child.on('close', (code) =>
        end(stopped ?? (code === 0 ? excess() : failureOf(program, complaint))),
      );
    });
  }
}

function bytesIn(folder: string): number {
  try {
    const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
    const files = names.flatMap((name) => statOf(join(folder, name)) ?? []);
    return sum(files.map((stats) => (stats.isFile() ? stats.size : 0)));
  } catch {
    // The program has renamed something meanwhile, and the next look will count it.
    return 0;
  }
}

function failureOf(program: string, complaint: string): ImageFailure {
  // An address or the name of an image may by chance hold one of the words that tell the cause.
  const words = complaint.replaceAll(/\S*[/@]\S*/g, '…');
  if (/toomanyrequests|too many requests/i.test(words))
    return new ImageFailure('the registry limits how often it may be asked');
  if (/(docker|podman) (daemon|api|socket)/i.test(words))
    return new ImageFailure(`${program} could not reach its daemon`);
  const cause = /(manifest|name|blob)[ _]unknown/i.test(words) ? 'absent' : causeOf(words);
  return new ImageFailure(
    cause ? REASONS[cause] : `${program} failed; try it on the image yourself`,
  );
}
