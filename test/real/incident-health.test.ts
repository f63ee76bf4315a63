import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { drill } from '../../src/index.ts';
import { startCluster } from '../support/cluster.ts';
import { manifests } from '../support/manifests.ts';
import { freePorts } from '../support/ports.ts';
import { checked, project } from '../support/project.ts';
import { IS_WHOLE } from '../support/sample.ts';

const PATIENTLY = { timeout: 90_000, interval: 100 };

const deployment = (container: string) =>
  manifests(`kind: Deployment
spec: {template: {spec: {containers: [{name: web, image: registry.example/web:1, ${container}}]}}}`);

async function isWarnedOf(rule: string, files: Record<string, string>) {
  const { result } = await checked(project(files));
  return result.findings.some((each) => each.rule === rule && each.severity === 'warning');
}

function started(cwd: string, program: string, ...args: string[]) {
  const child = spawn(program, args, { cwd, stdio: 'ignore' });
  const ended = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGINT');
    await ended;
  };
  onTestFinished(stop);
  return stop;
}

describe('what probes wait for', { timeout: 300_000 }, () => {
  it('warns of just the routes that fail once Redis has gone', async () => {
    const [port, redisPort] = await freePorts(2);
    const files = {
      Dockerfile: 'FROM python:3.12-slim\nWORKDIR /app\nCOPY . .\nCMD ["gunicorn", "app:app"]',
      'app.py': `import redis
from flask import Flask
app = Flask(__name__)
store = redis.Redis(port=${redisPort})

@app.get("/asks")
def asks():
    store.ping()
    return "ok"

@app.get("/reports")
def reports():
    try:
        store.ping()
    except Exception:
        return "degraded"
    return "ok"
`,
    };
    const cwd = project(files);
    const stopRedis = started(
      cwd,
      'redis-server',
      '--bind',
      '127.0.0.1',
      '--port',
      `${redisPort}`,
      '--save',
      '',
    );
    started(cwd, '/usr/bin/gunicorn', '-b', `127.0.0.1:${port}`, 'app:app');
    const passes = async (path) => (await fetch(`http://127.0.0.1:${port}${path}`)).ok;
    await expect.poll(() => passes('/asks').catch(() => false), PATIENTLY).toBe(true);
    await stopRedis();

    for (const [path, fails] of [
      ['/asks', true],
      ['/reports', false],
    ] as const) {
      const manifest = deployment(`livenessProbe: {httpGet: {path: ${path}, port: 8000}}`);
      expect(await passes(path)).toBe(!fails);
      expect(
        await isWarnedOf('liveness-needs-dependency', { ...files, 'app.yaml': manifest }),
      ).toBe(fails);
    }
  });

  const LIVENESS = 'livenessProbe: {httpGet: {port: 8080}, periodSeconds: 1, failureThreshold: 2}';
  const STARTUP = 'startupProbe: {httpGet: {port: 8080}, periodSeconds: 1, failureThreshold: 600}';
  it.each([
    [LIVENESS, true],
    ...(IS_WHOLE ? [[`${LIVENESS}, ${STARTUP}`, false] as const] : []),
  ] as const)('agrees with the drill on migrations under %s', async (probes, isKilled) => {
    const files = {
      Dockerfile: 'FROM node:22-slim\nWORKDIR /app\nCOPY . .\nCMD ["node", "server.js"]',
      'server.js': `const migrate = () => require('node:timers/promises').setTimeout(4000);
const server = require('node:http').createServer((_, response) => response.end());
migrate().then(() => server.listen(process.env.PORT, '127.0.0.1'));`,
      'app.yaml': deployment(probes),
    };
    const cwd = project(files);
    const command = [process.execPath, join(cwd, 'server.js')];
    const { diagnoses } = await drill({ drill: 'restart', cwd, manifest: 'app.yaml', command });
    expect(diagnoses.some(({ rule }) => rule === 'slow-start-killed')).toBe(isKilled);
    expect(await isWarnedOf('slow-start-killed', files)).toBe(isKilled);
  });

  // The cluster has no kubelet, so the test marks the one leader as ready, as its probe would.
  it.runIf(IS_WHOLE)('keeps the old leader until maxUnavailable lets it go', async () => {
    const { kubectl, down } = await startCluster();
    onTestFinished(down, 60_000);
    const pods = async () =>
      (await kubectl(['get', 'pods', '-o', 'name'])).split('\n').filter(Boolean);
    await kubectl(['create', 'deployment', 'web', '--image', 'registry.example/web:1']);
    await expect.poll(pods, PATIENTLY).toHaveLength(1);
    const [leader] = await pods();
    const ready = { status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] } };
    await kubectl(['patch', leader, '--subresource=status', '-p', JSON.stringify(ready)]);
    await kubectl(['rollout', 'status', 'deployment/web', '--timeout=90s']);

    await kubectl(['rollout', 'restart', 'deployment/web']);
    await expect.poll(pods, PATIENTLY).toHaveLength(2);
    await expect(kubectl(['rollout', 'status', 'deployment/web', '--timeout=3s'])).rejects.toThrow(
      'timed out',
    );
    expect(await pods()).toContain(leader);

    const loosened = { spec: { strategy: { rollingUpdate: { maxUnavailable: 1 } } } };
    await kubectl(['patch', 'deployment/web', '-p', JSON.stringify(loosened)]);
    await expect.poll(pods, PATIENTLY).not.toContain(leader);
  });
});
