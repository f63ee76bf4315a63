import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { drill } from '../../src/index.ts';
import { RUNS } from '../support/sample.ts';

const EXAMPLE = 'examples/peak-avalanche';

/** The overload that was measured on Kubernetes is about liveness alone. */
function withoutReadiness(manifest: string): string {
  return manifest.replace(/^( +)readinessProbe:\n(\1 .*\n)+/m, '');
}

function overload(variant: string, clients: number, edit = (manifest: string) => manifest) {
  return drill({
    drill: 'peak',
    cwd: EXAMPLE,
    manifest: '-',
    stdin: edit(readFileSync(`${EXAMPLE}/${variant}/catalogue.yaml`, 'utf8')),
    command: ['./start', variant],
    concurrency: clients,
  });
}

const UNHARMED = { outcome: 'survives', restarts: 0, requests: { lost: 0 } };

describe.each(RUNS)('drill peak on nginx and php-fpm, run %i', () => {
  it.concurrent('passes the shared pool at 19 clients, as Kubernetes does', async () => {
    expect(await overload('broken', 19, withoutReadiness)).toMatchObject(UNHARMED);
  });

  it.concurrent('fails the shared pool at 50 clients, as Kubernetes does', async () => {
    const { outcome, diagnoses } = await overload('broken', 50, withoutReadiness);
    expect(outcome).toBe('fails');
    expect(diagnoses[0]?.rule).toBe('probe-shares-workers');
  });

  it.concurrent('passes the status listener at 50 clients, as Kubernetes does', async () => {
    expect(await overload('fixed', 50)).toMatchObject(UNHARMED);
  });

  it.concurrent('takes busy pods out while readiness stays on the pool', async () => {
    const { events } = await overload('fixed', 64, (manifest) =>
      manifest.replace('path: /alive, port: http', 'path: /ping, port: http'),
    );
    expect(events.map(({ type }) => type)).toContain('unready');
  });

  it.concurrent('passes a bounded queue, which sheds what is too much', async () => {
    const result = await overload('fixed-queue', 128);
    expect(result).toMatchObject(UNHARMED);
    expect(result.requests.shed).toBeGreaterThan(0);
  });
});
