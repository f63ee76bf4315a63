import { secondsIn } from '../../image/servers/server.ts';
import { isKnown } from '../../image/text.ts';
import {
  deliveryIn,
  hookCommandsOf,
  imageMarks,
  mayBeStoppedByHook,
  subjectOf,
} from '../insides.ts';
import { mark, type Rule } from '../rule.ts';

export const wrongStopSignal: Rule = {
  id: 'wrong-stop-signal',
  operation: 'deploy',
  severities: ['warning'],
  what: 'nginx or php-fpm is stopped with another signal than SIGQUIT, or php-fpm has no `process_control_timeout`. A preStop hook that stops the server itself settles the signal.',
  why: 'Both take SIGTERM as an order to stop at once, and finish their requests only on SIGQUIT. The official images set that, but packages and supervisord do not. Even then php-fpm waits only as long as `process_control_timeout`, which is 0 by default, also in the official image.',
  example: `
  # Dockerfile
  FROM debian:12
  RUN apt-get update && apt-get install -y nginx
+ STOPSIGNAL SIGQUIT
  CMD ["nginx", "-g", "daemon off;"]`,
  fix: {
    safety: 'unsafe',
    note: 'Pods then take as long to stop as their slowest request. Keep the timeout below the grace period.',
  },

  *check({ images }) {
    for (const { inside, program } of images.programs()) {
      const { chain, type, server } = program;
      if (
        !chain ||
        (type !== 'nginx' && type !== 'php-fpm') ||
        deliveryIn(inside, chain).outcome === 'fails'
      )
        continue;
      const { signal } = chain;
      const sendsQuit = hookCommandsOf(inside).some(({ argv }) =>
        argv.some(({ value }) => /^(-3|-?(SIG)?QUIT)$/i.test(value)),
      );
      const isWrong = signal && /^(TERM|INT)$/.test(signal.value) && !mayBeStoppedByHook(inside);
      const timeout = server?.type === 'php-fpm' ? server.controlTimeout : undefined;
      const lacksTimeout =
        server?.type === 'php-fpm' &&
        (timeout ? isKnown(timeout.value) && secondsIn(timeout)?.value === 0 : server.isComplete);
      const message = `When ${subjectOf(inside)} is stopped, ${type} cuts the requests that it is serving.`;
      const addTimeout =
        'set process_control_timeout = 20s under [global] in the settings of php-fpm';
      if (isWrong) {
        const isSupervised = chain.links.some(({ title }) => title === 'supervisord');
        const remedy = isSupervised
          ? 'set stopsignal=QUIT for this program'
          : 'stop it with SIGQUIT, by STOPSIGNAL in the Dockerfile or by a preStop hook';
        yield {
          severity: 'warning',
          object: inside.object,
          message,
          marks: [
            mark(chain.end.at, `gets SIG${signal.value}, and finishes requests only on SIGQUIT`),
            ...imageMarks(inside),
          ],
          help: lacksTimeout ? `${remedy}, and ${addTimeout}` : remedy,
        };
      } else if (lacksTimeout && (sendsQuit || !mayBeStoppedByHook(inside))) {
        yield {
          severity: 'warning',
          object: inside.object,
          message,
          marks: [
            timeout
              ? mark(timeout.at, 'gives workers no time to finish')
              : mark(chain.end.at, 'runs php-fpm with no process_control_timeout'),
            ...imageMarks(inside),
          ],
          help: addTimeout,
        };
      }
    }
  },
};
