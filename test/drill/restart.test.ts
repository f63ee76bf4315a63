import { describe, expect, it } from 'vitest';
import { drill, type DrillOptions, type DrillResult } from '../../src/index.ts';

const LISTEN = `require('http').createServer((_, response) => response.end()).listen(process.env.PORT, '127.0.0.1')`;
const TCP = { tcpSocket: { port: 8080 }, periodSeconds: 1 };

const rulesOf = ({ diagnoses }: DrillResult) => diagnoses.map(({ rule }) => rule);

function drillExample(variant: string) {
  return drill({
    drill: 'restart',
    cwd: `examples/restart-zombie/${variant}`,
    manifest: 'profiles.yaml',
    command: [process.execPath, 'server.js'],
  });
}

function drillScript(script: string, probes: object, more: Partial<DrillOptions> = {}) {
  return drill({
    drill: 'restart',
    manifest: '-',
    stdin: JSON.stringify({
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: 'web' },
      spec: {
        selector: { matchLabels: { app: 'web' } },
        template: {
          metadata: { labels: { app: 'web' } },
          spec: { containers: [{ name: 'web', ...probes }] },
        },
      },
    }),
    command: [process.execPath, '-e', script],
    ...more,
  });
}

describe.concurrent('drill restart', { timeout: 120_000 }, () => {
  it('shows a frozen service passing its TCP probes', async () => {
    const result = await drillExample('broken');
    expect(result.outcome).toBe('fails');
    expect(rulesOf(result)).toEqual(['zombie-blind-probes']);
  });

  it("shows seatrial-runtime's probes noticing the freeze", async () => {
    expect(await drillExample('fixed')).toMatchObject({
      outcome: 'survives',
      restart: {
        unreadyAfterSeconds: expect.any(Number),
        restartedAfterSeconds: expect.any(Number),
      },
    });
  });

  it('says how soon the first of the probes notices', async () => {
    const http = { httpGet: { port: 8080 }, periodSeconds: 1, timeoutSeconds: 2 };
    const { summary, restart } = await drillScript(LISTEN, {
      startupProbe: { ...http, failureThreshold: 60 },
      readinessProbe: { ...http, failureThreshold: 100 },
      livenessProbe: http,
    });
    expect(summary).toContain(`noticed in ${restart.restartedAfterSeconds} s`);
  });

  it('starts a server that speaks only HTTP/2', async () => {
    const readinessProbe = { grpc: { port: 8080 }, periodSeconds: 1 };
    const result = await drillScript(LISTEN.replace("'http'", "'http2'"), { readinessProbe });
    expect(result).toMatchObject({ outcome: 'survives', protocol: 'grpc' });
  });

  it('finds a port that accepts and never answers', async () => {
    const result = await drillScript(
      LISTEN.replace('response.end()', '{}'),
      { readinessProbe: TCP },
      { timeoutSeconds: 1 },
    );
    expect(result.summary).toContain('never answers');
    expect(rulesOf(result)).toEqual(['zombie-blind-probes']);
  });

  it('finds a start that takes longer than liveness allows', async () => {
    const result = await drillScript(`setTimeout(() => ${LISTEN}, 3000)`, {
      livenessProbe: { ...TCP, failureThreshold: 1 },
    });
    expect(rulesOf(result)).toEqual(['slow-start-killed']);
  });

  it('gives no verdict on a service that never starts', async () => {
    await expect(
      drillScript(`console.log('no database'); process.exitCode = 3`, { readinessProbe: TCP }),
    ).rejects.toMatchObject({
      message: expect.stringContaining('did not start'),
      output: expect.stringContaining('no database'),
    });
  });
});
