import { imageMarks, mayBeStoppedByHook, subjectOf } from '../containers.ts';
import { defineRule, mark } from '../rule.ts';
import { applicationsIn, isFirstProcess, isLeftToInit, mayGetSignal } from './applications.ts';

export const noSignalHandler = defineRule({
  id: 'no-signal-handler',
  operation: 'deploy',
  stake: 'requests',
  scope: 'application',
  needs: ['image', 'source'],
  breaks: 'pod-stops',
  severities: ['warning'],
  what: 'An entry point and the files that it imports handle no SIGTERM, or only log it, and use no known shutdown library. Under an init such as tini, which is there to let the signal end the process, it is `abrupt-shutdown` advice instead.',
  why: 'As PID 1, a process ignores a signal that it has no handler for: each pod runs on for the whole grace period, and is then killed with its connections open. As any other PID, and in Go, Ruby, .NET before 10 or the JVM also as PID 1, it dies in the middle of its requests.',
  example: `
  # Dockerfile
  FROM node:22-slim
  COPY server.js .
  CMD ["node", "server.js"]
  # server.js
  const server = require('node:http').createServer().listen(8080);
+ process.on('SIGTERM', () => server.close());`,
  fix: {
    note: 'Closing the server is the least that works. `abrupt-shutdown` says what loses no request.',
  },

  *check({ images }) {
    for (const application of applicationsIn(images)) {
      const { inspected, chain, handler } = application;
      const { isHandled, ignoresAt } = handler;
      if (isHandled || isLeftToInit(application) || mayBeStoppedByHook(inspected)) continue;
      const signal = `SIG${chain.signal?.value ?? 'TERM'}`;
      const isPid1 = isFirstProcess(application);
      const [ignores, dies] = mayGetSignal(application)
        ? ['ignores', 'dies']
        : ['would ignore', 'would die'];
      const isWorker = handler.takesJobs && !handler.listens;
      const state = isWorker ? 'in the middle of a job' : 'with its connections open';
      const consequence =
        (isPid1 && !handler.runtimeExits) || ignoresAt
          ? `${ignores} ${signal}, and is killed ${state} when the grace period ends`
          : `${dies} of ${signal} in the middle of its work`;
      yield {
        severity: 'warning',
        object: inspected.object,
        message: `The ${application.runtime} process in ${subjectOf(inspected)} ${consequence}.`,
        marks: [
          ignoresAt
            ? mark(ignoresAt, `takes ${signal}, and stops nothing`)
            : mark(handler.at, `neither this file nor its imports handle ${signal}`),
          mark(chain.end.at, isPid1 ? 'starts it as PID 1' : 'starts it'),
          ...imageMarks(inspected),
        ],
        help: `handle ${signal}: ${handler.help}`,
      };
    }
  },
});
