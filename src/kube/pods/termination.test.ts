import fc from 'fast-check';
import { expect, it } from 'vitest';
import { fieldOf } from '../../../test/support/kube-object.ts';
import { mayDelay, readPreStop, terminationTimes } from './termination.ts';

it.each([
  [30, 0, 0, 30],
  [30, 5, 5, 30],
  [30, 29, 29, 31],
  [30, 60, 30, 32],
  [30, 5.5, 5.5, 30.5],
  [0, 5, 1, 3],
])(
  'with %s s of grace and a hook of %s s, signals at %s and kills at %s',
  (grace, hook, signalAt, killAt) => {
    expect(terminationTimes(grace, hook)).toEqual({ signalAt, killAt });
  },
);

it('leaves 2 s after the signal, and ends within 2 s of the grace period', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 60 }), fc.nat(90), (grace, hook) => {
      const { signalAt, killAt } = terminationTimes(grace, hook);
      expect(killAt).toBeGreaterThanOrEqual(Math.max(grace, signalAt + 2));
      expect(killAt).toBeLessThanOrEqual(grace + 2);
    }),
  );
});

const shell = (script: string) => ['/bin/sh', '-c', script];

it.each([
  [['sleep', '5'], 5, false],
  [['/bin/busybox', 'sleep', '1m'], 60, false],
  [['bash', '-ec', 'exec /bin/sleep "0.5"'], 0.5, false],
  [shell('sleep 5 && nginx -s quit; sleep 10'), 15, false],
  [shell('touch /tmp/stop\nsleep 5 # for the balancer'), 5, false],
  [shell('# wait for the balancer; sleep 60\nsleep 5'), 5, false],
  [shell('echo "waiting for the balancer" >&2; sleep 5'), 5, false],
  [shell('printf stopping > /tmp/state; sleep 5'), 5, false],
  [shell('kill -TERM 1'), 0, false],
  [shell('sleep 5; /drain'), 5, true],
  [shell('sleep 5; while pgrep web; do sleep 1; done'), 5, true],
  [shell('if busy; then\n  sleep 60\nfi'), 0, true],
  [shell('drain || sleep 60'), 0, true],
  [shell('sleep 60 & drain'), 0, true],
  [shell('sleep $SECONDS'), 0, true],
  [shell('echo drain | nc localhost 9000'), 0, true],
  [shell('echo $(drain)'), 0, true],
  [['/scripts/kill-connections.sh'], 0, true],
  [['set-draining'], 0, true],
])('%j sleeps %s s, and may take longer: %s', (command, sleepSeconds, mayTakeLonger) => {
  expect(readPreStop(fieldOf(JSON.stringify({ exec: { command } })))).toMatchObject({
    sleepSeconds,
    mayTakeLonger,
  });
});

it.each([
  ['sleep: {seconds: 5}', true],
  ['sleep: {seconds: $N}', true],
  ['sleep: {seconds: 0}', false],
  ['httpGet: {port: 80}', true],
  ['exec: {command: $COMMAND}', true],
  ['$HOOK', true],
  ['{}', false],
])('%s may delay the signal: %s', (hook, answer) => {
  expect(mayDelay(readPreStop(fieldOf(hook)))).toBe(answer);
});
