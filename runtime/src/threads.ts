// Signals reach only the main thread, which has the threads that serve stop, and waits for them.
import { setTimeout as sleep } from 'node:timers/promises';
import { BroadcastChannel, isMainThread, threadId } from 'node:worker_threads';
import type { Options } from './options.ts';
import { Reports } from './reports.ts';
import { sharedInstance } from './shared-instance.ts';

const NAME = 'seatrial-runtime';
const POLL_MS = 25;
/** How long a thread's first `listen` waits for a main thread that is busy. */
const ANNOUNCE_MS = 1000;

type Message =
  | { readonly type: 'about-to-serve'; readonly heard: Int32Array }
  | { readonly type: 'vitals'; readonly id: number; readonly vitals: number[] }
  | { readonly type: 'stopped'; readonly id: number; readonly isClean: boolean }
  | { readonly type: 'exited'; readonly id: number }
  | { readonly type: 'stop'; readonly waits: Options }
  | { readonly type: 'release' };

/** One thread's end of the talk between the main thread and those that serve. */
export class Threads {
  readonly reports = new Reports<number>();
  /** Called in the main thread when it first hears of a server in another. */
  onServer: (() => void) | undefined;
  readonly #stopped = new Set<number>();
  #channel: BroadcastChannel | undefined;
  #onStop: ((waits: Options) => Promise<boolean>) | undefined;
  #hasAnnounced = false;
  #isStopping = false;
  #isClean = true;

  constructor() {
    process.on('worker', (worker) => {
      const exited = { type: 'exited', id: worker.threadId } as const;
      this.open();
      // A thread that is terminated cannot say so itself. A channel does not hear its own messages,
      // so a second one puts the news in line behind that thread's last reports.
      worker.on('exit', () => {
        const channel = new BroadcastChannel(NAME);
        post(channel, exited);
        channel.close();
      });
    });
  }

  /** How many threads serve, and have not finished stopping. */
  get unfinished(): number {
    return [...this.reports.latest.keys()].filter((id) => !this.#stopped.has(id)).length;
  }

  open(): BroadcastChannel {
    if (this.#channel) return this.#channel;
    this.#channel = new BroadcastChannel(NAME);
    // oxlint-disable-next-line unicorn/prefer-add-event-listener -- Node 20's types have no other way
    this.#channel.onmessage = (event) => this.#receive(Reflect.get(Object(event), 'data'));
    this.#channel.unref();
    return this.#channel;
  }

  /** Blocks until the main thread handles the stop signal, which would otherwise cut the first requests. */
  announce(): void {
    if (this.#hasAnnounced) return;
    this.#hasAnnounced = true;
    const heard = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    this.#post({ type: 'about-to-serve', heard });
    Atomics.wait(heard, 0, 0, ANNOUNCE_MS);
  }

  report(vitals: number[]): void {
    this.#post({ type: 'vitals', id: threadId, vitals });
  }

  /** @param onStop Stops this worker thread's servers, and returns whether nothing was lost. */
  obey(onStop: (waits: Options) => Promise<boolean>): void {
    this.#onStop = onStop;
    process.on('exit', () => this.#post({ type: 'exited', id: threadId }));
  }

  /** Stops the threads that serve, and returns whether all of them stopped cleanly. */
  async stop(waits: Options, outOfTime: AbortSignal): Promise<boolean> {
    this.#isStopping = true;
    // The signal may have overtaken the first report of a thread.
    await sleep(POLL_MS);
    while (this.unfinished > 0 && !outOfTime.aborted) {
      this.#post({ type: 'stop', waits });
      await sleep(POLL_MS);
    }
    return this.#isClean && this.unfinished === 0;
  }

  /** Lets the threads that have stopped end, once they have nothing else to do. */
  release(): void {
    this.#post({ type: 'release' });
  }

  #post(message: Message): void {
    post(this.open(), message);
  }

  #receive(message: Message): void {
    if (isMainThread) this.#hearFromThread(message);
    else if (message.type === 'release') this.open().unref();
    else if (message.type === 'stop') void this.#stopOwnServers(message.waits);
  }

  #hearFromThread(message: Message): void {
    if (message.type === 'about-to-serve' || message.type === 'vitals') {
      this.onServer?.();
      this.onServer = undefined;
    }
    if (message.type === 'about-to-serve') {
      Atomics.store(message.heard, 0, 1);
      Atomics.notify(message.heard, 0);
    } else if (message.type === 'vitals') {
      this.reports.latest.set(message.id, message.vitals);
    } else if (message.type === 'stopped') {
      this.#stopped.add(message.id);
      this.#isClean &&= message.isClean;
    } else if (message.type === 'exited' && this.reports.latest.has(message.id)) {
      if (this.#isStopping && !this.#stopped.has(message.id)) this.#isClean = false;
      this.reports.forget(message.id);
    }
  }

  async #stopOwnServers(waits: Options): Promise<void> {
    if (!this.#onStop || this.#isStopping) return;
    this.#isStopping = true;
    // The application may take the end of a thread for a crash, and start another or exit.
    this.open().ref();
    this.#post({ type: 'stopped', id: threadId, isClean: await this.#onStop(waits) });
  }
}

function post(channel: BroadcastChannel, message: Message): void {
  // oxlint-disable-next-line unicorn/require-post-message-target-origin -- a channel has no origin
  channel.postMessage(message);
}

export const threads = () => sharedInstance('threads', () => new Threads());
