import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, it, onTestFinished } from 'vitest';
import { Log } from '../log.ts';
import { classify } from '../traffic/classify.ts';
import { loadOf } from '../traffic/load.ts';
import { ProxiedConnection } from '../traffic/proxied-connection.ts';
import type { Destination } from '../traffic/trial.ts';
import { rollUnderTraffic } from './rollout-traffic.ts';

const load = await loadOf({ drill: 'deploy' });

const nowhere: Destination<undefined> = {
  dial: () => undefined,
  keepsSendingTo: () => true,
  onSilentClose: () => undefined,
  classify: (attempt) => classify(attempt, { mayShed: false }),
};

const roll = () => Promise.reject(new Error('rolled'));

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
    dial: () => ({
      target: undefined,
      connection: new ProxiedConnection(Promise.resolve(socket), 0),
    }),
  };
  const rollout = { log: new Log(), signal: interruption.signal, prepare: () => undefined, roll };
  await expect(rollUnderTraffic(load, hung, rollout)).rejects.toThrow('interrupted');
  await once(socket, 'close');
});

it('keeps the pauses of many clients short, and begins no rollout once interrupted', async () => {
  const log = new Log();
  const interruption = new AbortController();
  const prepare = () => interruption.abort(new Error('interrupted'));
  const protocol = {
    name: 'http',
    open: () => ({ send: async () => ({ status: 200, milliseconds: 1 }), close() {} }),
  };
  const rollout = { log, signal: interruption.signal, prepare, roll };
  await expect(
    rollUnderTraffic({ ...load, protocols: [protocol], concurrency: 200 }, nowhere, rollout),
  ).rejects.toThrow('interrupted');
  expect([...log.notes]).toEqual([]);
});
