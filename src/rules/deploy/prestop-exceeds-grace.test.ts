import { testRule } from '../../../test/support/rule-tester.ts';
import { prestopExceedsGrace } from './prestop-exceeds-grace.ts';

const stopping = (hook: string, grace: number | string = 'null') => `
  kind: Deployment
  spec:
    template:
      spec:
        terminationGracePeriodSeconds: ${grace}
        containers: [{name: web, lifecycle: {preStop: ${hook}}}]`;
const native = (seconds: number) => `{sleep: {seconds: ${seconds}}}`;
const shell = (script: string) => `{exec: {command: [/bin/sh, -c, "${script}"]}}`;

testRule(prestopExceedsGrace, {
  fires: {
    'a native sleep as long as the default grace period': {
      yaml: stopping(native(30)),
      severity: 'warning',
      says: ['killed 2 s after', 'by default', 'to 60'],
      at: 'preStop',
      affects: ['Deployment/web'],
    },
    'an exec sleep above the grace period': {
      yaml: stopping('{exec: {command: [sleep, 1m]}}', 45),
      severity: 'warning',
      says: ['sleeps 60 s', 'killed 2 s after', '45 s of grace'],
    },
    'sleeps that add up': {
      yaml: stopping(shell('sleep 5; touch /tmp/drain; sleep 5'), 10),
      severity: 'warning',
      says: 'sleeps 10 s',
    },
    'a signal that comes only after the sleep': {
      yaml: stopping(shell('sleep 30 && nginx -s quit')),
      severity: 'warning',
    },
  },
  passes: {
    'a sleep just below the grace period': stopping(native(29)),
    'a native sleep above it, which is an invalid value': stopping(native(31)),
    'no sleep and no grace': stopping(native(0), 0),
    'a sleep in a loop that may end sooner': stopping(shell('while pgrep web; do sleep 30; done')),
    'a sleep after the hook has sent the signal itself': stopping(shell('kill -QUIT 1; sleep 30')),
    'a sleep after nginx is told to quit': stopping(shell('sleep 5; nginx -s quit; sleep 30')),
    'a placeholder for the sleep': stopping(shell('sleep ${DELAY}')),
    'a placeholder for the grace period': stopping(shell('sleep 60'), '"${GRACE}"'),
  },
});
