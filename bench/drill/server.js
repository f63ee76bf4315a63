// One service, stopped by the library that its argument names. Each gets the same delay and deadline.
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

const DELAY_MS = 3000;
const DRAIN_MS = 5000;
const WORK_MS = 20;
const probePort = Number(process.env.SEATRIAL_PROBE_PORT);

let saysClose = false;
const server = createServer((request, response) => {
  request.resume().on('end', async () => {
    await sleep(WORK_MS);
    if (saysClose) response.setHeader('Connection', 'close');
    response.end('done');
  });
});

/** For those that have no signal handling or delay of their own. */
function afterSignalAndDelay(stop) {
  process.on('SIGTERM', async () => {
    await sleep(DELAY_MS);
    await stop();
    process.exit();
  });
}

async function terminator() {
  const { createHttpTerminator } = await import('http-terminator');
  return createHttpTerminator({ server, gracefulTerminationTimeout: DRAIN_MS });
}

async function terminus(onSignal = () => {}) {
  const { createTerminus } = await import('@godaddy/terminus');
  const beforeShutdown = () => {
    onSignal();
    return sleep(DELAY_MS);
  };
  createTerminus(server, { beforeShutdown, timeout: DRAIN_MS, useExit0: true });
}

const libraries = {
  async 'seatrial-runtime'() {
    const { graceful } = await import('../../runtime/dist/index.js');
    graceful(server, { delayMs: DELAY_MS, deadlineMs: DELAY_MS + DRAIN_MS });
  },
  terminus,
  // It closes no server itself, so it gets http-terminator, which is by the same author.
  async lightship() {
    const { createLightship } = await import('lightship');
    const { terminate } = await terminator();
    const lightship = await createLightship({
      port: probePort,
      shutdownDelay: DELAY_MS,
      shutdownHandlerTimeout: DRAIN_MS,
    });
    lightship.registerShutdownHandler(terminate);
    lightship.signalReady();
  },
  async 'http-terminator'() {
    afterSignalAndDelay((await terminator()).terminate);
  },
  async 'close-with-grace'() {
    const { default: closeWithGrace } = await import('close-with-grace');
    closeWithGrace({ delay: DELAY_MS + DRAIN_MS }, async () => {
      await sleep(DELAY_MS);
      await new Promise((resolve) => server.close(resolve));
    });
  },
  async 'http-graceful-shutdown'() {
    const { default: gracefulShutdown } = await import('http-graceful-shutdown');
    gracefulShutdown(server, { preShutdown: () => sleep(DELAY_MS), timeout: DRAIN_MS });
  },
  async stoppable() {
    const { default: stoppable } = await import('stoppable');
    stoppable(server, DRAIN_MS);
    afterSignalAndDelay(() => new Promise((resolve) => server.stop(resolve)));
  },
  // Not a setting of the library: the application adds the header during the delay.
  'terminus, with your own `Connection: close`': () => terminus(() => (saysClose = true)),
};

export const LIBRARIES = Object.keys(libraries);

if (process.argv[1] === import.meta.filename) {
  await libraries[process.argv[2]]();
  server.listen(Number(process.env.PORT), '127.0.0.1');
}
