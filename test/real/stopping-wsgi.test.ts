import { describe, it } from 'vitest';
import { contentsOfFiles } from '../support/images.ts';
import { recipeOf } from '../support/recipe-drill.ts';
import { IS_WHOLE } from '../support/sample.ts';
import { expectStopping } from '../support/stopping.ts';

const HOOK = '--hook-master-start "unix_signal:15 gracefully_kill_them_all"';
const UWSGI = 'uwsgi --plugin python3,http --module app:app --http-socket 127.0.0.1:$PORT';
const GUNICORN = 'gunicorn -b 127.0.0.1:$PORT app:app';

/** Work that is to be cut takes long, so that a stalled machine cannot let it finish first. */
function stopping(command, step, outcome, rule, expect) {
  const files = `
  # Dockerfile
  FROM python:3.12-slim
  COPY . .
  ENV PORT=8080
  ${step}
  CMD exec ${command}
  # app.py
  import time
  def app(environ, respond):
      open("started", "w").close()
      time.sleep(${outcome === 'finishes' ? 1 : 20})
      open("finished", "w").close()
      respond("200 OK", [("Content-Length", "2")])
      return [b"ok"]`;
  return expectStopping({ files, outcome, rule }, expect);
}

describe.concurrent('WSGI servers', { timeout: 180_000 }, () => {
  it.for(['gthread', 'gevent'])(
    'are read as sound with the recipe for gunicorn and %s workers',
    async (kind, { expect }) => {
      const { programs } = await contentsOfFiles({
        Dockerfile: `FROM python:3.12\nCOPY . .\nCMD ["gunicorn", "-k", "${kind}", "app:app"]`,
        'gunicorn.conf.py': recipeOf('gunicorn'),
        'app.py': 'def app(environ, respond): pass',
      });
      expect(programs[0].facts.shutdown).toMatchObject({ delaySeconds: { value: 5 }, faults: [] });
    },
  );

  it.for([
    [GUNICORN, '', 'finishes'],
    [GUNICORN, 'STOPSIGNAL SIGQUIT', 'cuts', 'wrong-stop-signal'],
    [`${UWSGI} --master`, '', 'stays', 'wrong-stop-signal'],
    [`${UWSGI} --master --die-on-term`, '', 'cuts', 'abrupt-shutdown'],
    [
      `${UWSGI} --master`,
      'ENV UWSGI_HOOK_MASTER_START="unix_signal:15 gracefully_kill_them_all"',
      'finishes',
    ],
    ...(IS_WHOLE
      ? [
          [`${GUNICORN} --graceful-timeout 0`, '', 'cuts', 'abrupt-shutdown'],
          [`${GUNICORN} -k gevent`, '', 'finishes'],
          [`${GUNICORN} -k gevent`, 'STOPSIGNAL SIGINT', 'cuts', 'wrong-stop-signal'],
          [`${GUNICORN} --threads 2`, 'STOPSIGNAL SIGINT', 'finishes'],
          [GUNICORN, 'STOPSIGNAL SIGHUP', 'stays', 'wrong-stop-signal'],
          [`${UWSGI} ${HOOK}`, '', 'cuts', 'abrupt-shutdown'],
          [`${UWSGI} --master --die-on-term ${HOOK}`, '', 'finishes'],
          [`${UWSGI} --master --exit-on-reload`, 'STOPSIGNAL SIGHUP', 'finishes'],
          [`${UWSGI} --master`, 'STOPSIGNAL SIGQUIT', 'cuts', 'wrong-stop-signal'],
        ]
      : []),
  ])('case %#: %s %s', ([command, step, outcome, rule], { expect }) =>
    stopping(command, step, outcome, rule, expect),
  );
});
