import { expect, it } from 'vitest';
import { podOf } from '../../../test/support/kube-object.ts';
import { areSameCheck, secondsAllowedToStart, secondsToFail } from './probe.ts';

const probe = (fields: string) =>
  podOf(
    `containers: [{name: web, ports: [{name: http, containerPort: 80}], livenessProbe: {${fields}}}]`,
  ).containers[0].liveness;

it.each(['', 'periodSeconds: 0, timeoutSeconds: 0, failureThreshold: 0'])(
  '{%s} has the default timing',
  (fields) => {
    expect(probe(fields).timing).toEqual({
      initialDelaySeconds: 0,
      periodSeconds: 10,
      timeoutSeconds: 1,
      failureThreshold: 3,
    });
  },
);

it.each(['periodSeconds: $N', 'timeoutSeconds: "5"', 'failureThreshold: -1'])(
  '{%s} has an unknown timing',
  (fields) => {
    expect(probe(fields).timing).toBeUndefined();
  },
);

it.each([
  ['', 21, 31, 20],
  ['failureThreshold: 1, initialDelaySeconds: 15', 1, 11, 15],
  ['failureThreshold: 30, periodSeconds: 5, timeoutSeconds: 5', 150, 155, 145],
  ['periodSeconds: 2, timeoutSeconds: 10', 30, 32, 4],
])(
  '{%s} trips on a hang after %i to %i s, and allows %i s to start',
  (fields, earliest, latest, allowed) => {
    expect(secondsToFail(probe(fields).timing)).toEqual({ earliest, latest });
    expect(secondsAllowedToStart(probe(fields).timing)).toBe(allowed);
  },
);

it.each([
  ['httpGet: {port: http, path: up}', 'httpGet: {port: 80, path: /up}, periodSeconds: 1', true],
  ['httpGet: {port: 80}', 'httpGet: {port: 80, path: /}', true],
  ['exec: {command: [up]}', 'exec: {command: [up]}', true],
  ['httpGet: {port: 80}', 'tcpSocket: {port: 80}', false],
  ['httpGet: {port: 80}', 'httpGet: {port: 80, httpHeaders: [{name: a, value: b}]}', false],
  ['httpGet: {port: one}', 'httpGet: {port: other}', false],
  ['grpc: {port: 80}', 'grpc: {port: 80, service: ready}', false],
])('{%s} and {%s} ask the same: %s', (a, b, answer) => {
  expect(areSameCheck(probe(a), probe(b))).toBe(answer);
});
