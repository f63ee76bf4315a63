import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, it, onTestFinished } from 'vitest';
import { Log } from './log.ts';
import { requestOf } from './options.ts';
import { RolloutTraffic } from './rollout-traffic.ts';
import { judge } from './traffic/judge.ts';
import { ProxiedConnection } from './traffic/proxied-connection.ts';
import type { Destination } from './traffic/traffic.ts';

const load = { request: requestOf({ drill: 'deploy' }), concurrency: undefined, rate: undefined };

const nowhere: Destination<undefined> = {
  dial: () => undefined,
  onSilentClose: () => undefined,
  judge: (attempt) => judge(attempt, { mayShed: false }),
};

it('stops waiting for a server that never answers when it is interrupted', async () => {
  const interruption = new AbortController();
  const server = createServer(() => interruption.abort(new Error('interrupted')));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = server.address();
  const socket = connect(typeof address === 'object' && address ? address.port : 0, '127.0.0.1');
  onTestFinished(() => {
    socket.destroy();
    server.close();
  });
  const hung = {
    ...nowhere,
    dial: () => ({ target: undefined, line: new ProxiedConnection(socket, 0) }),
  };
  const traffic = new RolloutTraffic(load, hung, new Log(), interruption.signal);
  await expect(traffic.tryOnce()).rejects.toThrow('interrupted');
  expect(socket.destroyed).toBe(true);
});

it('keeps the pauses of many clients short, and begins no rollout once interrupted', async () => {
  const log = new Log();
  const signal = AbortSignal.abort(new Error('interrupted'));
  const traffic = new RolloutTraffic({ ...load, concurrency: 200 }, nowhere, log, signal);
  await expect(traffic.around(() => Promise.reject(new Error('rolled')))).rejects.toThrow(
    'interrupted',
  );
  expect([...log.notes]).toEqual([]);
});
