import { BEHIND_DASH, nodeService, onSigterm } from '../../../test/support/node-service.ts';
import { testRule } from '../../../test/support/rule-tester.ts';
import { podWith } from '../../../test/support/servers.ts';
import { shutdownDeadline } from './shutdown-deadline.ts';

const exitsAfter = (time: number | string) =>
  onSigterm(`server.close(); setTimeout(() => process.exit(1), ${time});`);
const sleeps = (seconds: number) => ({
  container: `lifecycle: {preStop: {sleep: {seconds: ${seconds}}}}`,
});
const afterSleep = (image: string, command: string) =>
  podWith([
    { name: 'web', image, command: [command], lifecycle: { preStop: { sleep: { seconds: 10 } } } },
  ]);
const withRuntime = (options: string, rest = '') =>
  `const runtime = require('seatrial-runtime').graceful(server, {${options}}); ${rest}`;
const HOOK = 'runtime.onShutdown(() => pool.end());';
const deadlineOf = (milliseconds: number) =>
  `env: [{name: SEATRIAL_DEADLINE_MS, value: "${milliseconds}"}]`;
const graceOf = (seconds: number) => ({ pod: `terminationGracePeriodSeconds: ${seconds}` });
const FROM_VARIABLE = exitsAfter('process.env.LIMIT ?? 60000');

testRule(shutdownDeadline, {
  fires: {
    'a timer past the default grace period': {
      yaml: nodeService(exitsAfter(60_000)),
      severity: 'warning',
      says: ['killed 30 s into a shutdown that it allows 60 s', 'by default', 'to 65'],
      affects: ['Deployment/web'],
    },
    'a timer that fits only without the preStop sleep': {
      yaml: nodeService(exitsAfter(25_000), sleeps(10)),
      severity: 'warning',
      says: ['killed 20 s into', 'uses 10 s of them'],
    },
    "the manifest's variable": {
      yaml: nodeService(FROM_VARIABLE, { container: 'env: [{name: LIMIT, value: "45000"}]' }),
      severity: 'warning',
      says: 'allows 45 s',
    },
    "a library's option": {
      yaml: nodeService("require('close-with-grace')({ delay: 40000 }, stop);"),
      severity: 'warning',
      says: 'allows 40 s',
    },
    "Sidekiq's default, before which its jobs are not put back": {
      yaml: afterSleep('ruby:3.3', 'sidekiq'),
      severity: 'warning',
      says: 'allows 25 s',
    },
    "the runtime's variable, past the grace period": {
      yaml: nodeService(withRuntime(''), { container: deadlineOf(60_000) }),
      severity: 'warning',
      says: ['allows 60 s', 'SEATRIAL_DEADLINE_MS to 28000'],
    },
    "the runtime's variable, needlessly short": {
      yaml: nodeService(withRuntime(''), { container: deadlineOf(25_000), ...graceOf(120) }),
      severity: 'advice',
      says: ['after 25 s', 'SEATRIAL_DEADLINE_MS to 118000'],
    },
    "the runtime's guess, for which a hook has requests cut": {
      yaml: nodeService(withRuntime('', HOOK), graceOf(120)),
      severity: 'warning',
      says: 'SEATRIAL_DEADLINE_MS to 118000',
    },
    "the runtime's guess, which comes too late for a hook": {
      yaml: nodeService(withRuntime('', HOOK), sleeps(10)),
      severity: 'warning',
      says: 'SEATRIAL_DEADLINE_MS to 18000',
    },
    'close() alone': {
      yaml: nodeService(onSigterm('server.close(() => process.exit(0));')),
      severity: 'advice',
      at: 'server.close',
    },
  },
  passes: {
    "gunicorn's default, which fits but for the sleep": afterSleep('python:3.12', 'gunicorn'),
    'a sleep and a timer that just fit': nodeService(exitsAfter(25_000), sleeps(5)),
    'the runtime with no deadline and no hook, which cuts nothing': nodeService(
      withRuntime(''),
      graceOf(120),
    ),
    "the runtime's guess under the default grace period": nodeService(withRuntime('', HOOK)),
    'a longer grace period': nodeService(exitsAfter(60_000), {
      pod: 'terminationGracePeriodSeconds: 90',
    }),
    'a variable that shortens the default': nodeService(FROM_VARIABLE, {
      container: 'env: [{name: LIMIT, value: "10000"}]',
    }),
    'a variable that a Secret may set': nodeService(FROM_VARIABLE, {
      container: 'envFrom: [{secretRef: {name: web}}]',
    }),
    'a timer whose time is not known': nodeService(exitsAfter('settings().limit')),
    'a sleep that takes the whole grace period': nodeService(exitsAfter(10_000), sleeps(30)),
    'an exit that comes before the timer': nodeService(
      onSigterm('setTimeout(process.exit, 60000); server.close(); process.exit(0);'),
    ),
    'a signal that never arrives': nodeService(exitsAfter(60_000), BEHIND_DASH),
  },
});
