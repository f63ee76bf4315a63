import { imageMarks, mayBeStoppedByHook, subjectOf } from '../containers.ts';
import { defineRule, mark } from '../rule.ts';
import { applicationsIn, isLeftToInit, isReached } from './applications.ts';

export const abruptShutdown = defineRule({
  id: 'abrupt-shutdown',
  operation: 'deploy',
  scope: 'node',
  needs: ['image'],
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
    for (const application of applicationsIn(images)) {
      const { inside, handler } = application;
      if (!handler.listens || !isReached(application) || mayBeStoppedByHook(inside)) continue;
      const { exitsAt, closesAt, retiresConnections, speaksHttp } = handler;
      const common = { object: inside.object, help: `on the signal, ${handler.remedy}` };
      const cutsRequests = `When ${subjectOf(inside)} is stopped, it exits in the middle of its requests.`;
      if (exitsAt) {
        yield {
          ...common,
          severity: 'warning',
          message: cutsRequests,
          marks: [mark(exitsAt, 'runs as soon as the signal arrives'), ...imageMarks(inside)],
        };
      } else if (isLeftToInit(application)) {
        yield {
          ...common,
          severity: 'advice',
          message: cutsRequests,
          marks: [
            mark(handler.at, 'has no handler, so the signal ends it at once'),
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
});
