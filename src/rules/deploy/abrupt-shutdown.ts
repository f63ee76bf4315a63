import { imageMarks, mayBeStoppedByHook, nodeServersIn, subjectOf } from '../insides.ts';
import { mark, type Rule } from '../rule.ts';
import { GRACEFUL_STEPS, isLeftToInit, isReached } from './node-shutdown.ts';

export const abruptShutdown: Rule = {
  id: 'abrupt-shutdown',
  operation: 'deploy',
  severities: ['warning', 'advice'],
  what: "A Node server's signal handler exits at once. It is advice if the handler closes the server without first retiring kept-alive connections, or if there is none and an init lets the signal end the process.",
  why: 'Exiting cuts every request in flight. `server.close()` waits for those, but destroys idle connections just as their clients reuse them, and a preStop sleep does not help: open connections outlive the endpoint. Only `Connection: close` moves clients away without loss.',
  example: `
  # Dockerfile
  FROM node:22-slim
  COPY server.js .
  CMD ["node", "server.js"]
  # server.js
  const server = require('node:http').createServer().listen(8080);
  process.on('SIGTERM', () => {
-   process.exit(0);
+   server.prependListener('request', (_, response) => response.setHeader('Connection', 'close'));
+   setTimeout(() => server.close(), 5000);
  });`,
  fix: {
    note: 'The delay must be longer than the time that proxies take to learn that the pod is stopping.',
  },

  *check({ images }) {
    for (const server of nodeServersIn(images)) {
      const { inside, shutdown } = server;
      if (!shutdown.listens || !isReached(server) || mayBeStoppedByHook(inside)) continue;
      const { exitsAt, closesAt, retiresConnections, speaksHttp } = shutdown;
      const common = { object: inside.object, help: `on the signal, ${GRACEFUL_STEPS}` };
      const cutsRequests = `When ${subjectOf(inside)} is stopped, it exits in the middle of its requests.`;
      if (exitsAt) {
        yield {
          ...common,
          severity: 'warning',
          message: cutsRequests,
          marks: [mark(exitsAt, 'runs as soon as the signal arrives'), ...imageMarks(inside)],
        };
      } else if (isLeftToInit(server)) {
        yield {
          ...common,
          severity: 'advice',
          message: cutsRequests,
          marks: [
            mark(shutdown.at, 'has no handler, so the signal ends it at once'),
            ...imageMarks(inside),
          ],
        };
      } else if (closesAt && speaksHttp && !retiresConnections) {
        yield {
          ...common,
          severity: 'advice',
          message: `When ${subjectOf(inside)} is stopped, clients that reuse a connection just then are reset.`,
          marks: [
            mark(closesAt, 'closes kept-alive connections without notice'),
            ...imageMarks(inside),
          ],
        };
      }
    }
  },
};
