export interface Load {
  readonly url: string;
  /** How many clients keep their connection, and how many make a new one for each request. */
  readonly keepAlive: number;
  readonly fresh: number;
  /** Between a client's answer and its next request. */
  readonly pauseMs: number;
  readonly timeoutMs: number;
  /** When the clients stop if nobody has told them to. The default is three minutes. */
  readonly giveUpMs?: number;
}

/** How many requests ended in each status, or each error code. */
export type Outcomes = Record<string, number>;

/**
 * Posts with no retries until the folder holds `stop`, and prints the outcomes. `flowing` there says
 * how many requests have ended, at least. Its source is run by another
 * Node inside the cluster's network, so it can use nothing from outside itself.
 */
export async function sendTraffic(load: Load, folder: string): Promise<void> {
  const { existsSync, writeFileSync } = process.getBuiltinModule('node:fs');
  const { Agent, request } = process.getBuiltinModule('node:http');
  const { setTimeout: sleep } = process.getBuiltinModule('node:timers/promises');
  const outcomes: Outcomes = {};
  const giveUpAt = Date.now() + (load.giveUpMs ?? 180_000);
  let ended = 0;

  async function client(keepAlive: boolean) {
    const agent = new Agent({ keepAlive });
    while (!existsSync(`${folder}/stop`) && Date.now() < giveUpAt) {
      const outcome = await new Promise<string>((resolve) => {
        const fail = ({ code }: NodeJS.ErrnoException) =>
          resolve(code === 'ABORT_ERR' ? 'timeout' : String(code));
        const signal = AbortSignal.timeout(load.timeoutMs);
        request(load.url, { method: 'POST', agent, signal }, (response) => {
          response.on('end', () => resolve(String(response.statusCode)));
          response.on('error', fail).resume();
        })
          .on('error', fail)
          .end('an order');
      });
      if (ended++ % 1000 === 0) writeFileSync(`${folder}/flowing`, String(ended));
      outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
      await sleep(load.pauseMs);
    }
    agent.destroy();
  }

  const clients = load.keepAlive + load.fresh;
  await Promise.all(Array.from({ length: clients }, (_, index) => client(index < load.keepAlive)));
  // Traffic that ended early would make the rest of the test look free of loss.
  if (!existsSync(`${folder}/stop`)) throw new Error('The traffic gave up before it was stopped.');
  console.log(JSON.stringify(outcomes));
}
