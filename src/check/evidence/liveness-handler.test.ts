import { expect, it } from 'vitest';
import { BUILDS, probed } from '../../../test/support/probed-service.ts';
import { judgeCase } from '../../../test/support/rule-case.ts';
import { unfoundLivenessHandler } from './liveness-handler.ts';

const POOL = "const pool = new (require('pg').Pool)();";
const PACKAGED = "app.use(require('checks')());";

it.for<[string, string, string, boolean]>([
  ['a package answers beside a pool', `${POOL} ${PACKAGED}`, '', true],
  ['a variable names a cache', PACKAGED, 'env: [{name: REDIS_URL, value: cache}]', true],
  ['the program uses no store', PACKAGED, '', false],
  ['the route is found', `${POOL} app.get('/health', (_, res) => res.end());`, '', false],
])('knows whether the handler is lacking if %s', async ([, code, more, isLacking]) => {
  const { inventory, images } = await judgeCase({
    yaml: probed(
      `livenessProbe: {httpGet: {path: /health, port: 8080}}, ${more}`,
      BUILDS.node,
      `const app = require('express')(); ${code} app.listen(8080);`,
    ),
  });
  expect(unfoundLivenessHandler(inventory.workloads[0], images) !== undefined).toBe(isLacking);
});

const FLASK =
  "from flask import Flask\napp = Flask(__name__)\n@app.route('/health')\ndef health():\n  return 'ok'";

it.for<[string, boolean]>([
  ['gunicorn -b :8080 app:app', false],
  ['gunicorn -b :8080 elsewhere:app', true],
  ['gunicorn -b :8080 -k gevent elsewhere:app', true],
  ['uwsgi --http :8080 --module app:app', false],
  ['uwsgi --http :8080 --module elsewhere:app', true],
])('knows whether the handler is lacking behind `%s`', async ([command, isLacking]) => {
  const { inventory, images } = await judgeCase({
    yaml: probed(
      'livenessProbe: {httpGet: {path: /health, port: 8080}}',
      BUILDS.python(`exec ${command}`),
      FLASK,
    ),
  });
  expect(unfoundLivenessHandler(inventory.workloads[0], images) !== undefined).toBe(isLacking);
});
