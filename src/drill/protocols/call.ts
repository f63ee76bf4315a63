import { systemCodeOf } from '../../base/problem.ts';
import type { Answer, Attempt, Failure, RequestSpec, Route } from './protocol.ts';

/** One request or stream in any protocol, from its start until the first thing that ends it. */
export class Call<Target> {
  readonly ended: Promise<Attempt<Target>>;
  isReused = false;
  isAnswering = false;
  /** Set by the protocol, to give up a request that has timed out or a stream that is released. */
  cancel: () => void = () => undefined;
  #route: Route<Target> | undefined;
  readonly #startedAt = performance.now();
  #openedAt: number | undefined;
  readonly #over = new AbortController();
  readonly #timer: NodeJS.Timeout;
  #resolve: (attempt: Attempt<Target>) => void = () => undefined;

  constructor(
    { timeoutSeconds }: RequestSpec,
    private readonly release: AbortSignal,
  ) {
    this.ended = new Promise((resolve) => (this.#resolve = resolve));
    this.#timer = setTimeout(() => {
      this.#end(this.#failure('no answer', true));
      this.cancel();
    }, timeoutSeconds * 1000);
  }

  get isOver(): boolean {
    return this.#over.signal.aborted;
  }

  get isStream(): boolean {
    return this.#openedAt !== undefined;
  }

  /** Names the connection that the request is about to be written to. */
  takeRoute(route: Route<Target> | undefined): void {
    this.#route = route;
    route?.connection.expectRequest();
  }

  /** Marks the call as an open stream, which no timeout ends. Its release counts as this answer. */
  hold(answer: Answer): void {
    if (this.isOver || this.isStream) return;
    this.#openedAt = performance.now();
    clearTimeout(this.#timer);
    const leave = () => {
      this.#end(answer);
      this.cancel();
    };
    if (this.release.aborted) leave();
    else this.release.addEventListener('abort', leave, { signal: this.#over.signal });
  }

  answer(answer: Answer): void {
    this.#end(answer);
  }

  fail(error: Error): void {
    const cut = this.isStream ? CUT_STREAM : 'a reply that was cut short';
    const code = systemCodeOf(error) ?? error.message;
    this.#end(this.#failure(this.isAnswering || this.isStream ? cut : code, false));
  }

  #failure(error: string, timedOut: boolean): Failure {
    const wasAnswering = this.isAnswering || this.isStream;
    return { error, timedOut, isReused: this.isReused, wasAnswering };
  }

  #end(outcome: Answer | Failure): void {
    const [route, isStream] = [this.#route, this.isStream];
    const milliseconds = (this.#openedAt ?? performance.now()) - this.#startedAt;
    clearTimeout(this.#timer);
    this.#over.abort();
    this.#resolve({ route, milliseconds, isStream, ...outcome });
  }
}

/** What the reader of a reply needs of its call. */
export type CallBeingRead = Pick<Call<never>, 'hold' | 'isStream'>;

export const NO_ENDPOINT = 'no endpoint';
export const CUT_STREAM = 'a stream that was cut';
