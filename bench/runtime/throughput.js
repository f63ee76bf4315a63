// Compares the requests a second of a server with and without seatrial-runtime.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const [CONNECTIONS, ROUNDS, ROUND_MS] = [50, 60, 250];
const REQUEST = 'GET / HTTP/1.1\r\nHost: bench\r\n\r\n';

/** Raw sockets cost the client less than the server spends, so it is the server that is measured. */
async function start(kind) {
  const child = fork(new URL('server.cjs', import.meta.url), [kind]);
  const [port] = await once(child, 'message');
  const sockets = Array.from({ length: CONNECTIONS }, () =>
    connect({ port, host: '127.0.0.1', noDelay: true }),
  );
  let [answered, isRunning] = [0, false];
  for (const socket of sockets) {
    socket
      .on('error', () => {})
      .on('data', () => {
        answered++;
        if (isRunning) socket.write(REQUEST);
      });
  }
  async function round() {
    [answered, isRunning] = [0, true];
    const began = performance.now();
    for (const socket of sockets) socket.write(REQUEST);
    await sleep(ROUND_MS);
    const rate = (answered / (performance.now() - began)) * 1000;
    isRunning = false;
    await sleep(20);
    return rate;
  }
  return { round, stop: () => child.kill('SIGKILL') };
}

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

// Short rounds in turn, so that whatever else the machine does slows both alike.
const [bare, runtime] = [await start('bare'), await start('runtime')];
const rounds = [];
for (let round = 0; round < ROUNDS; round++)
  rounds.push([await bare.round(), await runtime.round()]);
bare.stop();
runtime.stop();
const warm = rounds.slice(ROUNDS / 6);
const share = median(warm.map(([without, withIt]) => withIt / without));
console.log(
  `seatrial-runtime: ${(share * 100).toFixed(1)}% of bare node:http's ${median(warm.map(([rate]) => rate)).toFixed(0)} requests a second`,
);
